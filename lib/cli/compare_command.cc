#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/log_arguments.h"
#include "cli/terminal.h"
#include "config/command_line.h"
#include "formats/reader/json_reader.h"
#include "report/compare/compare.h"
#include "report/compare/compare_sides.h"
#include "report/text/text_table.h"
#include "stats/totals.h"
#include "unpack/open_text.h"

namespace lwsim::internal {
namespace {

struct CompareArguments {
  std::vector<std::string> files;
  std::optional<std::string> a;
  std::optional<std::string> b;
  bool pool = false;
  bool all_locks = false;
  LogArguments log;
};

void DeclareCompare(Grammar& grammar, CompareArguments& arguments) {
  grammar.Footer(
      "Example:\n  lwsim compare before.jsonl after.jsonl"
      "\n  lwsim compare server.log run.json --pgbench pgbench.out"
      "\n  lwsim compare sweep.jsonl --a group_clear=off --b group_clear=on");
  // clang-format off
  grammar.Operands("FILE", arguments.files, "A and B, or one file with both: results in JSON, or logs; - is standard input");
  grammar.Value("--a", "CASE", arguments.a, "Which of the first file's cases: a number, or what sets them apart");
  grammar.Value("--b", "CASE", arguments.b, "The same for the last file");
  grammar.Flag("--pool", arguments.pool, "Take all of a side's results as repeats of one case");
  grammar.Flag("--all", arguments.all_locks, "Give even the least used locks a row");
  // clang-format on
  DeclareLogArguments(grammar, arguments.log);
}

// Each file's results. --pgbench and --transactions go to the runs of both logs
// in order, so those are read first and turned into results last.
absl::StatusOr<std::vector<std::vector<Result>>> ReadFiles(
    const CompareArguments& arguments) {
  LWSIM_ASSIGN_OR_RETURN(const LogOptions options, ToLogOptions(arguments.log));
  std::vector<std::vector<Result>> files;
  std::vector<LogRun> runs;
  for (const std::string& path : arguments.files) {
    LWSIM_ASSIGN_OR_RETURN(LineReader reader,
                           OpenText(path, kMostLogLineMegabytes));
    if (LooksLikeResults(reader.Head())) {
      LWSIM_ASSIGN_OR_RETURN(std::vector<Result> results, ReadResults(reader));
      files.push_back(std::move(results));
      continue;
    }
    LogReader log(options);
    LWSIM_RETURN_IF_ERROR(log.Read(reader));
    LWSIM_ASSIGN_OR_RETURN(std::vector<LogRun> found, FinishReading(log));
    for (LogRun& run : found) {
      run.place.file = files.size();
      runs.push_back(std::move(run));
    }
    files.emplace_back();
  }
  LWSIM_RETURN_IF_ERROR(GiveTransactions(arguments.log, runs));
  for (const LogRun& run : runs)
    files[run.place.file].push_back(run.ToResult());
  return files;
}

absl::Status ExecuteCompare(const CompareArguments& arguments) {
  const std::vector<std::string>& paths = arguments.files;
  if (paths.empty() || paths.size() > 2) {
    return absl::InvalidArgumentError(
        absl::StrCat("name two files, or one that holds both sides, not ",
                     paths.size(), "; the repeats of one side go in one file"));
  }
  if (paths.size() == 2 && paths[0] == "-" && paths[1] == "-") {
    return absl::InvalidArgumentError("standard input can be only one side");
  }
  DieIfInterrupted();
  LWSIM_ASSIGN_OR_RETURN(const auto files, ReadFiles(arguments));

  CompareOptions options = {.all_locks = arguments.all_locks};
  for (const std::vector<Result>& results : files) {
    for (const Result& result : results) {
      if (IsLog(result)) continue;
      for (const auto& [name, value] :
           WithoutDefaults(result.config).settings) {
        options.chosen.insert(name);
      }
    }
  }
  LWSIM_ASSIGN_OR_RETURN(const Pairing pairing,
                         PairCases({paths.front(), files.front(), arguments.a},
                                   {paths.back(), files.back(), arguments.b},
                                   options.chosen, arguments.pool));
  std::string text = FormatComparisons(pairing.pairs, options);
  for (const std::string& note : pairing.notes) text += Wrapped("Note: ", note);
  return Print(text);
}

}  // namespace

Action CompareCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclareCompare, ExecuteCompare);
}

}  // namespace lwsim::internal
