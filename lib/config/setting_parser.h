// The names, defaults and ranges of `--set`.

#ifndef LWSIM_LIB_CONFIG_SETTING_PARSER_H_
#define LWSIM_LIB_CONFIG_SETTING_PARSER_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "config/settings.h"
#include "config/versions.h"

namespace lwsim::internal {

struct SettingChange {
  std::string_view version;  // The first that has the value.
  std::string_view value;
  std::string_view commit = {};  // PostgreSQL's, where it has been traced.
};

struct SettingInfo {
  std::string_view name;
  std::string_view default_value;
  std::string accepted;
  std::string_view meaning;
  std::vector<SettingChange> history;
};

std::vector<SettingInfo> DescribeSettings();

// The usual defaults, under the version's switches, under `defaults`, under
// `given`. Names may be in any letter case.
absl::StatusOr<Settings> ParseSettings(
    const SettingTexts& given, const SettingTexts& defaults = {},
    const ServerVersion& version = DefaultVersion());

// Whether the value is one that the setting accepts, whatever the others are.
absl::Status CheckSettingValue(std::string_view name, std::string_view text,
                               const ServerVersion& version);

// Every setting, such that ParseSettings gives `settings` again. max_wal_size
// is left out unless it is in use.
SettingTexts SpellOut(const Settings& settings);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_SETTING_PARSER_H_
