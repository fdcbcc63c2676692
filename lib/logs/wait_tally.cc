#include "logs/wait_tally.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "stats/lock_names.h"

namespace lwsim::internal {

void WaitTally::BeginTable(std::string strangers) {
  ++tables_;
  strangers_ = std::move(strangers);
}

absl::Status WaitTally::Add(const WaitRow& row) {
  constexpr size_t kMostEvents = 10'000;
  if (row.samples == 0) return absl::OkStatus();
  const std::string given = row.type.value_or("");
  WaitSamples wait = {std::string(WaitTypeNamed(given).value_or(given)),
                      row.event, row.event};
  const std::optional<std::string_view> lock = NameForLabel(row.event);
  // From 17 the I/O event is spelt so, and the lock is not.
  if (!row.type && lock && row.event != "WalWrite") {
    wait.type = "LWLock";
    Note(
        "The table has no wait_event_type, so every event with a lock's name "
        "was "
        "taken for that lock. WALWrite is also an I/O event, and SyncRep and "
        "BufferIO are also IPC events.");
  }
  if (wait.type == "LWLock" && lock) wait.event = *lock;
  is_unmistakable_ |= wait.type == "LWLock" || wait.event == "ClientRead" ||
                      wait.event == "transactionid" ||
                      (wait.type == "Activity" && wait.event.ends_with("Main"));

  Sum& sum =
      sums_.try_emplace({wait.type, wait.event}, Sum{wait}).first->second;
  sum.wait.samples += row.samples;
  if (std::exchange(sum.last_table, tables_) == tables_ &&
      !strangers_.empty()) {
    Note("An event's rows were summed, whatever they have in " + strangers_ +
         ".");
  }
  if (__builtin_add_overflow(total_, row.samples, &total_)) {
    return absl::InvalidArgumentError("the sum does not fit in 64 bits");
  }
  if (sums_.size() <= kMostEvents) return absl::OkStatus();
  return absl::InvalidArgumentError("more than 10,000 names of wait events");
}

void WaitTally::Note(const std::string& note) {
  constexpr size_t kMostNotes = 20;
  if (note.empty() || notes_.size() == kMostNotes ||
      std::find(notes_.begin(), notes_.end(), note) != notes_.end()) {
    return;
  }
  notes_.push_back(note);
}

bool WaitTally::HasWaits() const {
  return sums_.size() > sums_.count({"", ""});
}

LogRun WaitTally::Finish() const {
  LogRun run;
  run.place = place_;
  for (const auto& [key, sum] : sums_) run.waits.push_back(sum.wait);
  std::stable_sort(run.waits.begin(), run.waits.end(),
                   [](auto& a, auto& b) { return a.samples > b.samples; });
  run.notes = {
      "These are samples of what sessions were waiting for, and not counts of "
      "sleeps. Shares are of all the samples."};
  if (tables_ > 1) {
    run.notes.push_back(absl::StrCat(
        WithCommas(tables_),
        " tables were summed, as readings of one run. A heading between two "
        "keeps them apart."));
  }
  run.notes.insert(run.notes.end(), notes_.begin(), notes_.end());
  return run;
}

}  // namespace lwsim::internal
