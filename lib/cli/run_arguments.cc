#include "cli/run_arguments.h"

#include <chrono>
#include <map>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "config/config_settings.h"
#include "config/setting_names.h"
#include "report/text/text_table.h"
#include "run/options.h"

namespace lwsim::internal {
namespace {

// Each reads what was given, if anything, over a default.
class OptionReader {
 public:
  OptionReader(const RunOption& option, const OptionText& text)
      : option_(option), text_(text) {}

  absl::Status Read(bool& flag) const {
    flag = text_.flag;
    return absl::OkStatus();
  }
  absl::Status Read(std::string& word) const {
    word = text_.value.value_or(word);
    return absl::OkStatus();
  }
  absl::Status Read(RunOption::Texts& words) const {
    if (!text_.values.empty()) words = text_.values;
    return absl::OkStatus();
  }
  // As with `postgres -c`, the last of a name counts.
  absl::Status Read(RunOption::Pairs& pairs) const {
    for (const std::string_view text : text_.values) {
      const size_t equals = text.find('=');
      if (equals == std::string_view::npos) {
        return absl::InvalidArgumentError(
            absl::StrCat("expected ", option_.Flag(), " ", option_.value_name,
                         ", not ", Quoted(text)));
      }
      pairs[CanonicalName(option_, Trimmed(text.substr(0, equals)))] =
          Trimmed(text.substr(equals + 1));
    }
    return absl::OkStatus();
  }
  template <class T>
  absl::Status Read(T& number) const {
    return ReadNumber<T>(Name().c_str(), text_.value, number);
  }
  template <class T>
  absl::Status Read(std::optional<T>& number) const {
    return ReadNumber<T>(Name().c_str(), text_.value, number);
  }

 private:
  // "clients (-c)", or "--cores".
  std::string Name() const {
    const std::string flag = option_.Flag();
    if (flag == "--fits") return "--fits, unless it is \"all\",";
    return flag.size() > 2 ? flag : absl::StrCat(option_.key, " (", flag, ")");
  }

  const RunOption& option_;
  const OptionText& text_;
};

// Puts plain values in place of the words that stand for them.
void ExpandShorthand(RunArguments& arguments) {
  std::optional<std::string>& seed = arguments[&RunOptions::random_seed].value;
  if (seed == "rand") {
    seed = absl::StrCat(std::random_device()());
  } else if (seed == "time") {
    seed = absl::StrCat(std::chrono::system_clock::now().time_since_epoch() /
                        std::chrono::microseconds(1));
  }
  if (auto& fit = arguments[&RunOptions::fit].value; fit == "all") fit.reset();
  RunOption::Texts& scripts = arguments[&RunOptions::scripts].values;
  if (arguments.simple_update) scripts.emplace_back("simple-update");
  if (arguments.select_only) scripts.emplace_back("select-only");
  // With files, the default script runs only if it has a weight.
  if (!arguments[&RunOptions::files].values.empty() &&
      scripts == RunOptions().scripts)
    scripts[0] += "@1";
  // As pgbench has it for tables that are not its own.
  std::optional<std::string>& scale = arguments[&RunOptions::scale].value;
  if (!scale && !arguments[&RunOptions::schema].values.empty()) scale = "1";
}

}  // namespace

absl::StatusOr<Format> ReadFormat(const RunArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const size_t index,
                         FindName("format", arguments.format.value_or("text"),
                                  {"text", "json", "csv", "lwlock-stats"}));
  return static_cast<Format>(index);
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
  if (options.steady) return progress.transactions > 0 ? 0.7 : 0.2;
  if (options.seconds) {
    return std::chrono::duration<double>(progress.elapsed).count() /
           *options.seconds;
  }
  return static_cast<double>(progress.transactions) / options.clients /
         static_cast<double>(
             options.transactions.value_or(kDefaultTransactions));
}

std::string CanonicalName(const RunOption& option, std::string_view name) {
  if (option.Flag() == "--set") return CanonicalSetting(name);
  if (option.Flag() != "--lock") return std::string(name);
  const LockKind* kind = FindLockKind(name);
  if (kind != nullptr) return std::string(kind->name);
  return std::string(SameName(name, "all") ? "all" : name);
}

absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments) {
  if (arguments.configs.empty()) return ToRunOptions(arguments, nullptr);
  LWSIM_ASSIGN_OR_RETURN(const ServerConfig config,
                         ReadConfigFiles(arguments.configs));
  LWSIM_ASSIGN_OR_RETURN(RunOptions options, ToRunOptions(arguments, &config));
  const std::string settings =
      absl::StrJoin(SettingsOfKind(options.settings, SettingKind::kModelled),
                    ", ", absl::PairFormatter("="));
  absl::FPrintF(
      stderr, "%s",
      Wrapped("Note: ",
              absl::StrCat("With --config, and the defaults of a real ",
                           FindVersion(options.server).value()->name,
                           " for what it omits: ", Printable(settings, 4000),
                           ".")));
  return options;
}

absl::StatusOr<RunOptions> ToRunOptions(const RunArguments& arguments,
                                        const ServerConfig* config) {
  RunOptions options;
  RunArguments plain = arguments;
  ExpandShorthand(plain);
  for (const RunOption& option : kRunOptions) {
    const OptionReader reader(option, plain[option.member]);
    LWSIM_RETURN_IF_ERROR(
        std::visit([&](auto member) { return reader.Read(options.*member); },
                   option.member));
  }
  if (options.one_client_tps && options.settings.contains("statement_cost")) {
    return absl::InvalidArgumentError(
        "--one-client-tps finds statement_cost, so give only one of them");
  }
  if (config != nullptr)
    LWSIM_RETURN_IF_ERROR(AddServerConfig(*config, options));
  return options;
}

}  // namespace lwsim::internal
