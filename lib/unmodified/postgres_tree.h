#ifndef LWSIM_LIB_UNMODIFIED_POSTGRES_TREE_H_
#define LWSIM_LIB_UNMODIFIED_POSTGRES_TREE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal::unmodified {

// What to compile of PostgreSQL, and how.
struct PostgresTree {
  std::vector<std::string> files;
  std::vector<std::string> flags;
};

// `folder` is where configure was run. Nothing there is changed.
absl::StatusOr<PostgresTree> ReadPostgresTree(const std::string& folder);

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_POSTGRES_TREE_H_
