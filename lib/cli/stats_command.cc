#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/log_arguments.h"
#include "cli/terminal.h"
#include "formats/csv.h"
#include "formats/reader/json_reader.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

enum StatsFormat : size_t { kAsText, kAsJson, kAsCsv };

struct StatsArguments {
  std::vector<std::string> files;
  LogArguments log;
  std::optional<std::string> lock;
  std::optional<std::string> by;
  std::optional<std::string> format;
};

void DeclareStats(Grammar& grammar, StatsArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim stats server.log --server pg9.2 --pgbench pgbench.out"
      "\n  lwsim stats server.log --lock ProcArray --by process");
  // clang-format off
  grammar.Operands("FILE", arguments.files, "Logs, mails or archives with LWLOCK_STATS lines, pgbench's output or wait events [standard input]");
  DeclareLogArguments(grammar, arguments.log);
  grammar.Value("--lock", "CLASS", arguments.lock, "Also break this class of lock down");
  grammar.Value("--by", "WHAT", arguments.by, "By lock or by process; without --lock, every class [lock]");
  grammar.Value("--format", "FORMAT", arguments.format, "text, json or csv [text]");
  // clang-format on
}

absl::Status ReadBreakdown(const StatsArguments& arguments,
                           LogOptions& options) {
  if (!arguments.lock && !arguments.by) return absl::OkStatus();
  LWSIM_ASSIGN_OR_RETURN(const size_t by,
                         FindName("breakdown", arguments.by.value_or("lock"),
                                  {"lock", "process", "pid"}));
  options.breakdown = by == 0 ? Breakdown::kByLock : Breakdown::kByProcess;
  options.lock = arguments.lock.value_or("");
  if (SameName(options.lock, "all")) options.lock.clear();
  return absl::OkStatus();
}

absl::Status CheckBreakdown(const LogOptions& options,
                            const std::vector<LogRun>& runs) {
  std::set<std::string> labels;
  bool has_processes = false;
  if (options.breakdown == Breakdown::kNone) return absl::OkStatus();
  for (const LogRun& run : runs) {
    if (!run.breakdown.empty()) return absl::OkStatus();
    for (const LogRun::Row& lock : run.locks) labels.insert(lock.label);
    has_processes |= run.processes > 0;
  }
  if (labels.empty()) {
    return absl::InvalidArgumentError(
        "--lock and --by need LWLOCK_STATS lines, and there are none");
  }
  if (options.breakdown == Breakdown::kByProcess && !has_processes) {
    return absl::InvalidArgumentError(
        "--by process needs lines with a PID, and these are sums");
  }
  return absl::InvalidArgumentError(
      "the log has no lock " + Quoted(options.lock) +
      DidYouMean(options.lock, {labels.begin(), labels.end()}));
}

absl::StatusOr<std::vector<LogRun>> ReadRuns(std::vector<std::string> paths,
                                             const LogOptions& options) {
  if (paths.empty()) paths = {"-"};
  LogReader log(options);
  LWSIM_RETURN_IF_ERROR(ForEachInput(paths, [&](auto& /*path*/,
                                                LineReader& reader) {
    if (reader.is_in_archive() || !LooksLikeResults(reader.Head())) {
      return log.ReadOneFile(reader);
    }
    return absl::InvalidArgumentError(Quoted(reader.name()) +
                                      " holds results, not a log; `lwsim "
                                      "compare` and `lwsim report` read those");
  }));
  return FinishReading(log);
}

// The rows are those of the breakdown, if there is one.
std::string CsvOf(const std::vector<LogRun>& runs, bool is_broken_down) {
  std::vector<Result> results;
  for (const LogRun& run : runs) {
    Result& result = results.emplace_back(run.ToResult());
    if (is_broken_down) result.locks = std::move(result.breakdown);
  }
  return ToCsv(results, ChooseCsvRows(results));
}

absl::Status ExecuteStats(const StatsArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const size_t format,
                         FindName("format", arguments.format.value_or("text"),
                                  {"text", "json", "csv"}));
  LWSIM_ASSIGN_OR_RETURN(LogOptions options, ToLogOptions(arguments.log));
  LWSIM_RETURN_IF_ERROR(ReadBreakdown(arguments, options));

  DieIfInterrupted();
  LWSIM_ASSIGN_OR_RETURN(std::vector<LogRun> runs,
                         ReadRuns(arguments.files, options));
  LWSIM_RETURN_IF_ERROR(GiveTransactions(arguments.log, runs));
  LWSIM_RETURN_IF_ERROR(CheckBreakdown(options, runs));

  std::set<std::string> said;
  for (const LogRun& run : runs) {
    const Result result = run.ToResult();
    if (format == kAsText) {
      LWSIM_RETURN_IF_ERROR(
          Print((&run == runs.data() ? "" : "\n") + ToText(result)));
      continue;
    }
    // Whoever pipes these into a script would not see what was assumed.
    for (const std::string& note : result.notes) {
      if (!said.insert(note).second) continue;
      absl::FPrintF(stderr, "%s", Wrapped("Note: ", note));
    }
    if (format == kAsJson) LWSIM_RETURN_IF_ERROR(Print(ToJson(result)));
  }
  if (format != kAsCsv) return absl::OkStatus();
  return Print(CsvOf(runs, options.breakdown != Breakdown::kNone));
}

}  // namespace

Action StatsCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareStats, ExecuteStats);
}

}  // namespace lwsim::internal
