// The WAL writer, the background writer and the kernel's flusher. Each runs
// until its latch is stopped.

#ifndef LWSIM_LIB_WORKLOAD_BACKGROUND_H_
#define LWSIM_LIB_WORKLOAD_BACKGROUND_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

#include "engine/server.h"
#include "workload/early_write_back.h"
#include "workload/workload.h"

namespace lwsim::internal {

template <Platform P>
void RunWalWriter(Server<P>& server) {
  typename WalBuffer<P>::Backend wal = server.wal->Connect();
  while (server.wal_writer_latch.Rest(server.settings.wal_writer_delay)) {
    wal.FlushInBackground();
  }
}

template <Platform P>
void RunKernelFlusher(Server<P>& server, Latch<P>& latch) {
  constexpr std::chrono::seconds kPeriod(5);  // dirty_writeback_centisecs.
  while (latch.Rest(kPeriod) && server.kernel.WriteBackExpired(latch)) {
  }
}

// Cleans ahead of the clock hand, until it believes that twice a round's
// allocations will find a reusable buffer there.
template <Platform P>
class BackgroundWriter {
 public:
  BackgroundWriter(Server<P>& server, const Settings& settings)
      : server_(server),
        settings_(settings),
        buffers_(server.buffers, activity_),
        write_back_(server, settings.bgwriter_flush_after) {}

  void Run(Latch<P>& latch, Counter& writes) {
    while (latch.Rest(settings_.bgwriter_delay)) {
      if (settings_.bgwriter_lru_maxpages > 0) CleanBuffers(latch);
      writes.Set(activity_.buffer_writes);
      if (settings_.slru_background_clean) server_.CleanSlrus();
    }
  }

 private:
  using Position = typename ClockSweep<P>::Position;

  // A rise in demand is believed at once; all else, over 16 rounds.
  void Learn(const Position& now) {
    constexpr double kRounds = 16;
    const auto steps =
        static_cast<double>(now.steps - std::min(now.steps, last_.steps));
    const auto allocations = static_cast<double>(
        now.allocations - std::min(now.allocations, last_.allocations));
    last_ = now;
    demand_ =
        std::max(allocations, demand_ + (allocations - demand_) / kRounds);
    if (steps > 0 && allocations > 0) {
      steps_per_victim_ += (steps / allocations - steps_per_victim_) / kRounds;
    }
  }

  void CleanBuffers(Latch<P>& latch) {
    constexpr uint64_t kBuffersPerMicrosecond = 256;
    constexpr double kMultiplier = 2;  // bgwriter_lru_multiplier.
    constexpr std::chrono::duration<double> kIdleLap = std::chrono::minutes(2);
    const Position hand = server_.buffers.sweep().Look();
    Learn(hand);
    if (hand.has_unused_buffers) return;
    const size_t size = server_.buffers.size();
    next_ = std::max(next_, hand.steps);
    double reusable =
        static_cast<double>(next_ - hand.steps) / steps_per_victim_;
    const double wanted =
        std::max(kMultiplier * demand_,
                 reusable + static_cast<double>(size) *
                                (settings_.bgwriter_delay / kIdleLap));
    for (int64_t written = 0; next_ < hand.steps + size && reusable < wanted &&
                              written < settings_.bgwriter_lru_maxpages;
         ++next_) {
      // A lap of a large pool is long, and must not look like a spin.
      if (next_ % kBuffersPerMicrosecond == 0)
        P::Work(std::chrono::microseconds(1));
      const BufferState state =
          buffers_.WriteIf(static_cast<BufferId>(next_ % size),
                           [](BufferState one) { return one.IsReusable(); });
      if (state.IsReusable()) ++reusable;
      if (!state.dirty) continue;
      ++written;
      write_back_.Add(buffers_.last_written(), latch);
    }
  }

  Server<P>& server_;
  const Settings& settings_;
  Activity activity_;
  typename BufferPool<P>::Backend buffers_;
  EarlyWriteBack<P> write_back_;
  Position last_{};
  uint64_t next_ = 0;  // In steps of the hand.
  double demand_ = 0;
  double steps_per_victim_ = 10;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_BACKGROUND_H_
