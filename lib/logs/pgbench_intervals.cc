#include "logs/pgbench_intervals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "logs/syntax.h"

namespace lwsim::internal {

bool IntervalLog::Parse(std::string_view text, Line& line) {
  constexpr size_t kSkipped = 10;
  constexpr size_t kFirstFailures = 13;
  std::array<double, 18> fields{};
  line = {};
  for (std::string_view word; !(word = TakeWord(text)).empty();
       ++line.columns) {
    // The sums of squares can pass 64 bits.
    if (line.columns == fields.size() ||
        !std::all_of(word.begin(), word.end(), IsDigit) || word.size() > 40 ||
        !absl::SimpleAtod(std::string(word), &fields[line.columns])) {
      return false;
    }
    if (line.columns == kSkipped || line.columns >= kFirstFailures) {
      line.unfinished += fields[line.columns];
    }
  }
  if (line.columns < 6 || fields[0] < 1e8 || fields[0] > 0x1p33) return false;
  line.began = static_cast<int64_t>(fields[0]);
  line.transactions = fields[1];
  line.latency_sum_us = fields[2];
  line.most_us = fields[5];
  return true;
}

// A thread writes a line for every interval, even an empty one.
bool IntervalLog::Add(const Line& line) {
  const int64_t missed = std::exchange(damaged_since_last_, 0);
  if (!transactions_.empty()) {
    const int64_t gap = line.began - last();
    if (gap == 0 && (step_ == 0 || repeats_times_)) {
      repeats_times_ = true;  // Several threads' files, sorted.
    } else if (gap <= 0 || (step_ > 0 && gap > step_ * (1 + missed))) {
      return false;
    } else {
      step_ = step_ == 0 ? gap : std::min(step_, gap);
    }
  }
  transactions_[line.began] += line.transactions;
  Total(line);
  return true;
}

void IntervalLog::Total(const Line& line) {
  total_.transactions += line.transactions;
  total_.latency_sum_us += line.latency_sum_us;
  total_.unfinished += line.unfinished;
  total_.most_us = std::max(total_.most_us, line.most_us);
}

// One run can begin in the interval in which another ends.
bool IntervalLog::RanBeside(const IntervalLog& other) const {
  const int64_t shared =
      std::min(last(), other.last()) - std::max(begin(), other.begin());
  const int64_t shorter =
      std::min(last() - begin(), other.last() - other.begin());
  return (step_ == other.step_ || shorter == 0) &&
         (2 * shared >= shorter || std::abs(begin() - other.begin()) <= 1);
}

void IntervalLog::Join(const IntervalLog& other) {
  for (const auto& [began, count] : other.transactions_)
    transactions_[began] += count;
  step_ = std::max(step_, other.step_);
  repeats_times_ |= other.repeats_times_;
  Total(other.total_);
}

void IntervalLog::Describe(PgbenchFigures& run) const {
  const auto step = static_cast<double>(std::max<int64_t>(step_, 1));
  std::vector<Stretch> stretches;
  for (const auto& [began, count] : transactions_) {
    // Threads can start a second apart.
    const double from =
        step * std::round(static_cast<double>(began - begin()) / step - 0.01);
    stretches.push_back({from, from + step, count});
  }
  run.seconds = stretches.back().to;
  run.transactions = NearestCount(total_.transactions);
  run.tps = total_.transactions / stretches.back().to;
  Timeline& timeline = run.timeline.emplace(TimelineOf(stretches, step));
  timeline.tps.clear();  // Its counts are exact.
  timeline.latency.mean_ns = NearestCount(1000 * total_.latency_sum_us /
                                          std::max(total_.transactions, 1.0));
  timeline.latency.max_ns = NearestCount(1000 * total_.most_us);

  run.notes.emplace_back(
      step_ == 0 ? "One interval does not show its length; 1 s is assumed."
                 : "A log of intervals has no percentiles. Its first interval "
                   "is partial, and "
                   "pgbench may leave out the last, so its transactions and "
                   "tps can be too low.");
  if (repeats_times_) {
    run.notes.emplace_back(
        "Lines for the same interval were summed, as threads of one run.");
  }
  if (total_.unfinished > 0) {
    run.notes.push_back(
        absl::StrCat("Transactions that failed or were skipped are left out: ",
                     WithCommas(NearestCount(total_.unfinished)), "."));
  }
}

}  // namespace lwsim::internal
