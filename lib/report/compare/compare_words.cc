#include "report/compare/compare_words.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "config/option_table.h"
#include "report/case_facets.h"
#include "report/text/text_of_log.h"
#include "report/text/text_table.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

bool HasTransactions(const Case& one) {
  return std::all_of(one.runs.begin(), one.runs.end(), [](const Result* run) {
    return run->locks.empty() || run->transactions.value_or(0) > 0;
  });
}

std::string DescribeRun(const Result& run,
                        const std::set<std::string>& chosen) {
  const RunOptions& config = run.config;
  std::vector<std::string> facts = {
      absl::StrCat(config.server,
                   run.source == "simulated" ? ", simulated on " : " on ",
                   config.on, " (", run.cores, " cores)"),
      absl::StrJoin(DescribeWorkload(config), ", "),
      config.steady    ? "steady"
      : config.seconds ? absl::StrFormat("-T %.9g", *config.seconds)
                       : absl::StrCat("-t ", config.transactions.value_or(0))};
  for (const Facet& facet : FacetsOf(run, chosen)) {
    if (facet.setting.empty() || facet.phrase.empty()) continue;
    facts.push_back(facet.phrase);
  }
  for (const auto& [lock, design] : config.locks) {
    facts.push_back(absl::StrCat(lock, "=", design));
  }
  if (run.interrupted) facts.emplace_back("interrupted");
  return absl::StrJoin(facts, ", ");
}

// Where the labels differ the tables have the name, which may be like neither.
std::string Renamings(const Case& side, const Case& other) {
  constexpr size_t kMostRenamings = 6;
  std::map<std::string, std::string> their_labels;
  for (const LockCounts& lock : other.first().locks) {
    their_labels[lock.lock] = lock.label;
  }
  std::vector<std::string> phrases;
  for (const LockCounts& lock : Ranked(side.first(), &LockCounts::blk)) {
    const std::string& theirs = their_labels[lock.lock];
    if (phrases.size() < kMostRenamings && !theirs.empty() &&
        theirs != lock.label && !lock.label.starts_with(lock.lock)) {
      phrases.push_back(absl::StrCat(lock.lock, " is ", lock.label));
    }
  }
  return phrases.empty() ? "" : absl::StrJoin(phrases, ", ") + ".";
}

// Each seed's note has its own figures; the first stands for them.
std::vector<std::string> DistinctNotes(const Case& one) {
  std::vector<std::string> notes;
  std::set<std::string> wordings;
  for (const std::string& note : NotesOf(one)) {
    std::string wording = note;
    std::erase_if(wording, absl::ascii_isdigit);
    if (wordings.insert(wording).second) notes.push_back(note);
  }
  return notes;
}

bool HasFollowers(const Case& one) {
  return SumOf(one.first().locks).followers > 0;
}

// How to read the tables of locks.
std::vector<std::string> LockNotes(const Case& a, const Case& b) {
  if (HasLocks(a) != HasLocks(b)) {
    return {absl::StrCat("Only ", HasLocks(a) ? "A" : "B",
                         " has counts of locks, so none are compared.")};
  }
  if (!HasLocks(a)) return {};
  std::vector<std::string> notes;
  if (const Basis basis = BasisOf(a, b); basis != Basis::kPerTransaction) {
    notes.push_back(absl::StrCat(
        basis == Basis::kCounts
            ? "Neither side has a count of transactions, so these are totals, "
              "which grow with a run's length and speed."
            : absl::StrCat(HasTransactions(a) ? "B" : "A",
                           " has no count of transactions, so these are "
                           "shares of each side's total."),
        " Give --pgbench or --transactions for figures per transaction."));
  }
  if (IsExcerpt(a.first()) || IsExcerpt(b.first())) {
    notes.emplace_back(
        "A dash is a figure that the sums do not list, and need not be 0. A "
        "partial row is not compared: the sums may list only some of its "
        "buffers or partitions, or only part of the total that it is a share "
        "of.");
  }
  if (IsLog(a.first()) != IsLog(b.first())) {
    notes.emplace_back(
        "A log counts every process, and a run only the client backends.");
  }
  if (HasFollowers(a) || HasFollowers(b)) {
    notes.emplace_back(
        "A group's followers sleep without counting in blk or exacq.");
  }
  return notes;
}

bool HasSamples(const Case& one) {
  return std::any_of(one.runs.begin(), one.runs.end(), [](const Result* run) {
    return !run->wait_samples.empty();
  });
}

std::string SampleNote(const Case& a, const Case& b) {
  if (HasSamples(a) && HasSamples(b)) {
    return "A share of the samples also rises when the others fall, so none is "
           "called better or worse. An event that a table does not list, "
           "perhaps for its LIMIT, counts as 0.";
  }
  return absl::StrCat("Only ", HasSamples(a) ? "A" : "B",
                      " has samples of wait events. They are not counts of "
                      "sleeps, so they are compared only with other samples.");
}

}  // namespace

bool HasLocks(const Case& one) {
  return std::any_of(one.runs.begin(), one.runs.end(),
                     [](const Result* run) { return !run->locks.empty(); });
}

Basis BasisOf(const Case& a, const Case& b) {
  if (HasTransactions(a) != HasTransactions(b)) return Basis::kShares;
  return HasTransactions(a) ? Basis::kPerTransaction : Basis::kCounts;
}

std::string DescribeCase(const Case& one, const std::set<std::string>& chosen) {
  std::string text = IsLog(one.first()) ? DescribeLog(one.first())
                                        : DescribeRun(one.first(), chosen);
  if (one.runs.size() > 1)
    absl::StrAppend(&text, "; ", one.runs.size(), " runs");
  return text;
}

std::vector<std::string> ComparisonNotes(const Case& a, const Case& b) {
  std::vector<std::string> paragraphs;
  if (!a.IsSettled() || !b.IsSettled()) {
    paragraphs.push_back(Wrapped("Note: ",
                                 "No verdict is given on runs that had not "
                                 "settled: a change may shrink, "
                                 "grow or reverse in a longer run."));
  }
  for (const std::string& note : LockNotes(a, b)) {
    paragraphs.push_back(Wrapped("Note: ", note));
  }
  if (HasSamples(a) || HasSamples(b)) {
    paragraphs.push_back(Wrapped("Note: ", SampleNote(a, b)));
  }
  std::vector<std::string> of_a = DistinctNotes(a);
  std::vector<std::string> of_b = DistinctNotes(b);
  of_a.push_back(Renamings(a, b));
  of_b.push_back(Renamings(b, a));
  std::set<std::string> only_b(of_b.begin(), of_b.end());
  for (const std::string& one : of_a) {
    if (one.empty()) continue;
    paragraphs.push_back(
        Wrapped(only_b.erase(one) > 0 ? "Note: " : "Note on A: ", one));
  }
  for (const std::string& one : of_b) {
    if (one.empty() || !only_b.contains(one)) continue;
    paragraphs.push_back(Wrapped("Note on B: ", one));
  }
  return paragraphs;
}

}  // namespace lwsim::internal
