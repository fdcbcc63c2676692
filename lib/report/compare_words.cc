#include "report/compare_words.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "platform/text.h"
#include "report/text_of_log.h"
#include "report/text_table.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

bool HasTransactions(const Case& one) {
  return std::all_of(one.runs.begin(), one.runs.end(), [](const Result* run) {
    return run->transactions.value_or(0) > 0;
  });
}

std::string DescribeRun(const Result& run,
                        const std::set<std::string>& chosen) {
  const RunOptions& config = run.config;
  std::vector<std::string> facts = {
      absl::StrCat(config.server,
                   run.source == "simulated" ? ", simulated on " : " on ",
                   config.on, " (", run.cores, " cores)"),
      absl::StrJoin(config.scripts, " + "),
      config.unlogged_tables ? "unlogged" : "permanent",
      absl::StrCat("scale ", config.scale),
      absl::StrCat(config.clients,
                   config.clients == 1 ? " client" : " clients"),
      config.seconds ? absl::StrFormat("-T %.9g", *config.seconds)
                     : absl::StrCat("-t ", config.transactions.value_or(0))};
  if (config.protocol != "simple") facts.push_back("-M " + config.protocol);
  if (config.rate) facts.push_back(absl::StrFormat("-R %.9g", *config.rate));
  for (const auto& [name, value] : config.settings) {
    if (chosen.contains(name)) facts.push_back(absl::StrCat(name, "=", value));
  }
  for (const auto& [lock, design] : config.locks) {
    facts.push_back(absl::StrCat(lock, "=", design));
  }
  if (run.interrupted) facts.emplace_back("interrupted");
  return absl::StrJoin(facts, ", ");
}

// Where the labels differ the tables have the name, which may be like neither.
std::string Renamings(const Case& side, const Case& other) {
  std::vector<std::string> phrases;
  for (const LockCounts& lock : Ranked(side.first(), &LockCounts::blk)) {
    const std::string theirs = other.first().Lock(lock.lock).label;
    if (phrases.size() < 6 && !theirs.empty() && theirs != lock.label &&
        !lock.label.starts_with(lock.lock)) {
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

}  // namespace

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

std::string ComparisonNotes(const Case& a, const Case& b, Basis basis) {
  std::string text;
  const auto note = [&text](const std::string& sentence) {
    text += Wrapped("Note: ", sentence);
  };
  if (basis != Basis::kPerTransaction) {
    note(absl::StrCat(
        basis == Basis::kCounts
            ? "Neither side has a count of transactions, so these are totals, "
              "which grow with a run's length and speed."
            : absl::StrCat(HasTransactions(a) ? "B" : "A",
                           " has no count of transactions, so these are "
                           "shares of each side's total."),
        " Give --pgbench or --transactions for figures per transaction."));
  }
  if (IsExcerpt(a.first()) || IsExcerpt(b.first())) {
    note(
        "A dash is a figure that the sums do not list, and need not be 0. "
        "They may also list only some of a class's buffers or partitions.");
  }
  if (IsLog(a.first()) != IsLog(b.first())) {
    note("A log counts every process, and a run only the client backends.");
  }
  if (HasFollowers(a) || HasFollowers(b)) {
    note("A group's followers sleep without counting in blk or exacq.");
  }
  std::vector<std::string> of_a = DistinctNotes(a);
  std::vector<std::string> of_b = DistinctNotes(b);
  of_a.push_back(Renamings(a, b));
  of_b.push_back(Renamings(b, a));
  for (const std::string& one : of_a) {
    if (one.empty()) continue;
    text += Wrapped(std::erase(of_b, one) > 0 ? "Note: " : "Note on A: ", one);
  }
  for (const std::string& one : of_b) {
    if (!one.empty()) text += Wrapped("Note on B: ", one);
  }
  return text;
}

}  // namespace lwsim::internal
