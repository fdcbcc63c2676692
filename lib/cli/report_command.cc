#include <filesystem>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "platform/output_file.h"
#include "platform/status_macros.h"
#include "platform/text.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/json_reader.h"
#include "report/pgbench_log.h"
#include "run/command_line.h"
#include "run/validation/published.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

struct ReportArguments {
  std::vector<std::string> files;
  std::optional<std::string> output;
  std::optional<std::string> format;
  std::optional<std::string> rows;
  std::optional<std::string> title;
};

void DeclareReport(Grammar& grammar, ReportArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim report results.jsonl pgbench_log.4242* -o report.html"
      "\n  lwsim report results.jsonl --format csv --rows timeline");
  // clang-format off
  grammar.Operands("RESULTS", arguments.files, "Results in JSON, or logs of pgbench -l; - is standard input");
  grammar.Value("-o,--output", "FILE", arguments.output, "Where to write; - is standard output [report.html; for csv, -]");
  grammar.Value("--format", "FORMAT", arguments.format, "html or csv [html, unless FILE ends in .csv]");
  grammar.Value("--rows", "KIND", arguments.rows, "Of the CSV: locks, results, timeline, latencies or transfers [locks]");
  grammar.Value("--title", "TEXT", arguments.title, "The page's heading");
  // clang-format on
}

// Gathers the results of files of either kind, each with its command.
class Inputs {
 public:
  explicit Inputs(const std::vector<std::string>& paths)
      : paths_(paths.begin(), paths.end()) {}

  // A file that is named twice counts once.
  absl::Status Read(const std::string& path) {
    std::error_code ignored;
    const auto name = std::filesystem::absolute(path, ignored);
    if (!seen_.insert(name.lexically_normal()).second) return absl::OkStatus();
    absl::StatusOr<LineReader> reader = LineReader::Open(path, 1);
    if (!reader.ok()) return reader.status();
    if (!LooksLikeResults(reader->Head())) {
      Log& log = logs_[PgbenchLog::RunOf(reader->name(), paths_)];
      log.command += " " + ShellWord(path);
      return log.lines.Read(*reader);
    }
    absl::StatusOr<std::vector<Result>> results = ReadResults(*reader);
    if (!results.ok()) return results.status();
    for (Result& result : *results) {
      // Whether a chart says "simulated" rests on it.
      const std::vector<std::string> sources = {"native", "simulated", "log"};
      const absl::StatusOr<size_t> source =
          FindName("source", result.source, sources);
      if (!source.ok()) {
        return absl::InvalidArgumentError(absl::StrCat(
            Quoted(reader->name()), ": ", source.status().message()));
      }
      result.source = sources[*source];
      Add(std::move(result), path);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Report> Finish() && {
    for (const auto& [name, log] : logs_) {
      absl::StatusOr<Result> result = log.lines.Finish(name);
      if (!result.ok()) return result.status();
      for (const std::string& note : result->notes) {
        absl::FPrintF(stderr, "Note on %s: %s\n", Quoted(name), note);
      }
      report_.results.push_back(*std::move(result));
      report_.commands.push_back(log.command + "  # written by pgbench -l");
    }
    return std::move(report_);
  }

 private:
  struct Log {
    PgbenchLog lines;
    std::string command = "lwsim report";
  };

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

  const std::set<std::string> paths_;
  Report report_;
  std::set<std::filesystem::path> seen_;
  std::map<std::string, Log> logs_;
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
  const absl::StatusOr<size_t> format = FindName(
      "format", arguments.format.value_or(is_named_csv ? "csv" : "html"),
      {"html", "csv"});
  if (!format.ok()) return format.status();
  const bool is_csv = *format == 1;
  const absl::StatusOr<size_t> rows =  // As CsvRows.
      FindName("kind of rows", arguments.rows.value_or("locks"),
               {"locks", "results", "timeline", "latencies", "transfers"});
  if (!rows.ok()) return rows.status();
  if (arguments.rows && !is_csv) {
    return absl::InvalidArgumentError("--rows needs --format csv");
  }
  if (arguments.files.empty()) {
    return absl::InvalidArgumentError(
        "name a file of results or a log of pgbench -l, or - for standard "
        "input");
  }
  const std::string output =
      arguments.output.value_or(is_csv ? "-" : "report.html");
  if (output != "-") {
    LWSIM_RETURN_IF_ERROR(CheckOutput(
        output, is_csv ? FileKind::kCsv : FileKind::kHtml, arguments.files));
  }

  DieIfInterrupted();
  Inputs inputs(arguments.files);
  for (const std::string& file : arguments.files) {
    LWSIM_RETURN_IF_ERROR(inputs.Read(file));
  }
  absl::StatusOr<Report> report = std::move(inputs).Finish();
  if (!report.ok()) return report.status();
  report->published = PublishedFor;
  report->title = arguments.title.value_or(report->title);

  const absl::StatusOr<std::string> text =
      is_csv ? ToCsv(report->results, static_cast<CsvRows>(*rows))
             : ToHtml(*report);
  if (!text.ok()) return text.status();
  if (output == "-") return Print(*text);
  LWSIM_RETURN_IF_ERROR(WriteTextFile(output, *text));
  absl::FPrintF(stderr, "Wrote %s\n", Quoted(output));
  return absl::OkStatus();
}

}  // namespace

Action ReportCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareReport, ExecuteReport);
}

}  // namespace lwsim::internal
