#include "config/machine_settings.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "config/setting_names.h"
#include "machine/machine_file.h"

namespace lwsim::internal {
namespace {

// A number, which for a time may also have a unit.
absl::StatusOr<double> ParseFigure(const Figure& figure,
                                   const std::string& text) {
  double number = 0;
  if (absl::SimpleAtod(text, &number)) return number;
  if (std::string_view(figure.name).ends_with("_ns")) {
    if (const auto ns = ParseQuantity(text, kTimeUnits, 1); ns.ok())
      return static_cast<double>(*ns);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(figure.name, " must be a number, not ", Quoted(text)));
}

// A figure with a number for each distance takes them all, or one for all.
absl::Status SetFigure(const Figure& figure, const std::string& text,
                       Machine& machine) {
  const std::span<double> numbers = figure.In(machine);
  std::vector<std::string> parts = {text};
  if (numbers.size() > 1)
    parts = absl::StrSplit(text, absl::ByAnyChar("/, []"), absl::SkipEmpty());
  if (parts.size() != 1 && parts.size() != numbers.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        figure.name,
        " must be one number, or one for each distance as in 40/80/90/120, "
        "not ",
        Quoted(text)));
  }
  for (size_t i = 0; i < numbers.size(); ++i) {
    LWSIM_ASSIGN_OR_RETURN(const auto number,
                           ParseFigure(figure, parts[i % parts.size()]));
    LWSIM_RETURN_IF_ERROR(figure.Check(number));
    numbers[i] = number;
  }
  return absl::OkStatus();
}

std::string FormatFigure(std::span<const double> numbers) {
  if (std::equal(numbers.begin() + 1, numbers.end(), numbers.begin()))
    numbers = numbers.first(1);
  return absl::StrJoin(numbers, "/", [](std::string* text, double number) {
    *text += ExactNumber(number);
  });
}

}  // namespace

absl::StatusOr<Machine> MachineFor(RunOptions& config,
                                   const std::optional<Machine>& machine) {
  absl::StatusOr<Machine> chosen = machine ? *machine : LoadMachine(config.on);
  if (chosen.ok()) chosen = Configure(*chosen, config.fit, config.cores);
  if (!chosen.ok()) return chosen;
  const SettingTexts figures =
      SettingsOfKind(config.settings, SettingKind::kFigure);
  std::erase_if(config.settings, [](const auto& setting) {
    return KindOfSetting(setting.first) == SettingKind::kFigure;
  });
  for (const auto& [name, text] : figures) {
    const Figure& figure = *FindFigure(name).value();
    LWSIM_RETURN_IF_ERROR(SetFigure(figure, text, *chosen));
    if (figure.number != &Machine::cores) {
      config.settings[name] = FormatFigure(figure.In(*chosen));
    } else if (config.cores.value_or(chosen->Cores()) == chosen->Cores()) {
      config.cores = chosen->Cores();
    } else {
      return absl::InvalidArgumentError(
          "give either --cores or --set cores, not both");
    }
  }
  return chosen;
}

SettingTexts SimulatedDefaults() {
  return {{"track_lock_timing", "on"},
          {"client_threads", "on"},
          {"round_trip", "0"}};
}

SettingTexts DefaultsOn(const Machine& machine) {
  const auto time = [](double ns) {
    return absl::StrCat(std::llround(ns), "ns");
  };
  const auto size = [](double mb) {
    return absl::StrCat(std::llround(mb * 1024), "kB");
  };
  SettingTexts defaults = {
      {"statement_cost", time(machine.statement_ns)},
      {"utility_cost", time(machine.utility_ns)},
      {"client_cost", time(machine.client_ns)},
      {"page_copy_cost", time(machine.page_copy_ns)},
      {"wal_device_latency", time(machine.wal_sync_ns)},
      {"wal_device_bandwidth", size(machine.wal_mb_per_second)},
      {"data_device_latency", time(machine.data_sync_ns)},
      {"data_device_bandwidth", size(machine.data_mb_per_second)},
      {"data_device_seek", time(machine.data_seek_ns)},
      {"device_queue_depth", absl::StrCat(machine.disk_queue_depth)},
      {"device_request", size(machine.disk_request_kb / 1024)},
      {"one_disk", machine.one_disk != 0 ? "on" : "off"},
      {"kernel_cache", size(machine.kernel_cache_mb)}};
  defaults.merge(SimulatedDefaults());
  return defaults;
}

}  // namespace lwsim::internal
