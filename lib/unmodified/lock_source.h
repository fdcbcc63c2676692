// Where a lock's code is, and how to call it.

#ifndef LWSIM_LIB_UNMODIFIED_LOCK_SOURCE_H_
#define LWSIM_LIB_UNMODIFIED_LOCK_SOURCE_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal::unmodified {

struct LockSource {
  using Text = std::optional<std::string>;

  // The first declares the lock. The others are compiled beside it, or beside
  // PostgreSQL's.
  std::vector<std::string> files;
  Text postgres;  // A tree.
  Text type;
  // Each is a name, or an expression in the pointer `lock`.
  Text init, destroy;
  Text acquire, release, try_acquire;
  Text acquire_shared, release_shared, try_acquire_shared;
  Text language;
  Text compiler;
  std::vector<std::string> flags;  // Each may be several words.
  std::vector<std::string> whole_flags;
};

// FILE:TYPE, FILE:TYPE:INIT:ACQUIRE:RELEASE and so on, or postgres:DIR.
absl::StatusOr<LockSource> ParseLockSource(std::string_view name);

// Whether the files can be read, and the rest is complete.
absl::Status CheckLockSource(const LockSource& source);

// Of one of its files, if the source does not say.
bool IsInC(const LockSource& source, const std::string& file);

// At white space outside quotes, as a shell would. Nothing is expanded.
absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view text);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_LOCK_SOURCE_H_
