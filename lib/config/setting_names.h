// What a name given to `--set` may be.

#ifndef LWSIM_LIB_CONFIG_SETTING_NAMES_H_
#define LWSIM_LIB_CONFIG_SETTING_NAMES_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "config/versions.h"

namespace lwsim::internal {

enum class SettingKind {
  kModelled,    // A row of setting_table.inc.
  kFigure,      // Of a simulated machine.
  kUnmodelled,  // PostgreSQL's or an extension's, with no effect here.
  kUnknown,
};

// In lower case and with "_" for "-", as `postgres -c` reads it.
std::string CanonicalSetting(std::string_view name);

SettingKind KindOfSetting(std::string_view name);

// Those of one kind, under their canonical names.
SettingTexts SettingsOfKind(const SettingTexts& settings, SettingKind kind);

// OK unless the name is kUnknown.
absl::Status CheckSettingName(std::string_view name);

// A sentence that names the unmodelled ones, or "" if there are none.
std::string UnmodelledNote(const SettingTexts& settings);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_SETTING_NAMES_H_
