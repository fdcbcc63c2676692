#include "studies/bench/lock_bench.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/status_macros.h"
#include "lwsim/internal/window.h"
#include "lwsim/simulate.h"
#include "platform/memory.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

template <Platform P>
class LockBench {
 public:
  LockBench(const LockOps& ops, const BenchPoint& point)
      : ops_(ops),
        point_(point),
        lock_(ops.size, "the lock"),
        data_(1, "the guarded data") {
    ops_.construct(lock_.begin());
  }
  LockBench(const LockBench&) = delete;
  LockBench& operator=(const LockBench&) = delete;
  ~LockBench() { ops_.destroy(lock_.begin()); }

  // A real clock costs as much as an acquisition, so the waits get a window of
  // their own.
  absl::StatusOr<BenchFigures> Run() {
    LWSIM_ASSIGN_OR_RETURN(Measurement whole, RunWindow<true>());
    if (has_overlapped_) {
      return absl::InternalError(
          "two holders were inside at once; `lwsim check` shows how");
    }
    if (!P::kClockIsFree) {
      LWSIM_ASSIGN_OR_RETURN(whole, RunWindow<false>());
    }
    figures_.per_second = whole.Throughput();
    figures_.fairness = whole.Fairness();
    return figures_;
  }

 private:
  template <bool kWatches>
  absl::StatusOr<Measurement> RunWindow() {
    Window<P> window(point_.threads, point_.length);
    LWSIM_RETURN_IF_ERROR(P::RunThreads(point_.threads, [&](int thread) {
      Random random(1, static_cast<uint64_t>(thread));
      decltype(figures_.worst_wait) worst;
      window.Run(thread, [&] {
        const LockMode mode =
            point_.mix.writes.Draw(random) ? kExclusive : kShared;
        const nanoseconds asked = kWatches ? P::Now() : nanoseconds();
        ops_.lock[mode](lock_.begin());
        if (kWatches)
          worst[mode] =
              std::max(worst[mode].value_or(nanoseconds()), P::Now() - asked);
        Hold<kWatches>(mode);
        ops_.unlock[mode](lock_.begin());
        Think<P>(point_.mix.think, random);
      });
      const std::lock_guard guard(mutex_);
      for (const LockMode mode : {kShared, kExclusive})
        figures_.worst_wait[mode] =
            std::max(figures_.worst_wait[mode], worst[mode]);
    }));
    return window.Finish();
  }

  // The data is one cache line, which goes where the writers do. It is atomic
  // only so that a broken lock is no undefined behaviour.
  template <bool kWatches>
  void Hold(LockMode mode) {
    std::atomic<uint64_t>& version = *data_.begin();
    mode == kExclusive ? P::NoteWrite(&version, sizeof(version))
                       : P::NoteRead(&version, sizeof(version));
    const uint64_t seen = version.load(std::memory_order_relaxed);
    const uint64_t own = mode == kExclusive ? seen + 1 : seen;
    if (mode == kExclusive) version.store(own, std::memory_order_relaxed);
    if (point_.mix.hold.count() > 0) P::Work(point_.mix.hold);
    if (kWatches &&
        (seen % 2 != 0 || version.load(std::memory_order_relaxed) != own))
      has_overlapped_ = true;
    if (mode == kExclusive) version.store(own + 1, std::memory_order_relaxed);
  }

  const LockOps& ops_;
  const BenchPoint& point_;
  const ZeroedArray<P, std::byte> lock_;
  const ZeroedArray<P, std::atomic<uint64_t>> data_;
  std::atomic<bool> has_overlapped_{false};
  std::mutex mutex_;
  BenchFigures figures_;
};

}  // namespace

absl::StatusOr<BenchFigures> BenchLock(const LockOps& lock,
                                       const BenchPoint& point) {
  if (lock.platform == &type_tag<Native>)
    return LockBench<Native>(lock, point).Run();
  absl::StatusOr<BenchFigures> figures;
  const auto run = [&] {
    figures = LockBench<Sim>(lock, point).Run();
    return figures.status();
  };
  // A sound lock has let everyone through long before the limit.
  const nanoseconds limit =
      2 * point.length + std::chrono::seconds(10) +
      2 * point.threads * (point.mix.hold + point.mix.think);
  LWSIM_RETURN_IF_ERROR(
      Simulate({.machine = point.on, .time_limit = limit}, run).status());
  return figures;
}

}  // namespace lwsim::internal
