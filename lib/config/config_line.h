#ifndef LWSIM_LIB_CONFIG_CONFIG_LINE_H_
#define LWSIM_LIB_CONFIG_CONFIG_LINE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace lwsim::internal {

// One line of postgresql.conf: NAME [=] VALUE [# comment].
struct ConfigLine {
  std::string name;   // In lower case. Empty for a blank line or a comment.
  std::string value;  // With its quotes and escapes undone.
};

absl::StatusOr<ConfigLine> ParseConfigLine(std::string_view line);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_CONFIG_LINE_H_
