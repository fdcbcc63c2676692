#include "logs/transactions.h"

#include <map>

#include "absl/strings/str_cat.h"

namespace lwsim::internal {
namespace {

using Summaries = std::vector<const PgbenchSummary*>;

// A server's log covers every pgbench that ran against it. Someone's sums might
// be of any one.
void Give(const Summaries& summaries, LogRun& run) {
  if (summaries.size() == 1) run.pgbench = *summaries[0];
  if (summaries.size() < 2 || run.processes == 0) return;
  run.pgbench.emplace();
  for (const PgbenchSummary* one : summaries) {
    run.pgbench->transactions += one->transactions;
  }
  run.transactions_note = absl::StrCat("The transactions are the sum of ",
                                       summaries.size(), " runs of pgbench.");
}

}  // namespace

absl::Status SetTransactions(const std::vector<uint64_t>& counts,
                             std::vector<LogRun>& runs) {
  if (counts.size() != 1 && counts.size() != runs.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--transactions is given ", counts.size(), " times, but there ",
        runs.size() == 1 ? "is 1 run"
                         : absl::StrCat("are ", runs.size(), " runs")));
  }
  for (size_t i = 0; i < runs.size(); ++i) {
    LogRun& run = runs[i];
    const uint64_t count = counts[i % counts.size()];
    if (!run.pgbench || run.pgbench->transactions != count) {
      run.pgbench.emplace().transactions = count;
    }
    run.transactions_note =
        counts.size() == runs.size()
            ? ""
            : "One --transactions stands for every run; repeat it to give each "
              "its own.";
  }
  return absl::OkStatus();
}

bool MatchSummaries(const std::vector<PgbenchSummary>& summaries,
                    std::vector<LogRun>& runs) {
  if (summaries.empty()) return false;
  struct Section {
    Summaries summaries;
    std::vector<LogRun*> runs;
  };
  std::map<uint64_t, Section> sections;
  Section whole;
  for (const PgbenchSummary& one : summaries) {
    sections[one.section].summaries.push_back(&one);
    whole.summaries.push_back(&one);
  }
  bool some_share_a_section = false;
  for (LogRun& run : runs) {
    Section& section = sections[run.place.section];
    section.runs.push_back(&run);
    some_share_a_section |= !section.summaries.empty();
    whole.runs.push_back(&run);
  }
  if (!some_share_a_section) sections = {{0, whole}};

  bool all_have_one = true;
  for (const auto& [number, section] : sections) {
    for (size_t i = 0; i < section.runs.size(); ++i) {
      LogRun& run = *section.runs[i];
      run.pgbench.reset();
      run.transactions_note.clear();
      if (section.runs.size() == section.summaries.size()) {
        Give({section.summaries[i]}, run);
      } else if (section.runs.size() == 1) {
        Give(section.summaries, run);
      }
      if (run.pgbench) continue;
      all_have_one = false;
      run.transactions_note =
          "No output of pgbench is clearly this run's; give --transactions.";
    }
  }
  return all_have_one;
}

}  // namespace lwsim::internal
