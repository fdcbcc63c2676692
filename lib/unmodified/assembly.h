// What must be done to a module as x86-64 assembly, since ThreadSanitizer's
// instrumentation does not reach it.

#ifndef LWSIM_LIB_UNMODIFIED_ASSEMBLY_H_
#define LWSIM_LIB_UNMODIFIED_ASSEMBLY_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "unmodified/hooks.h"

namespace lwsim::internal::unmodified {

// With a number, the function that is called in place of an instruction that
// cannot be followed. Nothing defines it, so the linker shows which are in use.
inline constexpr std::string_view kUnseenPrefix = "lwsim_unseen_";

// Turns each pause and fence into a call, and keeps static constructors from
// running at the load. It appends to `unseen` the instructions that it cannot
// follow, each with its line.
std::string RewriteAssembly(std::string_view assembly,
                            std::vector<std::string>& unseen);

// Defines each hook, for this process, as a jump to it. The module's own
// definition wins. A call of one of `unmodelled` goes to `refuse`, with the
// name.
std::string Stubs(std::span<const Hook> hooks,
                  std::span<const std::string> unmodelled,
                  void (*refuse)(const char*));

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_ASSEMBLY_H_
