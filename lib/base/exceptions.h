// Exceptions come from a user's code, or from a lack of memory. The library
// turns both into a status.

#ifndef LWSIM_LIB_BASE_EXCEPTIONS_H_
#define LWSIM_LIB_BASE_EXCEPTIONS_H_

#include <exception>
#include <new>
#include <string>

#include "absl/status/status.h"

namespace lwsim::internal {

// kResourceExhausted if memory ran out, and otherwise kAborted.
absl::Status StatusOfException(const std::exception_ptr& thrown);

// To end a message with. Empty unless the process has such a limit.
std::string AddressSpaceLimitNote();

// What `call` returns, a Status or a StatusOr, unless memory runs out.
template <class Call>
auto UnlessOutOfMemory(Call call) -> decltype(call()) {
  try {
    return call();
  } catch (const std::bad_alloc&) {
    return StatusOfException(std::current_exception());
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_EXCEPTIONS_H_
