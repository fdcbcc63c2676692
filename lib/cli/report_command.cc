#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "base/output_file.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/log_arguments.h"
#include "cli/terminal.h"
#include "config/command_line.h"
#include "formats/csv.h"
#include "formats/reader/json_reader.h"
#include "report/html/html.h"
#include "stats/totals.h"
#include "studies/validation/published.h"

namespace lwsim::internal {
namespace {

struct ReportArguments {
  std::vector<std::string> files;
  std::optional<std::string> output;
  std::optional<std::string> format;
  std::optional<std::string> rows;
  std::optional<std::string> title;
  LogArguments log;
};

void DeclareReport(Grammar& grammar, ReportArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim report results.jsonl pgbench_log.4242* -o report.html"
      "\n  lwsim report results.jsonl --format csv --rows timeline");
  // clang-format off
  grammar.Operands("RESULTS", arguments.files, "Results in JSON, or any file that stats reads; - is standard input");
  grammar.Value("-o,--output", "FILE", arguments.output, "Where to write; - is standard output [report.html; for csv, -]");
  grammar.Value("--format", "FORMAT", arguments.format, "html or csv [html, unless FILE ends in .csv]");
  grammar.Value("--rows", "KIND", arguments.rows, "Of the CSV: locks, results, timeline, latencies, transfers, waits or scripts [locks]");
  grammar.Value("--title", "TEXT", arguments.title, "The page's heading");
  // clang-format on
  DeclareLogArguments(grammar, arguments.log);
}

// Gathers the results of files of any kind, each with its command.
class Inputs {
 public:
  Inputs(const LogArguments& arguments, const LogOptions& options)
      : arguments_(arguments), log_(options) {}

  absl::Status Read(const std::string& path, LineReader& reader) {
    if (!LooksLikeResults(reader.Head())) {
      if (log_paths_.empty() || log_paths_.back() != path)
        log_paths_.push_back(path);
      return log_.ReadOneFile(reader);
    }
    LWSIM_ASSIGN_OR_RETURN(std::vector<Result> results,
                           ReadResultsOfOneFile(reader));
    for (Result& result : results) Add(std::move(result), path);
    return absl::OkStatus();
  }

  absl::StatusOr<Report> Finish() && {
    LWSIM_ASSIGN_OR_RETURN(
        std::vector<LogRun> runs,
        FinishReading(log_, /*may_be_none=*/!report_.results.empty()));
    LWSIM_RETURN_IF_ERROR(GiveTransactions(arguments_, runs));
    const std::string command = CommandForLogs();
    for (const LogRun& run : runs) {
      const Result& result = report_.results.emplace_back(run.ToResult());
      for (const std::string& note : result.notes) {
        absl::FPrintF(stderr, "Note on %s: %s\n", Quoted(result.title), note);
      }
      report_.commands.push_back(command);
    }
    return std::move(report_);
  }

 private:
  // It names them all, as one run's figures may come from several.
  std::string CommandForLogs() const {
    std::string command = "lwsim report";
    const auto add = [&](const char* option,
                         const std::vector<std::string>& values) {
      for (const std::string& value : values) {
        absl::StrAppend(&command, option, " ", ShellWord(value));
      }
    };
    add("", log_paths_);
    if (arguments_.server) add(" --server", {*arguments_.server});
    add(" --set", arguments_.settings);
    add(" --pgbench", arguments_.pgbench);
    add(" --transactions", arguments_.transactions);
    return arguments_.merge ? command + " --merge" : command;
  }

  void Add(Result result, const std::string& path) {
    if (IsLog(result)) {
      if (result.title.empty()) result.title = path;
      report_.commands.push_back("lwsim report " + ShellWord(path) +
                                 "  # written by lwsim stats --format json");
    } else {
      const RunOptions brief = WithoutDefaults(result.config);
      for (const auto& [name, value] : brief.settings) {
        report_.chosen_settings.insert(name);
      }
      report_.commands.push_back(CommandLineFor(brief));
    }
    report_.results.push_back(std::move(result));
  }

  const LogArguments& arguments_;
  LogReader log_;
  std::vector<std::string> log_paths_;
  Report report_;
};

std::vector<PublishedTps> PublishedFor(const Result& result) {
  std::vector<PublishedTps> points;
  if (IsLog(result)) return points;
  for (const auto& [study, tps] : PublishedPointsFor(result.config)) {
    points.push_back({study, tps});
  }
  return points;
}

absl::Status ExecuteReport(const ReportArguments& arguments) {
  const bool is_named_csv =
      absl::EndsWithIgnoreCase(arguments.output.value_or(""), ".csv");
  LWSIM_ASSIGN_OR_RETURN(
      const size_t format,
      FindName("format",
               arguments.format.value_or(is_named_csv ? "csv" : "html"),
               {"html", "csv"}));
  const bool is_csv = format == 1;
  LWSIM_ASSIGN_OR_RETURN(
      const size_t rows,  // As CsvRows.
      FindName("kind of rows", arguments.rows.value_or("locks"),
               {"locks", "results", "timeline", "latencies", "transfers",
                "waits", "scripts"}));
  if (arguments.rows && !is_csv) {
    return absl::InvalidArgumentError("--rows needs --format csv");
  }
  if (arguments.files.empty()) {
    return absl::InvalidArgumentError(
        "name a file of results or a log, or - for standard input");
  }
  LWSIM_ASSIGN_OR_RETURN(const LogOptions options, ToLogOptions(arguments.log));
  const std::string output =
      arguments.output.value_or(is_csv ? "-" : "report.html");
  if (output != "-") {
    std::vector<std::string> read = arguments.files;
    read.insert(read.end(), arguments.log.pgbench.begin(),
                arguments.log.pgbench.end());
    LWSIM_RETURN_IF_ERROR(
        CheckOutput(output, is_csv ? FileKind::kCsv : FileKind::kHtml, read));
  }

  DieIfInterrupted();
  Inputs inputs(arguments.log, options);
  LWSIM_RETURN_IF_ERROR(ForEachInput(
      arguments.files,
      [&](auto& path, auto& reader) { return inputs.Read(path, reader); }));
  LWSIM_ASSIGN_OR_RETURN(Report report, std::move(inputs).Finish());
  report.published = PublishedFor;
  report.title = arguments.title.value_or(report.title);

  LWSIM_ASSIGN_OR_RETURN(
      const std::string text,
      is_csv ? ToCsv(report.results, arguments.rows
                                         ? static_cast<CsvRows>(rows)
                                         : ChooseCsvRows(report.results))
             : ToHtml(report));
  if (output == "-") return Print(text);
  LWSIM_RETURN_IF_ERROR(WriteTextFile(output, text));
  absl::FPrintF(stderr, "Wrote %s\n", Quoted(output));
  return absl::OkStatus();
}

}  // namespace

Action ReportCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareReport, ExecuteReport);
}

}  // namespace lwsim::internal
