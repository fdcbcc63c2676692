#include "cli/run_arguments.h"

#include <chrono>
#include <map>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "platform/status_macros.h"
#include "report/text_table.h"
#include "run/config_settings.h"
#include "run/options.h"
#include "run/setting_names.h"

namespace lwsim::internal {
namespace {

// As with `postgres -c`, the last of a name counts.
absl::Status ReadPairs(const char* form, const std::vector<std::string>& texts,
                       std::string (*canonical)(std::string_view),
                       std::map<std::string, std::string>& pairs) {
  for (const std::string_view text : texts) {
    const size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
      return absl::InvalidArgumentError(
          absl::StrCat("expected ", form, ", not ", Quoted(text)));
    }
    pairs[canonical(Trimmed(text.substr(0, equals)))] =
        Trimmed(text.substr(equals + 1));
  }
  return absl::OkStatus();
}

absl::Status ReadSeed(const std::optional<std::string>& text, uint64_t& seed) {
  if (text == "rand") {
    seed = std::random_device()();
  } else if (text == "time") {
    seed = static_cast<uint64_t>(
        std::chrono::system_clock::now().time_since_epoch() /
        std::chrono::microseconds(1));
  } else {
    return ReadNumber<uint64_t>("--random-seed", text, seed);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Format> ReadFormat(const RunArguments& arguments) {
  const absl::StatusOr<size_t> index =
      FindName("format", arguments.format.value_or("text"),
               {"text", "json", "csv", "lwlock-stats"});
  if (!index.ok()) return index.status();
  return static_cast<Format>(*index);
}

absl::StatusOr<std::optional<double>> ReadInterval(
    const RunArguments& arguments) {
  std::optional<double> interval;
  LWSIM_RETURN_IF_ERROR(
      ReadNumber<double>("progress (-P)", arguments.progress, interval));
  if (interval && !(*interval >= 0.1)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "progress (-P) must be at least 0.1 seconds, not ", *interval));
  }
  return interval;
}

absl::StatusOr<std::optional<std::string>> ReadLogPrefix(
    const RunArguments& arguments) {
  if (arguments.log) return arguments.log_prefix.value_or("pgbench_log");
  if (!arguments.log_prefix) return std::nullopt;
  return absl::InvalidArgumentError("--log-prefix needs -l");
}

double FractionDone(const RunOptions& options, const Progress& progress) {
  if (options.seconds) {
    return std::chrono::duration<double>(progress.elapsed).count() /
           *options.seconds;
  }
  return static_cast<double>(progress.transactions) / options.clients /
         static_cast<double>(
             options.transactions.value_or(kDefaultTransactions));
}

std::string CanonicalLock(std::string_view name) {
  const LockKind* kind = FindLockKind(name);
  if (kind != nullptr) return std::string(kind->name);
  return std::string(SameName(name, "all") ? "all" : name);
}

absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments) {
  if (arguments.configs.empty()) return ToRunOptions(arguments, nullptr);
  const absl::StatusOr<ServerConfig> config =
      ReadConfigFiles(arguments.configs);
  if (!config.ok()) return config.status();
  absl::StatusOr<RunOptions> options = ToRunOptions(arguments, &*config);
  if (!options.ok()) return options;
  const std::string settings =
      absl::StrJoin(SettingsOfKind(options->settings, SettingKind::kModelled),
                    ", ", absl::PairFormatter("="));
  absl::FPrintF(
      stderr, "%s",
      Wrapped("Note: ",
              absl::StrCat("With --config, and the defaults of a real ",
                           FindVersion(options->server).value()->name,
                           " for what it omits: ", Printable(settings, 4000),
                           ".")));
  return options;
}

absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments,
                                        const ServerConfig* config) {
  RunOptions options;
  for (const absl::Status& status : {
           ReadNumber<int>("clients (-c)", arguments.clients, options.clients),
           ReadNumber<int>("scale (-s)", arguments.scale, options.scale),
           ReadNumber<double>("seconds (-T)", arguments.seconds,
                              options.seconds),
           ReadNumber<int64_t>("transactions (-t)", arguments.transactions,
                               options.transactions),
           ReadNumber<double>("rate (-R)", arguments.rate, options.rate),
           ReadNumber<int>("--cores", arguments.cores, options.cores),
           ReadNumber<int>("--fits, unless it is \"all\",",
                           arguments.fits == "all" ? "1" : arguments.fits,
                           options.fit),
           ReadSeed(arguments.random_seed, options.random_seed),
           ReadPairs("--set NAME=VALUE", arguments.settings, CanonicalSetting,
                     options.settings),
           ReadPairs("--lock LOCK=DESIGN", arguments.locks, CanonicalLock,
                     options.locks),
       }) {
    LWSIM_RETURN_IF_ERROR(status);
  }
  std::vector<std::string> scripts = arguments.scripts;
  if (arguments.simple_update) scripts.emplace_back("simple-update");
  if (arguments.select_only) scripts.emplace_back("select-only");
  if (!scripts.empty()) options.scripts = std::move(scripts);
  options.protocol = arguments.protocol.value_or(options.protocol);
  options.on = arguments.on.value_or(options.on);
  options.server = arguments.server.value_or(options.server);
  options.unlogged_tables = arguments.unlogged_tables;
  if (config != nullptr)
    LWSIM_RETURN_IF_ERROR(AddServerConfig(*config, options));
  return options;
}

}  // namespace lwsim::internal
