#include "config/command_line.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "config/machine_settings.h"
#include "config/option_table.h"
#include "config/setting_names.h"
#include "config/setting_parser.h"

namespace lwsim::internal {
namespace {

SettingTexts MachineDefaultsOf(RunOptions config) {
  if (SameName(config.on, "native")) return {};
  // To read a machine from a pipe or a terminal again would be to hang.
  std::error_code ignored;
  if (std::filesystem::is_other(config.on, ignored)) return SimulatedDefaults();
  const absl::StatusOr<Machine> machine = MachineFor(config);
  return machine.ok() ? DefaultsOn(*machine) : SimulatedDefaults();
}

// Spells settings out as on the server and the machine of one result. Nothing
// else of it matters, so it may name designs that this program lacks.
class Speller {
 public:
  explicit Speller(const RunOptions& config,
                   const std::optional<Machine>& machine = {})
      : version_(FindVersion(config.server).value_or(&DefaultVersion())),
        defaults_(machine ? DefaultsOn(*machine) : MachineDefaultsOf(config)) {}

  // Empty if they are bad.
  SettingTexts operator()(const SettingTexts& given) const {
    const auto settings = ParseSettings(given, defaults_, *version_);
    return settings.ok() ? SpellOut(*settings) : SettingTexts();
  }

 private:
  const ServerVersion* version_;
  SettingTexts defaults_;
};

}  // namespace

std::string ShellWord(const std::string& text) {
  const bool is_plain =
      !text.empty() && std::all_of(text.begin(), text.end(), [](char letter) {
        return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
               std::string_view("+,-./:=@_").find(letter) != std::string::npos;
      });
  if (is_plain) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

std::string CommandLineFor(const RunOptions& options,
                           const std::string& program) {
  std::string line = ShellWord(program) + " run";
  for (const RunOption& option : kRunOptions) {
    const bool is_needed = option.Flag() == "-c" ||
                           (option.Flag() == "-s" && !options.schema.empty());
    if (!option.IsChangedIn(options) && !is_needed) continue;
    for (const std::string& value : option.ValuesIn(options)) {
      absl::StrAppend(&line, " ", option.Flag());
      if (!option.Is<bool>()) absl::StrAppend(&line, " ", ShellWord(value));
    }
  }
  return line;
}

RunOptions WithoutDefaults(const RunOptions& config) {
  const Speller spell(config);
  const SettingTexts wanted =
      spell(SettingsOfKind(config.settings, SettingKind::kModelled));
  if (wanted.empty()) return config;
  SettingTexts changed;
  SettingTexts defaults = spell({});
  for (const auto& [name, value] : wanted) {
    if (defaults[name] != value) changed[name] = value;
  }
  // One default may follow another setting, as wal_buffers does.
  if (spell(changed) != wanted) changed = wanted;
  for (const auto& [name, value] : SettingTexts(changed)) {
    changed.erase(name);
    if (spell(changed) != wanted) changed[name] = value;
  }
  RunOptions brief = config;
  std::erase_if(brief.settings, [](const auto& setting) {
    return KindOfSetting(setting.first) == SettingKind::kModelled;
  });
  brief.settings.merge(changed);
  if (config.one_client_tps) brief.settings.erase("statement_cost");
  return brief;
}

RunOptions WithDefaults(const RunOptions& config,
                        const std::optional<Machine>& machine) {
  RunOptions whole = config;
  whole.settings.merge(Speller(config, machine)(
      SettingsOfKind(config.settings, SettingKind::kModelled)));
  return whole;
}

}  // namespace lwsim::internal
