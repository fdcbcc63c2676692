// Reads postgresql.conf, as PostgreSQL's ParseConfigFile does.

#ifndef LWSIM_LIB_CONFIG_CONFIG_FILE_H_
#define LWSIM_LIB_CONFIG_CONFIG_FILE_H_

#include <map>
#include <span>
#include <string>

#include "absl/status/statusor.h"

namespace lwsim::internal {

struct ConfigValue {
  std::string text;   // With its quotes and escapes undone.
  std::string where;  // "FILE", line N
};

// The last value of each name. Names are in lower case, and are not checked.
using ServerConfig = std::map<std::string, ConfigValue>;

// The files in turn, each with those that it includes. A postgresql.conf is
// followed by any postgresql.auto.conf beside it, which ALTER SYSTEM writes.
// Every failure is kInvalidArgument, and names the file and the line.
absl::StatusOr<ServerConfig> ReadConfigFiles(
    std::span<const std::string> paths);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_CONFIG_FILE_H_
