// Compiles a lock into a shared object, with the user's compiler.
//
// For the checker and the simulator it asks for ThreadSanitizer's
// instrumentation, which calls a function before each access, and then links
// our hooks in place of that sanitizer and of the C library.

#ifndef LWSIM_LIB_UNMODIFIED_BUILD_H_
#define LWSIM_LIB_UNMODIFIED_BUILD_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "unmodified/lock_source.h"

namespace lwsim::internal::unmodified {

enum class Purpose : uint8_t { kCheck, kSimulate, kRun };

// It has the addresses of this process's hooks, and so serves no other.
struct Image {
  std::string bytes;
  std::string compiler;  // The first line of its --version.
  uint32_t digest = 0;   // Of the code, apart from names of files and lines.
};

// Every failure is kInvalidArgument, but for code that cannot be followed,
// which is kUnimplemented.
absl::StatusOr<Image> Build(const LockSource& source, Purpose purpose);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_BUILD_H_
