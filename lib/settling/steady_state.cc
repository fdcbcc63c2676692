#include "settling/steady_state.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "absl/strings/str_format.h"
#include "base/text.h"
#include "lwsim/internal/random.h"

namespace lwsim::internal {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kWantedMargin = 0.02;
// Two stages agree if their rates, and their work for a transaction, are within
// this and their noise.
constexpr double kAgreement = 0.03;
constexpr double kMostFirstTouches = 0.15;  // For a transaction.
// Some effects of writing give no early sign: pg_subtrans first misses after
// 65,536 XIDs, and a disk first syncs when a segment of WAL is full.
constexpr uint64_t kLeastWrites = 100'000;
constexpr uint64_t kLeastWal = 128 << 20;
// Limits on the host's work. A TPC-B transaction has about 60 steps.
constexpr uint64_t kStepsToSettle = 36'000'000;
constexpr uint64_t kStepsToMeasure = 15'000'000;
constexpr uint64_t kStepsForCycles = 100'000'000;
// Half of what a simulation may last, and an hour on real threads.
constexpr Seconds kLongestPaced(8 * 3600);
constexpr Seconds kLongestUnpaced(3600);

// Noise beyond this is taken for the stalls of a disk.
constexpr double kStalls = 0.25;

constexpr size_t kWindowsInStage = 4;
constexpr size_t kLeastWindows = 16;

double Per(uint64_t part, uint64_t whole) {
  return static_cast<double>(part) /
         static_cast<double>(std::max<uint64_t>(whole, 1));
}

double MeanOf(std::span<const double> rates) {
  return std::accumulate(rates.begin(), rates.end(), 0.0) /
         static_cast<double>(std::max<size_t>(rates.size(), 1));
}

// One window's deviation, as a share of the mean. It is taken from neighbours'
// differences, so that a slow drift is not counted as noise.
double NoiseOf(std::span<const double> rates) {
  const double mean = MeanOf(rates);
  if (rates.size() < 2 || mean == 0) return 1;
  double squares = 0;
  for (size_t i = 1; i < rates.size(); ++i)
    squares += (rates[i] - rates[i - 1]) * (rates[i] - rates[i - 1]);
  return std::sqrt(squares / 2 / static_cast<double>(rates.size() - 1)) / mean;
}

double MarginOf(std::span<const double> rates) {
  return 2 * NoiseOf(rates) / std::sqrt(static_cast<double>(rates.size()));
}

// Windows with no gaps between them say most in a few long batches, within
// which a disk's stalls even out.
std::vector<double> InBatches(std::span<const double> rates) {
  constexpr size_t kBatches = 8;
  const size_t size = std::max<size_t>(rates.size() / kBatches, 1);
  std::vector<double> batches;
  for (size_t at = 0; at + size <= rates.size(); at += size)
    batches.push_back(MeanOf(rates.subspan(at, size)));
  return batches;
}

struct Stage {
  double rate = 0;
  double noise = 0;
  double steps = 0;  // For a transaction, as is the next.
  double first_touches = 0;
  Seconds length{};
};

class Steering {
 public:
  Steering(SteeredRun& run, const SteadyOptions& options,
           std::vector<std::string>& notes)
      : run_(run),
        options_(options),
        notes_(notes),
        // So many fill the queues, and the caches.
        batch_(static_cast<uint64_t>(std::max(8 * options.clients, 256))),
        start_(run.Read()) {}

  Settling Steer() {
    RunTransactions(Phase::kWarmUp, batch_);
    const RunReading before = run_.Read();
    RunTransactions(Phase::kWarmUp, batch_);
    pace_ = RateSince(before);
    Settle();
    Measure();
    return settling_;
  }

 private:
  uint64_t WorkAt(const RunReading& reading) const {
    return reading.steps + 4 * reading.transactions + reading.turns / 6 +
           (reading.wal_position - start_.wal_position) / 2048;
  }

  bool IsOver(uint64_t most_steps) {
    const RunReading now = run_.Read();
    return is_stopped_ || WorkAt(now) >= most_steps ||
           now.now - start_.now >
               (options_.is_paced ? kLongestPaced : kLongestUnpaced);
  }

  double RateSince(const RunReading& then) {
    const RunReading now = run_.Read();
    return static_cast<double>(now.transactions - then.transactions) /
           std::max(Seconds(now.now - then.now).count(), 1e-9);
  }
  Seconds TimeFor(uint64_t transactions) const {
    return Seconds(static_cast<double>(transactions) / std::max(pace_, 1e-3));
  }

  void Rest(Seconds time) {
    is_stopped_ = is_stopped_ ||
                  !run_.Rest(std::chrono::ceil<std::chrono::nanoseconds>(time));
  }
  void RunFor(Phase phase, Seconds time) {
    run_.Enter(phase, pace_);
    Rest(time);
  }
  void RunTransactions(Phase phase, uint64_t count) {
    run_.Enter(phase, pace_);
    const RunReading from = run_.Read();
    for (Seconds nap(100e-6);
         run_.Read().transactions < from.transactions + count &&
         !IsOver(UINT64_MAX);) {
      Rest(nap);
      nap = std::clamp<Seconds>((run_.Read().now - from.now) / 16, nap,
                                Seconds(10));
    }
  }

  // Fast-forwards through `gap`, and then returns the rate of one window.
  double Sample(Seconds gap, Seconds window, Phase phase) {
    const Seconds warm_up = TimeFor(batch_);
    bool has_stalled = false;
    if (gap > Seconds::zero()) {
      // Those who began in the last window must end among others who run in
      // full.
      RunFor(Phase::kWarmUp, std::min(gap, warm_up / 4));
      // Uneven, or it could fall into step with the WAL writer.
      const Seconds skip = gap * (0.5 + random_.Fraction()) - 1.25 * warm_up;
      if (skip > Seconds::zero() && options_.is_paced) {
        const RunReading before = run_.Read();
        RunFor(Phase::kFastForward, skip);
        has_stalled = RateSince(before) < (1 - kStalls) * pace_;
      } else if (skip > Seconds::zero()) {
        RunTransactions(Phase::kFastForward,
                        static_cast<uint64_t>(skip.count() * pace_));
      }
      RunFor(Phase::kWarmUp, warm_up);
    }
    const RunReading from = run_.Read();
    RunFor(phase, window);
    const double rate = RateSince(from);
    // A disk holds the fast-forward up by itself, and must not do so twice.
    if (!has_stalled || rate > pace_)
      pace_ = std::max((pace_ + 3 * rate) / 4, 0.7 * pace_);
    return rate;
  }

  Stage RunStage(uint64_t transactions) {
    const RunReading from = run_.Read();
    RunReading to = from;
    std::vector<double> rates;
    while (rates.size() < 2 ||
           (!IsOver(kStepsToSettle) &&
            (rates.size() < kWindowsInStage ||
             to.transactions - from.transactions < transactions * 3 / 4))) {
      const Seconds window = TimeFor(batch_);
      const Seconds gap = TimeFor(transactions / kWindowsInStage) - window;
      rates.push_back(Sample(gap, window, Phase::kWarmUp));
      to = run_.Read();
    }
    const uint64_t done = to.transactions - from.transactions;
    Stage stage = {
        MeanOf(rates), NoiseOf(rates), Per(to.steps - from.steps, done),
        Per(to.first_touches - from.first_touches, done),
        options_.is_paced ? Seconds(to.now - from.now) : TimeFor(done)};
    // So few windows can all miss a disk's stalls, or all meet them. But those
    // hold up what is fast-forwarded too.
    if (const double whole = RateSince(from);
        options_.is_paced && std::abs(whole - stage.rate) > kStalls * whole) {
      stage.rate = whole;
      stage.noise = std::max(stage.noise, kStalls);
    }
    return stage;
  }

  bool HasPast(const RunReading& now) const {
    const uint64_t wal = now.wal_position - start_.wal_position;
    return wal == 0 || wal >= kLeastWal ||
           std::max(now.xids, now.transactions) >= kLeastWrites;
  }

  void Settle() {
    // While it waits for the first touches to die away.
    constexpr uint64_t kLongestStage = 1 << 16;
    constexpr double kSteep = 0.1;
    int falls = 0;
    uint64_t length = (options_.is_brief ? 4 : 8) * batch_;
    for (last_ = RunStage(length); !IsOver(kStepsToSettle);) {
      if (length < kLongestStage || last_.first_touches <= kMostFirstTouches)
        length *= 2;
      const Stage earlier = std::exchange(last_, RunStage(length));
      const RunReading now = run_.Read();
      const double more_work = last_.steps / std::max(earlier.steps, 1.0) - 1;
      settling_.trend = earlier.rate > 0 ? last_.rate / earlier.rate : 1;
      // Checkpoints make the rate rise and fall for ever, but not the work.
      settling_.is_settled =
          std::abs(more_work) <= 2 * kAgreement &&
          (now.checkpoints > 0 ||
           std::abs(settling_.trend - 1) <=
               kAgreement + std::min(last_.noise + earlier.noise, kStalls));
      if (options_.is_brief) return;
      if (settling_.is_settled && HasPast(now) &&
          last_.first_touches <= kMostFirstTouches) {
        return;
      }
      falls =
          more_work > kSteep && settling_.trend < 1 - kSteep ? falls + 1 : 0;
      if (falls == (options_.has_others_beside ? 2 : 5)) return;
    }
    if (last_.first_touches > kMostFirstTouches) {
      notes_.push_back(absl::StrFormat(
          "After %s transactions, each still met %.1f pages that had never "
          "been "
          "changed or read. A far longer run would have more HOT updates.",
          WithCommas(run_.Read().transactions), last_.first_touches));
    }
  }

  // Whole ones, since `from`.
  uint64_t CyclesSince(const RunReading& from) {
    const RunReading now = run_.Read();
    const uint64_t begun = now.checkpoints - from.checkpoints;
    const bool is_short = now.wal_since_checkpoint < from.wal_since_checkpoint;
    return begun - (begun > 0 && is_short ? 1 : 0);
  }

  void Measure() {
    // With this noise, kLeastWindows give the wanted margin.
    constexpr double kWantedNoise = 0.04;
    const RunReading from = run_.Read();
    const bool has_cycles =
        from.checkpoints > 0 && settling_.is_settled && !options_.is_brief;
    const Seconds span = settling_.is_settled ? last_.length : last_.length / 4;
    const Seconds period =
        std::max(span / (has_cycles || options_.is_brief ? kWindowsInStage
                                                         : kLeastWindows),
                 TimeFor(batch_));
    const double longer =
        options_.is_brief ? 1 : std::pow(last_.noise / kWantedNoise, 2);
    Seconds window = TimeFor(batch_) * std::max(longer, 1.0);
    const bool is_continuous = window + 2 * TimeFor(batch_) >= period;
    if (is_continuous) window = period;
    const Seconds gap = period - window;

    const size_t most_windows = (options_.is_paced ? 16 : 4) * kLeastWindows;
    std::vector<double> rates;
    const auto margin = [&] {
      return MarginOf(is_continuous ? InBatches(rates) : rates);
    };
    bool is_done = false;
    while (rates.empty() ||
           (!is_done &&
            !IsOver(WorkAt(from) +
                    (has_cycles ? kStepsForCycles : kStepsToMeasure)))) {
      rates.push_back(Sample(gap, window, Phase::kMeasure));
      const uint64_t cycles = CyclesSince(from);
      const bool ends_cycle =
          std::exchange(settling_.checkpoint_cycles, cycles) < cycles;
      is_done = rates.size() >= kLeastWindows && (ends_cycle || !has_cycles) &&
                (margin() <= kWantedMargin || !settling_.is_settled ||
                 (has_cycles && is_continuous) || rates.size() >= most_windows);
      if (options_.is_brief) is_done = rates.size() >= kWindowsInStage;
    }
    RunFor(Phase::kWarmUp, TimeFor(batch_) / 4);

    settling_.windows = rates.size();
    if (!is_continuous || settling_.checkpoint_cycles == 0)
      settling_.margin = margin();
    if (has_cycles && !is_done && !is_stopped_) {
      notes_.emplace_back(
          "The measurement ended part of the way through a checkpoint's cycle, "
          "which was too long to follow.");
    }
    if (settling_.is_settled && !has_cycles) JudgeTrend(rates, margin());
    if (is_stopped_) settling_.is_settled = false;
  }

  void JudgeTrend(std::span<const double> rates, double margin) {
    const size_t half = rates.size() / 2;
    if (half == 0) return;
    settling_.trend =
        MeanOf(rates.last(half)) / std::max(MeanOf(rates.first(half)), 1e-9);
    settling_.is_settled =
        std::abs(settling_.trend - 1) <= kAgreement + 3 * margin;
  }

  SteeredRun& run_;
  const SteadyOptions options_;
  std::vector<std::string>& notes_;
  const uint64_t batch_;
  const RunReading start_;
  Random random_{0, 0};
  double pace_ = 1;
  bool is_stopped_ = false;
  Stage last_;
  Settling settling_;
};

}  // namespace

Settling SteerToSteadyState(SteeredRun& run, const SteadyOptions& options,
                            std::vector<std::string>& notes) {
  return Steering(run, options, notes).Steer();
}

}  // namespace lwsim::internal
