// The stretches of a run that are measured: one, or with --steady many. A
// result tells of them as if they had followed one another.

#ifndef LWSIM_LIB_WORKLOAD_WINDOWS_H_
#define LWSIM_LIB_WORKLOAD_WINDOWS_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lwsim/result.h"
#include "stats/client_clock.h"
#include "workload/checkpointer.h"

namespace lwsim::internal {

// Calls must not overlap, but any thread may read time().
template <Platform P>
class Windows {
 public:
  // Figures of the whole server that only grow, by their keys in a result.
  struct Totals {
    std::map<std::string, uint64_t> activity;
    std::map<std::string, uint64_t> device_time;
  };

  const MeasuredTime& time() const { return time_; }
  Duration length() const { return time_.At(P::Now()); }

  void Open(Totals now) {
    at_opening_ = std::move(now);
    spans_.push_back({P::Now(), Duration::max()});
    time_.Open(spans_.back().from);
  }

  void Close(const Totals& now) {
    time_.Close(spans_.back().to = P::Now());
    for (const auto part : {&Totals::activity, &Totals::device_time}) {
      for (const auto& [key, total] : now.*part)
        (sums_.*part)[key] += total - std::min(total, (at_opening_.*part)[key]);
    }
  }

  // Once the last has closed. The result must have its timeline.
  void Report(const std::vector<CheckpointLog>& logs, Result& result) const {
    result.activity.insert(sums_.activity.begin(), sums_.activity.end());
    result.device_time = sums_.device_time;
    std::vector<CheckpointTimes> times;
    for (const CheckpointLog& log : logs) {
      if (const std::optional<double> began = SecondsAt(log.began)) {
        times.push_back({*began, SecondsAt(log.sync_began),
                         SecondsAt(log.ended), log.buffers_written});
      }
    }
    result.activity["checkpoints"] = times.size();
    if (result.timeline) result.timeline->checkpoints = std::move(times);
  }

 private:
  struct Span {
    Duration from;
    Duration to;
  };

  // Empty if it was before the first or after the last.
  std::optional<double> SecondsAt(std::optional<Duration> time) const {
    if (!time || spans_.empty() || *time < spans_.front().from ||
        *time > spans_.back().to) {
      return std::nullopt;
    }
    Duration sum{};
    for (const Span& span : spans_)
      sum += std::clamp(*time, span.from, span.to) - span.from;
    return std::chrono::duration<double>(sum).count();
  }

  MeasuredTime time_;
  std::vector<Span> spans_;
  Totals at_opening_;
  Totals sums_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_WINDOWS_H_
