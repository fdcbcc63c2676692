#include "run/options.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "config/machine_settings.h"
#include "config/setting_names.h"
#include "config/setting_parser.h"
#include "engine/buffer/buffer_pool.h"
#include "run/lock_options.h"
#include "run/what_if_options.h"
#include "run/workload_options.h"

namespace lwsim::internal {
namespace {

constexpr int kMaxClients = 8000;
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
  if (config.one_client_tps) {
    LWSIM_RETURN_IF_ERROR(
        CheckReal("--one-client-tps", *config.one_client_tps, 0.1, 1e7));
  }
  if (config.steady) {
    if (config.seconds || config.transactions) {
      return absl::InvalidArgumentError(
          "a steady run finds its own length, so give neither -T nor -t");
    }
  } else if (config.seconds) {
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
  run.workload.seed = options.random_seed;
  for (const auto step :
       {ResolveLength, ResolveNames, ResolveMachine, ResolveSettings,
        ResolveLocks, ResolveWorkload, ResolveWhatIfs}) {
    LWSIM_RETURN_IF_ERROR(step(run));
  }
  return run;
}

}  // namespace lwsim::internal
