// The functions that an unmodified lock calls in place of the sanitizer's, and
// of the C and C++ libraries'.

#ifndef LWSIM_LIB_UNMODIFIED_HOOKS_H_
#define LWSIM_LIB_UNMODIFIED_HOOKS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lwsim::internal::unmodified {

struct Hook {
  template <class Function>
  Hook(std::string its_name, Function* function)
      : name(std::move(its_name)),
        address(reinterpret_cast<uintptr_t>(function)) {}

  std::string name;
  uintptr_t address;
};
using Hooks = std::vector<Hook>;

// For the checker and the simulator. Each list is in the file of its name.
Hooks AccessHooks();
Hooks WaitingHooks();
Hooks LibraryHooks();
// For real threads, on which only PostgreSQL needs any.
Hooks NativeHooks();

// Whether a library's function touches nothing that threads share.
bool IsHarmless(std::string_view name);

// These take the place of the functions that have no hook.
[[noreturn]] void RefuseUnmodelledCall(const char* name);
[[noreturn]] void FailAtMissingCall(const char* name);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_HOOKS_H_
