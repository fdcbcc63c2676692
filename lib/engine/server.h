#ifndef LWSIM_LIB_ENGINE_SERVER_H_
#define LWSIM_LIB_ENGINE_SERVER_H_

#include <cstddef>
#include <memory>

#include "engine/buffer_pool.h"
#include "engine/invalidation.h"
#include "engine/kernel_cache.h"
#include "engine/latch.h"
#include "engine/lock_manager.h"
#include "engine/server_settings.h"
#include "engine/slru.h"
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
  // Requires settings that run/settings.h has accepted.
  Server(const ServerSettings& server_settings, int max_backends,
         size_t expected_pages);

  // Moves the redo pointer, and writes out CLOG and subtrans.
  void BeginCheckpoint();
  // Logs it. In between, the checkpointer writes and syncs the dirty buffers.
  void EndCheckpoint();
  // Without the buffers, for a past that is only fast-forwarded.
  void Checkpoint() {
    BeginCheckpoint();
    EndCheckpoint();
  }

  const ServerSettings settings;
  LockStats stats;
  const std::unique_ptr<Device<P>> wal_device;
  const std::unique_ptr<Device<P>> data_device;
  KernelCache<P> kernel;
  Latch<P> wal_writer_latch;
  const std::unique_ptr<WalBuffer<P>> wal;
  const std::unique_ptr<Clog<P>> clog;
  Slru<P> subtrans;
  const std::unique_ptr<ProcArray<P>> proc_array;
  InvalidationQueue<P> invalidations;
  const LockArray<P> multixact_lock;
  LockManager<P> lock_manager;
  BufferPool<P> buffers;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_SERVER_H_
