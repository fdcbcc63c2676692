#include "logs/server_runs.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostSums = 2'500'000;
constexpr size_t kMostLinesInAMail = 20'000;

}  // namespace

void ServerRuns::EndFile() {
  last_line_number_ = 0;
  sums_.EndList();
  gaps_ = {};
  if (!options_.merge) EndRun();
}

void ServerRuns::OnServerMessage(std::string_view message) {
  gaps_.OnServerMessage(message);
  constexpr std::string_view kStarting = "starting PostgreSQL ";
  if (!message.starts_with(kStarting)) return;
  message.remove_prefix(kStarting.size());
  const absl::StatusOr<Release> release = FindRelease(TakeWord(message));
  announced_server_ = release.ok() ? release->name : "";
}

void ServerRuns::OnRecord(const Record& record) {
  if (record.IsSum()) {
    OnSum(record);
  } else {
    if (!run_ || last_was_sum_ || !gaps_.empty() ||
        record.Format() != run_->tally.format()) {
      OnGapInProcesses(record);
    }
    if (++process_lines_ <= kMostLinesInAMail) {
      NoteQuotation(record);
    } else {
      run_->is_all_quoted = false;
    }
    run_->tally.Add(record);
    if (!run_->tally.status().ok()) status_ = run_->tally.status();
    if (run_->has_shut_down && record.pid != last_pid_)
      ++run_->processes_since_shutdown;
    last_pid_ = record.pid;
  }
  last_was_sum_ = record.IsSum();
  last_line_number_ = record.line_number;
}

void ServerRuns::OnSum(const Record& record) {
  const Gap gap = gaps_.Take();
  if (run_ && PartsRuns(gap, record)) EndRun();
  sums_.Add(record, gap, PlaceOf(record, gap));
  if (sums_.size() > kMostSums || sums_.groups().size() > kMostRuns) {
    status_ = absl::InvalidArgumentError(
        "more than 2,500,000 sums without a PID, or 20,000 runs of them");
  }
}

void ServerRuns::OnGapInProcesses(const Record& record) {
  if (last_was_sum_) {
    // Among a server's lines, it is one that has lost its start.
    if (gaps_.empty() && sums_.DropLoneLine(record.line_number - 1)) {
      on_damage_(record.line_number - 1);
    }
    sums_.EndList();
  }
  const Gap gap = gaps_.Take();
  if (run_ &&
      (PartsRuns(gap, record) || record.Format() != run_->tally.format())) {
    EndRun();
  }
  if (run_) return NoteDoubt(gap, record);
  run_.emplace(record, options_);
  run_->place = PlaceOf(record, gap);
  run_->is_under_words = gap.kind >= Gap::Kind::kWords;
  run_->server = std::exchange(announced_server_, "");
}

// Other programs write to a server's log too. So bare words part two runs only
// if the first was under some as well, and not inside one process's lines.
bool ServerRuns::PartsRuns(const Gap& gap, const Record& record) const {
  if (options_.merge) return false;
  if (gap.has_restart || gap.kind >= Gap::Kind::kProse) return true;
  // From 9.6 the postmaster says that it has shut down after all else.
  if (gap.has_shutdown && (gap.kind == Gap::Kind::kWords ||
                           run_->tally.format() == LineFormat::kAddresses)) {
    return true;
  }
  return gap.kind == Gap::Kind::kWords && run_->is_under_words &&
         (record.pid != last_pid_ || !gap.title.empty());
}

void ServerRuns::NoteDoubt(const Gap& gap, const Record& record) {
  if (options_.merge) return;
  run_->has_shut_down |= gap.has_shutdown;
  if (gap.kind == Gap::Kind::kWords && !gap.title.empty() &&
      record.pid != last_pid_ && run_->doubt.empty()) {
    run_->doubt = absl::StrCat(
        "The lines before and after ", Quoted(gap.title),
        " were summed. If it heads another run, begin it with \"# \".");
  }
}

void ServerRuns::NoteQuotation(const Record& record) {
  const auto line =
      std::tuple(record.pid, record.tranche, record.id, record.counters);
  const auto [earlier, is_new] = quote_depths_.try_emplace(
      absl::Hash<std::remove_const_t<decltype(line)>>()(line),
      record.quote_depth);
  if (earlier->second == record.quote_depth) run_->is_all_quoted = false;
}

LogPlace ServerRuns::PlaceOf(const Record& record, const Gap& gap) const {
  return {place_.file, record.line_number, place_.section,
          options_.merge ? "" : gap.title, place_.file_name};
}

void ServerRuns::EndRun() {
  if (run_ && !run_->is_all_quoted) {
    LogRun& run = runs_.emplace_back(run_->tally.Finish());
    run.place = run_->place;
    if (!run_->doubt.empty()) run.notes.push_back(run_->doubt);
    // Before 9.6, the one that says so and the postmaster exit after it.
    const uint64_t late =
        run_->tally.format() == LineFormat::kDequeueSelf ? 0 : 2;
    if (run_->processes_since_shutdown > late) {
      run.notes.emplace_back(
          "Processes that exited after \"database system is shut down\" were "
          "summed with those before. If they are another run's, put a heading "
          "such as \"# run 2\" above them.");
    }
    if (run_->tally.format() == LineFormat::kAddresses &&
        !run_->server.empty()) {
      run.server = run_->server;
    }
    if (runs_.size() > kMostRuns) {
      status_ = absl::InvalidArgumentError(
          "more than 20,000 runs; --merge sums them as one");
    }
  }
  run_.reset();
}

absl::Status ServerRuns::AddSums(const SumSorter::Group& group,
                                 std::vector<std::string>& warnings) {
  const Record& first = group.sums.begin()->second;
  if (first.kind == KeyKind::kGrandTotal) {
    // Alone, it can only be the total of the processes' lines above it.
    const auto above =
        std::find_if(runs_.rbegin(), runs_.rend(), [&](auto& run) {
          return run.place.section == group.place.section &&
                 run.place.line_number < first.line_number;
        });
    if (above != runs_.rend() && !above->grand_total) {
      above->grand_total = first.counters;
    } else {
      warnings.push_back(absl::StrCat(Quoted(group.place.file_name), ", line ",
                                      first.line_number,
                                      ": a grand total of no locks, left out"));
    }
    return absl::OkStatus();
  }
  Tally tally(first.Format(), options_);
  std::optional<Counters> grand_total;
  for (const auto& [key, record] : group.sums) {
    if (record.kind == KeyKind::kGrandTotal) {
      grand_total = record.counters;
    } else {
      tally.Add(record);
    }
  }
  LWSIM_RETURN_IF_ERROR(tally.status());
  LogRun& run = runs_.emplace_back(tally.Finish());
  run.place = group.place;
  run.grand_total = grand_total;
  if (group.joins_unrelated_lists) {
    run.notes.emplace_back(
        "Lists with no lock in common and no heading between them were taken "
        "for one run.");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<LogRun>> ServerRuns::Finish(
    std::vector<std::string>& warnings) {
  EndRun();
  LWSIM_RETURN_IF_ERROR(status_);
  for (const SumSorter::Group& group : sums_.groups()) {
    LWSIM_RETURN_IF_ERROR(AddSums(group, warnings));
  }
  return std::move(runs_);
}

}  // namespace lwsim::internal
