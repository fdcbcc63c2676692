#include "logs/log_reader.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostRuns = 20'000;
constexpr size_t kMostSums = 2'500'000;
constexpr size_t kMostLinesInAMail = 20'000;
constexpr size_t kMostDamageListed = 100;

}  // namespace

absl::Status LogReader::Read(LineReader& reader) {
  files_.push_back({reader.name()});
  ++section_;
  reader.set_most_megabytes(kMostLogLineMegabytes);
  Scanner scanner(*this);
  for (std::string_view line; status_.ok() && reader.Next(line);) {
    scanner.Scan(line, reader.line_number());
  }
  LWSIM_RETURN_IF_ERROR(reader.status());
  scanner.Finish();
  const bool may_be_cut = !reader.line_was_ended() && !last_was_sum_ &&
                          last_line_number_ == reader.line_number();
  last_line_number_ = 0;
  sums_.EndList();
  gaps_.Take();
  if (!options_.merge) EndRun();
  if (!status_.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        reader.Where(reader.line_number()), ": ", status_.message()));
  }

  File& file = files_.back();
  std::sort(file.first_damaged.begin(), file.first_damaged.end());
  for (const uint64_t line_number : file.first_damaged) {
    warnings_.push_back(reader.Where(line_number) +
                        ": truncated or damaged, and left out");
  }
  if (file.damaged > file.first_damaged.size()) {
    warnings_.push_back(absl::StrCat(
        Quoted(file.name), ": and ",
        WithCommas(file.damaged - file.first_damaged.size()), " more"));
  }
  if (may_be_cut) {
    warnings_.push_back(reader.Where(reader.line_number()) +
                        ": counted, but with no line end it may be cut short");
  }
  return absl::OkStatus();
}

void LogReader::OnServerMessage(std::string_view message) {
  gaps_.OnServerMessage(message);
  constexpr std::string_view kStarting = "starting PostgreSQL ";
  if (!message.starts_with(kStarting)) return;
  message.remove_prefix(kStarting.size());
  const absl::StatusOr<Release> release = FindRelease(TakeWord(message));
  announced_server_ = release.ok() ? release->name : "";
}

void LogReader::OnText(const BareLine& line) {
  if (pgbench_.summaries().size() < kMostRuns &&
      pgbench_.OnText(line.text, section_)) {
    return;
  }
  if (gaps_.OnText(line) && !options_.merge) ++section_;
}

void LogReader::OnDamage(uint64_t line_number) {
  File& file = files_.back();
  if (file.damaged++ < kMostDamageListed) {
    file.first_damaged.push_back(line_number);
  }
}

void LogReader::OnRecord(const Record& record) {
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
    last_pid_ = record.pid;
  }
  last_was_sum_ = record.IsSum();
  last_line_number_ = record.line_number;
}

void LogReader::OnSum(const Record& record) {
  const Gap gap = gaps_.Take();
  if (run_ && PartsRuns(gap, record)) EndRun();
  sums_.Add(record, gap, PlaceOf(record, gap));
  if (sums_.size() > kMostSums || sums_.groups().size() > kMostRuns) {
    status_ = absl::InvalidArgumentError(
        "more than 2,500,000 sums without a PID, or 20,000 runs of them");
  }
}

void LogReader::OnGapInProcesses(const Record& record) {
  if (last_was_sum_) {
    // Among a server's lines, it is one that has lost its start.
    if (gaps_.empty() && sums_.DropLoneLine(record.line_number - 1)) {
      OnDamage(record.line_number - 1);
    }
    sums_.EndList();
  }
  const Gap gap = gaps_.Take();
  if (run_ &&
      (PartsRuns(gap, record) || record.Format() != run_->tally.format())) {
    EndRun();
  }
  if (run_) return;
  run_.emplace(record, options_);
  run_->place = PlaceOf(record, gap);
  run_->is_under_words = gap.kind >= Gap::Kind::kWords;
  run_->server = std::exchange(announced_server_, "");
}

// Other programs write to a server's log too. So bare words part two runs only
// if the first was under some as well, and not inside one process's lines.
bool LogReader::PartsRuns(const Gap& gap, const Record& record) const {
  if (options_.merge) return false;
  if (gap.has_restart || gap.kind >= Gap::Kind::kProse) return true;
  return gap.kind == Gap::Kind::kWords && run_->is_under_words &&
         (record.pid != last_pid_ || !gap.title.empty());
}

void LogReader::NoteQuotation(const Record& record) {
  const auto line =
      std::tuple(record.pid, record.tranche, record.id, record.counters);
  const auto [earlier, is_new] = quote_depths_.try_emplace(
      absl::Hash<std::remove_const_t<decltype(line)>>()(line),
      record.quote_depth);
  if (earlier->second == record.quote_depth) run_->is_all_quoted = false;
}

LogPlace LogReader::PlaceOf(const Record& record, const Gap& gap) const {
  return {files_.size() - 1, record.line_number, section_,
          options_.merge ? "" : gap.title};
}

void LogReader::EndRun() {
  if (run_ && !run_->is_all_quoted) {
    LogRun& run = runs_.emplace_back(run_->tally.Finish());
    run.place = run_->place;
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

absl::Status LogReader::AddSums(const SumSorter::Group& group) {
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
      warnings_.push_back(absl::StrCat(
          Quoted(files_[group.place.file].name), ", line ", first.line_number,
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

void LogReader::Describe(LogRun& run) const {
  const File& file = files_[run.place.file];
  if (run.place.title.empty()) {
    run.place.title = file.name;
    if (runs_.size() > files_.size()) {
      absl::StrAppend(&run.place.title, ", line ", run.place.line_number);
    }
  }
  for (const File& one : files_) {
    if (one.damaged == 0 || (&one != &file && !options_.merge)) continue;
    run.notes.push_back(absl::StrCat(
        "Left out of ", Quoted(one.name), " as truncated or damaged: line ",
        one.first_damaged[0],
        one.damaged == 1
            ? ""
            : absl::StrCat(" and ", WithCommas(one.damaged - 1), " more"),
        "."));
  }
}

absl::StatusOr<std::vector<LogRun>> LogReader::Finish() {
  EndRun();
  LWSIM_RETURN_IF_ERROR(status_);
  for (const SumSorter::Group& group : sums_.groups()) {
    LWSIM_RETURN_IF_ERROR(AddSums(group));
  }
  if (runs_.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "no LWLOCK_STATS lines in ",
        absl::StrJoin(files_, ", ",
                      [](std::string* text, const File& file) {
                        *text += Quoted(file.name);
                      }),
        "; a server prints them only if built with -DLWLOCK_STATS, as each "
        "process exits"));
  }
  std::stable_sort(runs_.begin(), runs_.end(), [](auto& a, auto& b) {
    return std::tie(a.place.file, a.place.line_number) <
           std::tie(b.place.file, b.place.line_number);
  });
  for (LogRun& run : runs_) Describe(run);
  return std::move(runs_);
}

}  // namespace lwsim::internal
