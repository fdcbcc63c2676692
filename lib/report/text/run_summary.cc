#include "report/text/run_summary.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "config/option_table.h"
#include "config/setting_names.h"
#include "config/setting_parser.h"
#include "report/figures.h"
#include "report/limits.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

std::string Busy(const Result& result) {
  std::vector<std::string> parts;
  if (const std::optional<MachineUsage>& usage = result.usage) {
    const uint64_t used = usage->busy_ns + usage->spinning_ns;
    parts.push_back("CPUs " + Share(used, used + usage->idle_ns));
  }
  const auto add = [&](const char* name, const char* device) {
    parts.push_back(
        absl::StrFormat("%s %.1f%%", name, 100 * BusyShare(result, device)));
  };
  const RunOptions& config = result.config;
  const auto one_disk = config.settings.find("one_disk");
  if (one_disk != config.settings.end() && one_disk->second == "on" &&
      BusyShare(result, "wal_device") == BusyShare(result, "data_device")) {
    add("the one disk", "wal_device");
  } else {
    add("WAL device", "wal_device");
    add("data device", "data_device");
  }
  return Wrapped("Busy: ", absl::StrJoin(parts, ", "));
}

}  // namespace

std::string DescribeRunOf(const Result& result) {
  const RunOptions& config = result.config;
  std::string what = absl::StrCat(
      config.server, result.usage ? ", simulated on " : " on ", config.on, " (",
      result.cores, " cores): ", absl::StrJoin(DescribeWorkload(config), ", "));
  // With a figure changed, it is no longer the machine of that name.
  for (const auto& [name, value] : config.settings) {
    if (KindOfSetting(name) == SettingKind::kFigure)
      absl::StrAppend(&what, ", ", name, "=", value);
  }
  for (const auto& [lock, design] : config.locks) {
    absl::StrAppend(&what, ", ", lock, "=", design);
  }
  return what;
}

std::string UnlikeInstalled(const RunOptions& config) {
  const absl::StatusOr<const ServerVersion*> version =
      FindVersion(config.server);
  // Its reader expects the settings of Haas 2011.
  if (!version.ok() || *version == &DefaultVersion()) return "";
  const SettingTexts given = InstalledDefaults(**version);
  const absl::StatusOr<Settings> installed =
      ParseSettings(given, {}, **version);
  if (!installed.ok()) return "";
  std::vector<std::string> unlike;
  for (const auto& [name, value] : SpellOut(*installed)) {
    const auto ours = config.settings.find(name);
    if ((given.contains(name) || name == "checkpoint_segments") &&
        name != "wal_buffers" && ours != config.settings.end() &&
        ours->second != value) {
      unlike.push_back(absl::StrCat(name, "=", ours->second));
    }
  }
  if (unlike.empty()) return "";
  return Wrapped("", absl::StrCat("Unlike ", config.server, "'s own defaults: ",
                                  absl::StrJoin(unlike, ", ")));
}

std::string TimeTable(const Result& result, size_t most_rows) {
  constexpr double kLeastShown = 0.005;
  if (result.client_time.empty()) return "";
  const double us_per_transaction =
      1e6 * result.seconds.value_or(0) * result.config.clients /
      std::max(1.0, static_cast<double>(result.transactions.value_or(0)));
  TextRows rows = {{"Clients' time", "share", "us/txn"}};
  const auto add = [&](const std::string& state, double share) {
    rows.push_back({state, absl::StrFormat("%.1f%%", 100 * share),
                    absl::StrFormat("%.1f", share * us_per_transaction)});
  };
  double rest = 0;
  for (const auto& [state, share] : TimeShares(result)) {
    if (rows.size() <= most_rows && share >= kLeastShown) {
      add(state, share);
    } else {
      rest += share;
    }
  }
  if (rest >= kLeastShown / 10) add("all others", rest);
  return FormatTable(rows) + Busy(result);
}

}  // namespace lwsim::internal
