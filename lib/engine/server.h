#ifndef LWSIM_LIB_ENGINE_SERVER_H_
#define LWSIM_LIB_ENGINE_SERVER_H_

#include <array>
#include <cstddef>
#include <memory>

#include "config/settings.h"
#include "engine/buffer/buffer_pool.h"
#include "engine/lmgr/invalidation.h"
#include "engine/lmgr/lock_manager.h"
#include "engine/storage/kernel_cache.h"
#include "engine/storage/latch.h"
#include "engine/xact/slru.h"
#include "lwsim/clog.h"
#include "lwsim/device.h"
#include "lwsim/lock_stats.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

// A server's shared memory: the structures, wired to one another. Backend is
// the way in.
template <Platform P>
struct Server : InPlatformMemory<P> {
  // Requires settings that config/setting_parser.h has accepted.
  Server(const Settings& server_settings, const LockChoices& choices,
         int max_backends, size_t expected_pages);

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

  // Any but CLOG.
  Slru<P>& slru(SlruId id) { return slrus[id - 1]; }

  // Where shared data lies decides which lines displace one another, and so
  // the golden results. A new setting must not move it, so they lie apart.
  const std::unique_ptr<const Settings> own_settings;
  const Settings& settings = *own_settings;
  std::array<std::byte, 256> gap;
  LockStats stats;
  LockStats spinlock_stats;
  const std::unique_ptr<const LockChoices> locks;
  const std::unique_ptr<Device<P>> wal_device;
  const std::unique_ptr<Device<P>> data_device;
  KernelCache<P> kernel;
  Latch<P> wal_writer_latch;
  const std::unique_ptr<WalBuffer<P>> wal;
  const std::unique_ptr<Clog<P>> clog;
  std::array<Slru<P>, kSlruKinds.size() - 1> slrus;
  const std::unique_ptr<ProcArray<P>> proc_array;
  InvalidationQueue<P> invalidations;
  const LockArray<P> multixact_lock;
  LockManager<P> lock_manager;
  BufferPool<P> buffers;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_SERVER_H_
