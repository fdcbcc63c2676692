#ifndef LWSIM_LIB_ENGINE_SERVER_H_
#define LWSIM_LIB_ENGINE_SERVER_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>

#include "config/settings.h"
#include "engine/buffer/buffer_pool.h"
#include "engine/lmgr/invalidation.h"
#include "engine/lmgr/lock_manager.h"
#include "engine/statement_stats.h"
#include "engine/storage/kernel_cache.h"
#include "engine/storage/latch.h"
#include "engine/wal/wal_segments.h"
#include "engine/xact/commit_ts.h"
#include "engine/xact/multixact.h"
#include "engine/xact/slru.h"
#include "lwsim/clog.h"
#include "lwsim/device.h"
#include "lwsim/lock_stats.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

struct ServerShape {
  int max_backends = 1;
  int idle_connections = 0;          // They are only in the ProcArray.
  std::vector<uint32_t> oids = {0};  // By RelationId.
  size_t query_ids = 0;
  size_t expected_pages = 0;
};

// A server's shared memory: the structures, wired to one another. Backend is
// the way in.
template <Platform P>
struct Server : InPlatformMemory<P> {
  // Requires settings that config/setting_parser.h has accepted. They must
  // outlive it.
  Server(const Settings& server_settings, const LockChoices& choices,
         const ServerShape& shape);

  // Moves the redo pointer, and writes out the SLRUs.
  void BeginCheckpoint();
  // Logs it. In between, the checkpointer writes and syncs the dirty buffers.
  void EndCheckpoint();
  // Without the buffers, for a past that is only fast-forwarded.
  void Checkpoint() {
    BeginCheckpoint();
    EndCheckpoint();
  }

  // Writes the oldest dirty page of each SLRU.
  void CleanSlrus();

  // GetNewTransactionId's part in the SLRUs. Requires XidGenLock.
  void ExtendSlrus(Xid xid);

  // Any that is in use, but CLOG.
  Slru<P>& slru(SlruId id) { return *slrus[id - 1]; }

  const Settings& settings;
  LockStats stats;
  LockStats spinlock_stats;
  const std::unique_ptr<ExclusionCheck> exclusion =
      std::make_unique<ExclusionCheck>();
  const std::unique_ptr<const LockChoices> locks;
  const std::unique_ptr<Device<P>> wal_device;
  const std::unique_ptr<Device<P>> data_device;
  KernelCache<P> kernel;
  Latch<P> wal_writer_latch;
  const std::unique_ptr<WalSegments> wal_segments;
  // With commit_delay: those that have an XID, and wait for no row.
  std::atomic<int> active_transactions{0};
  const std::unique_ptr<WalBuffer<P>> wal;
  const std::unique_ptr<Clog<P>> clog;
  std::array<std::optional<Slru<P>>, kSlruKinds.size() - 1> slrus;
  const std::unique_ptr<CommitTimestamps<P>> commit_timestamps;  // If tracked.
  const std::unique_ptr<ProcArray<P>> proc_array;
  InvalidationQueue<P> invalidations;
  MultiXacts<P> multixacts;
  LockManager<P> lock_manager;
  BufferPool<P> buffers;
  const std::unique_ptr<const StatementStats<P>> statement_stats;  // If loaded.
  std::vector<typename ProcArray<P>::Backend> idle_connections;
  // For those who watch the run.
  std::atomic<uint64_t> checkpoints{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_SERVER_H_
