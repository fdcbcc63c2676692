#include <mutex>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/log_arguments.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "formats/csv.h"
#include "formats/reader/json_reader.h"
#include "machine/machine_file.h"
#include "native/host.h"
#include "studies/explain/explain.h"
#include "studies/explain/explanation_text.h"

namespace lwsim::internal {
namespace {

struct ExplainArguments : RunArguments {
  std::vector<std::string> observed;
  std::optional<std::string> seeds;
  std::optional<std::string> jobs;
};

void DeclareExplain(Grammar& grammar, ExplainArguments& arguments) {
  grammar.Footer(
      "It takes the options of `lwsim run`, and is always steady.\n\n"
      "Example:\n"
      "  lwsim explain --on epyc-96 --server pg18 -c 160 --schema app.sql -f "
      "checkout.sql");
  // clang-format off
  DeclareRunOptions(grammar, arguments, /*are_lists=*/false);
  grammar.Values("--config", "FILE", arguments.configs, "A postgresql.conf; --set wins over it");
  grammar.Values("--observed", "FILE", arguments.observed, "A real server's LWLOCK_STATS log or wait events, to set beside ours");
  grammar.Value("--seeds", "N", arguments.seeds, "Runs of each case, each with the next seed and fit [2]");
  grammar.Value("--format", "FORMAT", arguments.format, "text, or json or csv with a result for each run [text]");
  grammar.Value("-j,--jobs", "N", arguments.jobs, "Simulations at once [the cores, as memory allows]");
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print progress, even if not to a terminal");
  // clang-format on
}

absl::StatusOr<std::vector<Result>> ReadObserved(
    const ExplainArguments& arguments, const RunOptions& options) {
  std::vector<Result> results;
  if (arguments.observed.empty()) return results;
  // A log of old has only ids, which depend on its version.
  LogArguments log;
  log.server = options.server;
  LWSIM_ASSIGN_OR_RETURN(const LogOptions log_options, ToLogOptions(log));
  LogReader reader(log_options);
  LWSIM_RETURN_IF_ERROR(ForEachInput(
      arguments.observed,
      [&](auto& /*path*/, LineReader& lines) -> absl::Status {
        if (!LooksLikeResults(lines.Head())) return reader.ReadOneFile(lines);
        LWSIM_ASSIGN_OR_RETURN(const auto stored, ReadResultsOfOneFile(lines));
        results.insert(results.end(), stored.begin(), stored.end());
        return absl::OkStatus();
      }));
  LWSIM_ASSIGN_OR_RETURN(
      const std::vector<LogRun> runs,
      FinishReading(reader, /*may_be_none=*/!results.empty()));
  for (const LogRun& run : runs) results.push_back(run.ToResult());
  return results;
}

absl::StatusOr<ExplainOptions> ReadHow(const ExplainArguments& arguments,
                                       const RunOptions& options) {
  ExplainOptions how;
  const std::optional<std::string>& fits = arguments[&RunOptions::fit].value;
  how.varies_fits = !fits || fits == "all";
  if (fits == "all") {
    LWSIM_ASSIGN_OR_RETURN(const Machine machine, LoadMachine(options.on));
    how.repeats = std::max(how.repeats, static_cast<int>(machine.fits.size()));
  }
  LWSIM_RETURN_IF_ERROR(
      ReadNumber<int>("--seeds", arguments.seeds, how.repeats));
  LWSIM_RETURN_IF_ERROR(CheckRange("--seeds", how.repeats, 1, 100));
  int jobs = HostCores();
  LWSIM_RETURN_IF_ERROR(ReadNumber<int>("jobs (-j)", arguments.jobs, jobs));
  LWSIM_RETURN_IF_ERROR(CheckRange("jobs (-j)", jobs, 1, 4096));
  how.jobs = static_cast<size_t>(jobs);
  return how;
}

absl::StatusOr<Explanation> ExplainWithProgress(const RunOptions& options,
                                                ExplainOptions how,
                                                bool in_lines) {
  std::mutex mutex;
  StatusLine line;
  std::string last;
  how.on_progress = [&](const std::string& text) {
    const std::lock_guard guard(mutex);
    if (!in_lines) {
      line.Show(text);
    } else if (std::exchange(last, text) != text) {
      absl::FPrintF(stderr, "progress: %s\n", text);
    }
    return !Interrupted();
  };
  return Explain(options, how);
}

absl::Status ExecuteExplain(const ExplainArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const size_t format,
                         FindName("format", arguments.format.value_or("text"),
                                  {"text", "json", "csv"}));
  LWSIM_ASSIGN_OR_RETURN(const auto interval, ReadInterval(arguments));
  LWSIM_ASSIGN_OR_RETURN(RunOptions options, ToRunOptions(arguments));
  // So that a command of `run`, or of pgbench, serves as it stands.
  if (options.seconds || options.transactions) {
    absl::FPrintF(
        stderr,
        "Note: explain is always steady, so -T and -t have no effect.\n");
    options.seconds.reset();
    options.transactions.reset();
  }
  LWSIM_ASSIGN_OR_RETURN(const ExplainOptions how, ReadHow(arguments, options));
  LWSIM_ASSIGN_OR_RETURN(const std::vector<Result> observed,
                         ReadObserved(arguments, options));
  LWSIM_ASSIGN_OR_RETURN(
      const Explanation explanation,
      ExplainWithProgress(options, how, interval.has_value()));
  if (format == kText) return Print(FormatExplanation(explanation, observed));
  std::vector<Result> results;
  for (const Result* result : explanation.Results()) results.push_back(*result);
  results.insert(results.end(), observed.begin(), observed.end());
  if (format == kCsv) return Print(ToCsv(results, CsvRows::kResults));
  std::string json;
  for (const Result& result : results) json += ToJson(result);
  return Print(json);
}

}  // namespace

Action ExplainCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareExplain, ExecuteExplain);
}

}  // namespace lwsim::internal
