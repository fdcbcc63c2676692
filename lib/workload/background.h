// The server's background processes. Each runs until `stop` is posted.

#ifndef LWSIM_LIB_WORKLOAD_BACKGROUND_H_
#define LWSIM_LIB_WORKLOAD_BACKGROUND_H_

#include <chrono>
#include <cstdint>

#include "engine/server.h"
#include "engine/wal_format.h"
#include "workload/workload.h"

namespace lwsim::internal {

template <Platform P>
void RunWalWriter(Server<P>& server, const Settings& settings,
                  typename P::Semaphore& stop) {
  typename WalBuffer<P>::Backend wal = server.wal->Connect();
  while (!stop.WaitFor(settings.wal_writer_delay)) wal.FlushInBackground();
}

// Returns the number of checkpoints.
template <Platform P>
uint64_t RunCheckpointer(Server<P>& server, const Settings& settings,
                         typename P::Semaphore& stop) {
  constexpr std::chrono::milliseconds kPoll(200);  // bgwriter_delay.
  uint64_t checkpoints = 0;
  std::chrono::nanoseconds last_began = P::Now();
  while (!stop.WaitFor(kPoll)) {
    const WalPositions wal = server.wal->Positions();
    const auto segments = static_cast<int64_t>(
        wal.inserted / kWalSegmentSize - wal.redo / kWalSegmentSize);
    if (segments >= settings.checkpoint_segments ||
        P::Now() - last_began >= settings.checkpoint_timeout) {
      last_began = P::Now();
      server.Checkpoint();
      ++checkpoints;
    }
  }
  return checkpoints;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_BACKGROUND_H_
