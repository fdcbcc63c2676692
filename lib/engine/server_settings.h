#ifndef LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_
#define LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <string_view>

#include "locks/designs.h"
#include "lwsim/lock_design.h"
#include "lwsim/proc_array.h"
#include "stats/catalog.h"

namespace lwsim::internal {

enum class WalInsertion : uint8_t { kSingle, kParallel };
enum class WalWriterWakeup : uint8_t { kNever, kPage, kFlushAfter };
enum class BufferSweep : uint8_t { kLwlock, kSpinlock, kAtomic };
enum class FastPath : uint8_t { kOff, kRelations, kAll };

// What the engine reads of `--server`, `--set` and `--lock`. The meanings, the
// defaults and the ranges are in run/settings.cc. Sizes are in bytes.
struct ServerSettings {
  LockDesign DesignOf(const LockKind& kind) const {
    const auto found = designs.find(kind.name);
    const LockDesign& design = found != designs.end() ? found->second : lwlock;
    // The buffers' own locks are too many to pad.
    if (kind.name == kBufferContentLock.name || kind.name == kBufferIoLock.name)
      return design;
    return DesignAccess::Padded(design, static_cast<size_t>(lock_padding));
  }

  int64_t shared_buffers = 0;
  int64_t wal_buffers = 0;
  int64_t max_wal_size = 0;  // Unless 0, checkpoint_segments came from it.
  bool synchronous_commit = false;
  std::chrono::nanoseconds wal_writer_delay{};
  bool full_page_writes = false;
  bool commit_record = false;
  bool track_lock_timing = false;
  int64_t first_xid = 0;

  ProcArrayLayout procarray_layout = ProcArrayLayout::kPgproc;
  bool group_clear = false;
  bool snapshot_reuse = false;
  bool remember_ended_xid = false;

  int64_t transaction_buffers = 0;
  bool clog_group_update = false;
  bool slru_banks = false;
  bool slru_skip_busy = false;
  bool slru_defer_sync = false;

  bool unlogged_hints = false;
  bool page_lsn_hints = false;
  bool chain_walk_by_hints = false;
  bool visibility_by_snapshot = false;

  WalInsertion wal_insert = WalInsertion::kSingle;
  int64_t wal_insert_locks = 0;
  bool group_commit = false;
  WalWriterWakeup wal_writer_wakeup = WalWriterWakeup::kNever;
  int64_t wal_writer_flush_after = 0;
  bool wal_atomic_positions = false;

  BufferSweep buffer_sweep = BufferSweep::kLwlock;
  bool buffer_free_list = false;
  bool buffer_unlocked_look = false;
  int64_t buffer_partitions = 0;
  bool buffer_header_locks = false;
  bool buffer_atomic_pins = false;
  bool buffer_io_locks = false;

  bool sinval_has_messages = false;
  FastPath fast_path = FastPath::kOff;
  int64_t lock_partitions = 0;
  int64_t lock_padding = 0;
  bool hot = false;
  bool multixact_horizon = false;
  bool log_lock_before_move = false;
  bool index_relock = false;
  bool refetch_for_update = false;

  std::chrono::nanoseconds wal_device_latency{};
  int64_t wal_device_bandwidth = 0;
  std::chrono::nanoseconds data_device_latency{};
  int64_t data_device_bandwidth = 0;
  std::chrono::nanoseconds data_device_seek{};
  bool one_disk = false;
  int64_t kernel_cache = 0;
  std::chrono::nanoseconds page_copy_cost{};

  LockDesign lwlock;                               // The version's own.
  std::map<std::string_view, LockDesign> designs;  // By LockKind::name.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_SERVER_SETTINGS_H_
