#ifndef LWSIM_LIB_UNMODIFIED_IMPORTS_H_
#define LWSIM_LIB_UNMODIFIED_IMPORTS_H_

#include <string>
#include <vector>

namespace lwsim::internal::unmodified {

// A symbol that a shared object uses and does not define.
struct Import {
  std::string name;
  bool is_function = false;
  bool is_missing = false;  // No library that it was linked with has it.
};

// Without the optional ones that nothing defines.
std::vector<Import> ImportsOf(std::string shared_object);

std::string Demangled(const std::string& name);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_IMPORTS_H_
