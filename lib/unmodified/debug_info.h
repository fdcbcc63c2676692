// What a module's DWARF says of its code and data. Addresses are offsets in the
// module.

#ifndef LWSIM_LIB_UNMODIFIED_DEBUG_INFO_H_
#define LWSIM_LIB_UNMODIFIED_DEBUG_INFO_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Dwarf;
struct Elf;

namespace lwsim::internal::unmodified {

class DebugInfo {
 public:
  struct SourceLine {
    std::string path;
    int number = 0;
  };
  // A call that is under way.
  struct Activation {
    uintptr_t code;
    uintptr_t frame_pointer;  // These two are host addresses.
    uintptr_t stack_pointer;
  };

  explicit DebugInfo(std::string shared_object);

  // The line itself, and then that of each call which it was inlined through.
  std::vector<SourceLine> LinesAt(uintptr_t code) const;

  // Each names the member of `size` bytes, as in "queue.head", or returns "". A
  // size of 0 means a whole object.
  std::string InGlobals(uintptr_t offset, size_t size) const;
  std::string InThreadLocals(uintptr_t offset, size_t size) const;
  std::string OnStack(const Activation& call, uintptr_t address,
                      size_t size) const;
  // Such as ".head", in what the global `pointer` would point to.
  std::string InPointee(const char* pointer, size_t offset, size_t size) const;

 private:
  std::string InVariables(bool is_thread_local, uintptr_t offset,
                          size_t size) const;

  std::string bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_DEBUG_INFO_H_
