#include "logs/transactions.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

using Source = PgbenchFigures::Source;

struct Party {
  std::vector<const PgbenchFigures*> figures;
  std::vector<LogRun*> runs;
};

std::vector<LogRun*> RunsWith(bool counters, std::vector<LogRun>& runs) {
  std::vector<LogRun*> some;
  for (LogRun& run : runs) {
    if (counters ? !run.locks.empty() : !run.waits.empty())
      some.push_back(&run);
  }
  return some;
}

absl::StatusOr<std::vector<LogRun*>> RunsOfServers(std::vector<LogRun>& runs) {
  for (const bool counters : {true, false}) {
    std::vector<LogRun*> some = RunsWith(counters, runs);
    if (!some.empty()) return some;
  }
  return absl::InvalidArgumentError(
      "--pgbench and --transactions apply to a server's log, not to results or "
      "to pgbench's own files");
}

// A server's log covers every pgbench that ran against it. Someone's sums might
// be of any one.
bool Pair(const Party& party) {
  if (party.runs.size() == party.figures.size()) {
    for (size_t i = 0; i < party.runs.size(); ++i) {
      party.runs[i]->pgbench = *party.figures[i];
      party.runs[i]->transactions_note.clear();
    }
    return true;
  }
  if (party.runs.size() != 1 || party.figures.empty() ||
      party.runs[0]->processes == 0) {
    return false;
  }
  uint64_t sum = 0;
  for (const PgbenchFigures* one : party.figures)
    sum += one->transactions.value_or(0);
  party.runs[0]->pgbench.emplace().transactions = sum;
  party.runs[0]->transactions_note =
      absl::StrCat("The transactions are the sum of ", party.figures.size(),
                   " runs of pgbench.");
  return true;
}

std::string SectionOf(const LogPlace& place) {
  return absl::StrCat(place.section);
}

// An archive is a folder too.
std::string FolderOf(const LogPlace& place) {
  return place.file_name.substr(0, place.file_name.find_last_of("/:") + 1);
}

std::string StemOf(const LogPlace& place) {
  return place.file_name.substr(
      0, place.file_name.find('.', FolderOf(place).size()));
}

// By the narrowest thing that runs share with figures.
std::map<std::string, Party> Parties(const Party& all) {
  for (const auto key_of : {SectionOf, StemOf, FolderOf}) {
    std::map<std::string, Party> parties;
    for (const PgbenchFigures* one : all.figures) {
      parties[key_of(one->place)].figures.push_back(one);
    }
    size_t sharing = 0;
    for (LogRun* run : all.runs) {
      Party& party = parties[key_of(run->place)];
      party.runs.push_back(run);
      if (!party.figures.empty()) ++sharing;
    }
    // Files given in order may share a folder by chance, but hardly members.
    const bool are_members =
        all.runs[0]->place.file_name.find(':') != std::string::npos;
    if (sharing == all.runs.size() ||
        (sharing > 0 && (key_of == SectionOf || are_members))) {
      return parties;
    }
  }
  return {{"", all}};
}

void Match(const Party& all, std::set<const PgbenchFigures*>& used) {
  if (all.runs.empty() || all.figures.empty()) return;
  for (const auto& [key, party] : Parties(all)) {
    const bool is_paired = Pair(party);
    if (is_paired) used.insert(party.figures.begin(), party.figures.end());
    for (LogRun* run : party.runs) {
      if (!is_paired && !run->locks.empty()) {
        run->transactions_note =
            "No output of pgbench is clearly this run's; give --transactions.";
      } else if (run->pgbench && party.runs.size() > 1 &&
                 run->pgbench->place.file != run->place.file) {
        run->transactions_note =
            absl::StrCat("By their order, pgbench's figures are those in ",
                         Quoted(run->pgbench->place.file_name), ".");
      }
    }
  }
}

}  // namespace

absl::Status SetTransactions(const std::vector<uint64_t>& counts,
                             std::vector<LogRun>& runs) {
  LWSIM_ASSIGN_OR_RETURN(const std::vector<LogRun*> some, RunsOfServers(runs));
  if (counts.size() != 1 && counts.size() != some.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--transactions is given ", counts.size(), " times, but there ",
        some.size() == 1 ? "is 1 run"
                         : absl::StrCat("are ", some.size(), " runs")));
  }
  for (size_t i = 0; i < some.size(); ++i) {
    LogRun& run = *some[i];
    const uint64_t count = counts[i % counts.size()];
    if (!run.pgbench || run.pgbench->transactions != count) {
      run.pgbench.emplace().transactions = count;
    }
    run.transactions_note =
        counts.size() == some.size()
            ? ""
            : "One --transactions stands for every run; repeat it to give each "
              "its own.";
  }
  return absl::OkStatus();
}

absl::Status SetPgbenchRuns(const std::vector<PgbenchFigures>& figures,
                            std::vector<LogRun>& runs) {
  LWSIM_ASSIGN_OR_RETURN(const std::vector<LogRun*> some, RunsOfServers(runs));
  // One run may be there as a summary, as progress lines and as a log.
  Party party = {{}, some};
  for (const Source source :
       {Source::kSummary, Source::kLog, Source::kProgress}) {
    for (const PgbenchFigures& one : figures) {
      if (one.source == source && one.transactions)
        party.figures.push_back(&one);
    }
    if (!party.figures.empty()) break;
  }
  if (Pair(party)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "--pgbench gives ", party.figures.size(), " of pgbench's summaries for ",
      some.size(), " runs; give one for each, in order"));
}

void AddPgbenchRuns(const std::vector<PgbenchFigures>& figures,
                    std::vector<LogRun>& runs) {
  // Progress lines and logs may be of part of a run, or of one with a summary.
  std::vector<const PgbenchFigures*> summaries;
  for (const PgbenchFigures& one : figures) {
    if (one.source == Source::kSummary && one.transactions)
      summaries.push_back(&one);
  }
  std::set<const PgbenchFigures*> used;
  for (const bool counters : {true, false}) {
    Match({summaries, RunsWith(counters, runs)}, used);
  }
  std::set<uint64_t> sections;
  std::set<size_t> files;
  for (const LogRun* run : RunsWith(/*counters=*/true, runs)) {
    sections.insert(run->place.section);
    files.insert(run->place.file);
  }
  for (const PgbenchFigures& one : figures) {
    // Beside counters, a bare rate could be from any run.
    if (used.contains(&one) || sections.contains(one.place.section) ||
        (!one.transactions && files.contains(one.place.file))) {
      continue;
    }
    LogRun& run = runs.emplace_back();
    run.place = one.place;
    run.pgbench = one;
  }
}

}  // namespace lwsim::internal
