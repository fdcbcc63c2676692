// Checkpoints. One costs twice: from its start each page's first change logs an
// image, and at its end the syncs make the disk write all that is still dirty.

#ifndef LWSIM_LIB_WORKLOAD_CHECKPOINTER_H_
#define LWSIM_LIB_WORKLOAD_CHECKPOINTER_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/server.h"
#include "engine/wal/wal_format.h"
#include "workload/early_write_back.h"
#include "workload/workload.h"

namespace lwsim::internal {

// By the platform's clock.
struct CheckpointLog {
  std::chrono::nanoseconds began{};
  std::optional<std::chrono::nanoseconds> sync_began = {};
  std::optional<std::chrono::nanoseconds> ended = {};
  uint64_t buffers_written = 0;
};

inline bool HasLoggedTables(const Catalog& catalog) {
  return std::any_of(
      catalog.tables.begin(), catalog.tables.end(),
      [](const TableDefinition& table) { return table.is_logged; });
}

// How much of checkpoint_segments has been used since the redo pointer.
template <Platform P>
double FilledFraction(Server<P>& server, const Settings& settings) {
  const WalPositions wal = server.wal->Positions();
  const Lsn redo_segment = wal.redo - wal.redo % kWalSegmentSize;
  return static_cast<double>(wal.inserted -
                             std::min(wal.inserted, redo_segment)) /
         static_cast<double>(kWalSegmentSize) /
         static_cast<double>(settings.checkpoint_segments);
}

template <Platform P>
class Checkpointer {
 public:
  Checkpointer(Server<P>& server, const Workload& workload, Latch<P>& latch)
      : server_(server),
        settings_(workload.settings),
        has_logged_pages_(HasLoggedTables(workload.program->catalog)),
        latch_(latch),
        buffers_(server.buffers, activity_),
        write_back_(server, settings_.checkpoint_flush_after) {}

  // Until the latch is stopped, which abandons a checkpoint in progress.
  std::vector<CheckpointLog> Run() {
    std::vector<CheckpointLog> logs;
    began_ = P::Now();
    while (latch_.Rest(kNap)) {
      if (WayToNext() < 1) continue;
      began_ = P::Now();
      CheckpointLog& log = logs.emplace_back(CheckpointLog{began_});
      server_.BeginCheckpoint();
      if (has_logged_pages_ && !WriteBuffers(log)) break;
      log.sync_began = P::Now();
      if (has_logged_pages_ && settings_.fsync &&
          !server_.kernel.SyncFiles(
              latch_,
              static_cast<size_t>(settings_.device_request) / kPageSize))
        break;
      server_.EndCheckpoint();
      log.ended = P::Now();
    }
    return logs;
  }

 private:
  static constexpr std::chrono::milliseconds kNap{100};

  // By WAL or by time, whichever is further. The next is due at 1.
  double WayToNext() {
    return std::max(FilledFraction(server_, settings_),
                    std::chrono::duration<double>(P::Now() - began_) /
                        settings_.checkpoint_timeout);
  }

  // Naps after a write whenever it is ahead of its schedule.
  bool WriteBuffers(CheckpointLog& log) {
    const std::vector<BufferId> marked =
        server_.buffers.MarkForCheckpoint(settings_.sorted_checkpoints);
    const double share =
        static_cast<double>(settings_.checkpoint_completion_target) / 1000 /
        static_cast<double>(std::max<size_t>(marked.size(), 1));
    double progress = 0;
    double way = 0;  // It only grows, so a stale value may prove us late.
    for (const BufferId id : marked) {
      progress += share;
      if (!buffers_
               .WriteIf(id, [](BufferState one) { return one.in_checkpoint; })
               .dirty)
        continue;
      ++log.buffers_written;
      write_back_.Add(buffers_.last_written(), latch_);
      if (progress > way) way = WayToNext();
      if (progress > way ? !latch_.Rest(kNap) : latch_.stopped()) return false;
    }
    return true;
  }

  Server<P>& server_;
  const Settings& settings_;
  const bool has_logged_pages_;
  Latch<P>& latch_;
  Activity activity_;
  typename BufferPool<P>::Backend buffers_;
  EarlyWriteBack<P> write_back_;
  std::chrono::nanoseconds began_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_CHECKPOINTER_H_
