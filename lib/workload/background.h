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

template <Platform P>
bool HasFilledSegments(Server<P>& server, const Settings& settings) {
  const WalPositions wal = server.wal->Positions();
  return wal.inserted / kWalSegmentSize - wal.redo / kWalSegmentSize >=
         static_cast<Lsn>(settings.checkpoint_segments);
}

template <Platform P>
void RunCheckpointer(Server<P>& server, const Settings& settings,
                     typename P::Semaphore& stop, Counter& checkpoints) {
  constexpr std::chrono::milliseconds kPoll(200);  // bgwriter_delay.
  std::chrono::nanoseconds last_began = P::Now();
  while (!stop.WaitFor(kPoll)) {
    if (HasFilledSegments(server, settings) ||
        P::Now() - last_began >= settings.checkpoint_timeout) {
      last_began = P::Now();
      server.Checkpoint();
      checkpoints.Add(1);
    }
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_BACKGROUND_H_
