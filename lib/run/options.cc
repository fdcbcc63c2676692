#include "run/options.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "config/machine_settings.h"
#include "config/setting_names.h"
#include "config/setting_parser.h"
#include "engine/buffer/buffer_pool.h"
#include "run/lock_options.h"

namespace lwsim::internal {
namespace {

constexpr int kMaxClients = 4096;
constexpr int kMaxScale = 10'000;

// Also false of NaN.
absl::Status CheckReal(std::string_view name, double value, double least,
                       double most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(std::string(name), " must be from ", least, " to ", most,
                   ", not ", value));
}

absl::Status ResolveLength(ResolvedRun& run) {
  RunOptions& config = run.config;
  if (config.seconds && config.transactions) {
    return absl::InvalidArgumentError(
        "give either seconds (-T) or transactions (-t), not both");
  }
  if (config.seconds) {
    LWSIM_RETURN_IF_ERROR(
        CheckReal("seconds (-T)", *config.seconds, 0.001, 1e7));
    run.workload.duration =
        std::chrono::nanoseconds(std::llround(*config.seconds * 1e9));
  } else {
    const int64_t count = config.transactions.value_or(kDefaultTransactions);
    LWSIM_RETURN_IF_ERROR(
        CheckRange("transactions (-t)", count, 1, 1'000'000'000'000));
    config.transactions = count;
    run.workload.transactions_per_client = static_cast<uint64_t>(count);
  }
  run.workload.rate = config.rate;
  if (!config.rate) return absl::OkStatus();
  return CheckReal("rate (-R)", *config.rate, 0.001, 1e9);
}

// As in pgbench, any unambiguous prefix names a script.
absl::StatusOr<size_t> FindScript(const std::string& name,
                                  const std::vector<std::string>& names) {
  std::vector<size_t> matches;
  for (size_t i = 0; i < names.size(); ++i) {
    if (absl::StartsWithIgnoreCase(names[i], name)) matches.push_back(i);
  }
  if (matches.size() == 1) return matches.front();
  return UnknownName("script", name, names);
}

absl::Status ResolveScripts(ResolvedRun& run) {
  const std::vector<std::string> names = {"tpcb-like", "simple-update",
                                          "select-only"};  // As Script.
  LWSIM_RETURN_IF_ERROR(CheckRange("the number of scripts (-b)",
                                   std::ssize(run.config.scripts), 1, 128));
  int64_t total_weight = 0;
  for (std::string& text : run.config.scripts) {
    const size_t at = text.find('@');
    LWSIM_ASSIGN_OR_RETURN(const size_t index,
                           FindScript(text.substr(0, at), names));
    int64_t weight = 1;
    if (at != std::string::npos &&
        !absl::SimpleAtoi(text.substr(at + 1), &weight)) {
      return absl::InvalidArgumentError("the weight in " + Quoted(text) +
                                        " is not a whole number");
    }
    LWSIM_RETURN_IF_ERROR(
        CheckRange("a script's weight", weight, 0, 1'000'000));
    total_weight += weight;
    run.workload.scripts.push_back(
        {static_cast<Script>(index), static_cast<uint32_t>(weight)});
    text = weight == 1 ? names[index] : absl::StrCat(names[index], "@", weight);
  }
  if (total_weight > 0) return absl::OkStatus();
  return absl::InvalidArgumentError("some script needs a weight above 0");
}

// Replaces `name` with its own spelling.
absl::StatusOr<size_t> Choose(std::string_view kind, std::string& name,
                              const std::vector<std::string>& names) {
  absl::StatusOr<size_t> index = FindName(kind, name, names);
  if (index.ok()) name = names[*index];
  return index;
}

absl::Status ResolveNames(ResolvedRun& run) {
  const absl::StatusOr<size_t> protocol = Choose(
      "protocol", run.config.protocol, {"simple", "extended", "prepared"});
  if (protocol.ok()) run.workload.protocol = static_cast<Protocol>(*protocol);
  return protocol.status();
}

absl::Status ResolveMachine(ResolvedRun& run) {
  RunOptions& config = run.config;
  if (SameName(config.on, "native") && !run.machine) {
    config.on = "native";
    const SettingTexts figures =
        SettingsOfKind(config.settings, SettingKind::kFigure);
    if (!figures.empty()) {
      return absl::InvalidArgumentError(
          figures.begin()->first +
          " is a figure of a simulated machine, such as --on opteron-32");
    }
    if (!config.cores && config.fit == 1) return absl::OkStatus();
    return absl::InvalidArgumentError(
        "--cores and --fits need a simulated machine, such as --on opteron-32");
  }
  if (config.seconds) {
    LWSIM_RETURN_IF_ERROR(
        CheckReal("simulated seconds (-T)", *config.seconds, 0.001, 50'000));
  }
  LWSIM_ASSIGN_OR_RETURN(Machine machine, MachineFor(config, run.machine));
  if (SameName(config.on, machine.name)) config.on = machine.name;
  run.machine = std::move(machine);
  return absl::OkStatus();
}

void NoteSettingsWithoutEffect(const SettingTexts& given, ResolvedRun& run) {
  if (std::string note = UnmodelledNote(given); !note.empty())
    run.notes.push_back(std::move(note));
  const SettingTexts& used = run.config.settings;
  const std::string& segments = used.at("checkpoint_segments");
  if (used.contains("max_wal_size") && given.contains("checkpoint_segments") &&
      given.at("checkpoint_segments") != segments) {
    run.notes.push_back(absl::StrCat(
        "max_wal_size overrides checkpoint_segments, and makes it ", segments,
        "."));
  }
}

absl::Status ResolveSettings(ResolvedRun& run) {
  LWSIM_ASSIGN_OR_RETURN(const ServerVersion* version,
                         FindVersion(run.config.server));
  run.config.server = version->name;
  SettingTexts given;
  for (const auto& [name, value] : run.config.settings) {
    LWSIM_RETURN_IF_ERROR(CheckSettingName(name));
    given[CanonicalSetting(name)] = value;
  }
  LWSIM_ASSIGN_OR_RETURN(
      const Settings settings,
      ParseSettings(SettingsOfKind(given, SettingKind::kModelled),
                    run.machine ? DefaultsOn(*run.machine) : SettingTexts(),
                    *version));
  const auto needed = static_cast<int64_t>(
      kPageSize *
      (kMaxPinsPerBackend * static_cast<size_t>(run.config.clients) + 8));
  if (settings.shared_buffers < needed) {
    return absl::InvalidArgumentError(absl::StrCat(
        "shared_buffers must be at least ", FormatQuantity(needed, kByteUnits),
        " for ", run.config.clients, " clients, or they could pin them all"));
  }
  run.config.settings = SpellOut(settings);
  run.config.settings.merge(SettingsOfKind(given, SettingKind::kFigure));
  run.workload.settings = settings;
  NoteSettingsWithoutEffect(given, run);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ResolvedRun> Resolve(const RunOptions& options,
                                    std::optional<Machine> machine) {
  LWSIM_RETURN_IF_ERROR(
      CheckRange("clients (-c)", options.clients, 1, kMaxClients));
  LWSIM_RETURN_IF_ERROR(CheckRange("scale (-s)", options.scale, 1, kMaxScale));
  ResolvedRun run;
  run.config = options;
  run.machine = std::move(machine);
  run.workload.clients = options.clients;
  run.workload.scale = options.scale;
  run.workload.logged = !options.unlogged_tables;
  run.workload.seed = options.random_seed;
  for (const auto step : {ResolveLength, ResolveScripts, ResolveNames,
                          ResolveMachine, ResolveSettings, ResolveLocks}) {
    LWSIM_RETURN_IF_ERROR(step(run));
  }
  return run;
}

}  // namespace lwsim::internal
