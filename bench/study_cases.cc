// Haas 2011 on its own machine, simulated, and the screen that sets the study's
// figures beside ours.

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "families.h"
#include "kit/benchmark/measured_run.h"
#include "kit/benchmark/reporter.h"
#include "report/text/text_table.h"
#include "studies/validation/comparison_text.h"
#include "studies/validation/haas_2011.h"

namespace lwsim::internal {
namespace {

struct StudiedLock {
  std::string_view family;
  std::string_view lock;
  char tables;  // Those whose profile the lock matters most in.
};

constexpr std::array<StudiedLock, 3> kStudiedLocks = {
    {{"ProcArray", "ProcArray", 'u'},
     {"Clog", "XactSLRU", 'u'},
     {"WalInsert", "WALInsert", 'p'}}};

// The study's settings, for a few seconds of a server that has settled.
RunOptions SettledRun(const StudyCell& cell) {
  RunOptions options = StudyRun(cell);
  options.seconds = 4;
  options.settings["aged_transactions"] = std::to_string(kStudyAge);
  return options;
}

std::string NameOfTables(const StudyCell& cell) {
  return cell.tables == 'p' ? "permanent" : "unlogged";
}

class StudyCases {
 public:
  // A simulation repeats itself exactly, so one run serves all its locks.
  absl::StatusOr<Outcome> Measure(size_t lock, int clients) {
    const StudyCell* cell = &StudyCellOf(kStudiedLocks[lock].tables, clients);
    if (!runs_.contains(cell)) {
      LWSIM_ASSIGN_OR_RETURN(MeasuredRun run,
                             MeasuredRun::Make(SettledRun(*cell)));
      runs_.emplace(cell, std::move(run));
    }
    reached_.emplace(lock, cell);
    return runs_.at(cell).ToOutcome(kStudiedLocks[lock].lock);
  }

  std::string Summarize() const {
    if (runs_.empty()) return "";
    TextRows rows = {
        {"", "tables", "clients", "", "study", "lwsim", "error", "within"}};
    bool has_permanent = false;
    for (const auto& [cell, run] : runs_) {
      AddRows(*cell, "tps", "tps", rows);
      has_permanent = has_permanent || cell->tables == 'p';
    }
    for (const auto& [index, cell] : reached_) {
      const std::string lock(kStudiedLocks[index].lock);
      AddRows(*cell, lock, runs_.at(cell).result.Lock(lock).label, rows);
    }
    return absl::StrCat(
        "\nHaas 2011 beside lwsim, simulated on opteron-32. Counts are per "
        "transaction.\n\n",
        FormatTable(rows, 4), "\n",
        "The machine was fitted to the figures marked so; the others are "
        "predicted.\n",
        has_permanent ? "No checkpoint falls in these 4 s, so permanent tables "
                        "run faster "
                        "than over the study's five minutes.\n"
                      : "",
        "`lwsim validate haas-2011` runs the whole study, and "
        "docs/validation.md explains each miss.\n");
  }

 private:
  // The comparisons whose measure names `subject`, which is shown as `label`.
  void AddRows(const StudyCell& cell, const std::string& subject,
               const std::string& label, TextRows& rows) const {
    for (const Comparison& one :
         CompareWithStudy(cell, runs_.at(&cell).result)) {
      if (one.measure.find(subject) == std::string::npos) continue;
      std::vector<std::string> row = {
          absl::StrReplaceAll(
              one.measure,
              {{subject, label}, {" S", " shacq"}, {" X", " exacq"}}),
          NameOfTables(cell), std::to_string(cell.clients)};
      AppendComparison(one, row);
      rows.push_back(row);
    }
  }

  // By their address in kStudyCells, and so in its order.
  std::map<const StudyCell*, MeasuredRun> runs_;
  std::set<std::pair<size_t, const StudyCell*>> reached_;
};

}  // namespace

void RegisterStudyCases() {
  const auto cases = std::make_shared<StudyCases>();
  for (size_t lock = 0; lock < kStudiedLocks.size(); ++lock) {
    RegisterHosted(std::string(kStudiedLocks[lock].family) +
                       "/Haas2011/simulated:opteron-32",
                   {1, 8, 32, 80},
                   std::bind_front(&StudyCases::Measure, cases, lock));
  }
  SetSummary(std::bind_front(&StudyCases::Summarize, cases));
}

}  // namespace lwsim::internal
