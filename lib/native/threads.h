#ifndef LWSIM_LIB_NATIVE_THREADS_H_
#define LWSIM_LIB_NATIVE_THREADS_H_

namespace lwsim::internal {

// Takes now the address space that the first thread to use Native would take.
// Throws std::bad_alloc.
void ReserveThreadSlots();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_NATIVE_THREADS_H_
