// The syntax of a sweep's lists.

#ifndef LWSIM_LIB_CLI_SWEEP_LISTS_H_
#define LWSIM_LIB_CLI_SWEEP_LISTS_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

using ValueList = std::vector<std::string>;

// At each comma that no backslash precedes. `flag` is for the message.
absl::StatusOr<ValueList> SplitList(const char* flag, std::string_view text);

// The same, unless the whole is a file's name, which may have commas.
absl::StatusOr<ValueList> SplitFiles(const char* flag, const std::string& text);

// One NAME=LIST for each name, in the place of its first.
ValueList JoinedByName(
    const ValueList& texts,
    const std::function<std::string(std::string_view)>& canonical);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_SWEEP_LISTS_H_
