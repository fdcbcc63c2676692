#include "config/config_settings.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/setting_names.h"
#include "config/setting_parser.h"
#include "config/versions.h"

namespace lwsim::internal {
namespace {

absl::Status CheckEntry(const std::string& name, const std::string& text,
                        const ServerVersion& version) {
  return KindOfSetting(name) == SettingKind::kModelled
             ? CheckSettingValue(name, text, version)
             : CheckSettingName(name);
}

// Two settings say how far apart checkpoints are, so either overrides both.
void AddUnder(SettingTexts& settings, SettingTexts lower) {
  if (settings.contains("checkpoint_segments") ||
      settings.contains("max_wal_size")) {
    lower.erase("checkpoint_segments");
    lower.erase("max_wal_size");
  }
  settings.merge(lower);
}

}  // namespace

absl::Status AddServerConfig(const ServerConfig& config, RunOptions& options) {
  LWSIM_ASSIGN_OR_RETURN(const ServerVersion* version,
                         FindVersion(options.server));
  SettingTexts from_files;
  for (const auto& [name, value] : config) {
    if (options.settings.contains(CanonicalSetting(name))) continue;
    if (const absl::Status status = CheckEntry(name, value.text, *version);
        !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(value.where, ": ", status.message()));
    }
    // A value without effect may hold a password, and options are printed.
    from_files[CanonicalSetting(name)] =
        KindOfSetting(name) == SettingKind::kUnmodelled ? "" : value.text;
  }
  AddUnder(options.settings, std::move(from_files));
  AddUnder(options.settings, InstalledDefaults(*version));
  return absl::OkStatus();
}

}  // namespace lwsim::internal
