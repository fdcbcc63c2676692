// pgbench's built-in scripts, as ordinary scripts over its tables.

#ifndef LWSIM_SQL_BUILTIN_SCRIPTS_H_
#define LWSIM_SQL_BUILTIN_SCRIPTS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// "tpcb-like", "simple-update" or "select-only". Each statement comes `repeats`
// times in a row, on keys that ascend, so that two clients cannot deadlock.
absl::StatusOr<std::string> BuiltInScript(std::string_view name,
                                          int64_t repeats);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_BUILTIN_SCRIPTS_H_
