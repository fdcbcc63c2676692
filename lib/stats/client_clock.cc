#include "stats/client_clock.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_format.h"

namespace lwsim::internal {

void NoteLockWait(ClientClock& clock, const LockMeter& meter, bool sleeps) {
  clock.WaitForLock(static_cast<WaitEvent>(sleeps ? meter.sleeping_state
                                                  : meter.spinning_state));
}

void NoteLockWaitEnded(ClientClock& clock) { clock.EndWaitForLock(); }

WaitEvent ClientClock::Switch(WaitEvent state) {
  const ThreadTimes times = read_();
  // A simulated thread that runs ahead may read a window as open just past its
  // end, and is then ahead of the stopwatch until the next one.
  const int64_t passed =
      std::max<int64_t>(0, (measured_.At(times.now) - counted_).count());
  const int64_t elapsed = std::max(passed, (times.now - last_.now).count());
  int64_t left = passed;
  const auto set_apart = [&](WaitEvent as, std::chrono::nanoseconds part) {
    if (left == 0) return;
    const double in_windows =
        static_cast<double>(passed) / static_cast<double>(elapsed);
    const int64_t ns = std::min(
        left,
        static_cast<int64_t>(static_cast<double>(part.count()) * in_windows));
    In(as) += ns;
    left -= ns;
  };
  set_apart(WaitEvent::kRunQueue, times.run_queue - last_.run_queue);
  if (state_ == WaitEvent::kCpu)
    set_apart(WaitEvent::kCacheStall, times.stalls - last_.stalls);
  In(state_) += left;
  counted_ += std::chrono::nanoseconds(passed);
  last_ = times;
  return std::exchange(state_, state);
}

void ClientClock::WaitForLock(WaitEvent state) {
  if (state == state_) return;
  const WaitEvent left = Switch(state);
  if (!std::exchange(is_waiting_for_lock_, true)) before_lock_ = left;
}

void ClientClock::EndWaitForLock() {
  if (std::exchange(is_waiting_for_lock_, false)) Switch(before_lock_);
}

void ClientClock::LimitCpuTo(std::chrono::nanoseconds used) {
  const int64_t excess =
      std::max<int64_t>(0, In(WaitEvent::kCpu) - used.count());
  In(WaitEvent::kCpu) -= excess;
  In(WaitEvent::kRunQueue) += excess;
}

void ClientClock::AddTo(std::chrono::nanoseconds total,
                        std::map<std::string, uint64_t>& by_name) const {
  for (size_t i = 0; i < ns_.size(); ++i) {
    const auto state = static_cast<WaitEvent>(i);
    // Only a client that has said that it is done may account for the rest so.
    const bool has_rest = state == WaitEvent::kFinished && state == state_;
    const int64_t ns = ns_[i] + (has_rest ? (total - counted_).count() : 0);
    if (ns > 0) by_name[NameOf(state)] += static_cast<uint64_t>(ns);
  }
}

absl::Status CheckClientTime(const std::map<std::string, uint64_t>& by_name,
                             int clients, std::chrono::nanoseconds length) {
  constexpr double kTolerance = 0.001;  // For threads that ran ahead.
  double sum = 0;
  for (const auto& [name, ns] : by_name) sum += static_cast<double>(ns);
  const double whole = clients * static_cast<double>(length.count());
  if (std::abs(sum - whole) <= kTolerance * whole) return absl::OkStatus();
  return absl::InternalError(absl::StrFormat(
      "the clients' states add up to %.6f s, and %d clients had %.6f s",
      sum / 1e9, clients, whole / 1e9));
}

}  // namespace lwsim::internal
