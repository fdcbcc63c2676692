#ifndef LWSIM_WAL_BUFFER_H_
#define LWSIM_WAL_BUFFER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "lwsim/device.h"
#include "lwsim/internal/lifetime.h"
#include "lwsim/lock_design.h"
#include "lwsim/lock_stats.h"
#include "lwsim/platform.h"
#include "lwsim/xid.h"

namespace lwsim {
namespace internal {
template <Platform P>
struct Server;
template <Platform P>
struct WalParts;
}  // namespace internal

// A data page that a record changes.
struct WalPageChange {
  // The end of the page's previous record. If a checkpoint has begun since,
  // `image` is logged, after a 24-byte descriptor; otherwise `change` is.
  Lsn page_lsn = 0;
  std::span<const std::byte> image = {};
  std::span<const std::byte> change = {};
};

// In the log it follows a 32-byte header. At most 3 pages, and 1 MB in all.
struct WalRecord {
  uint8_t kind = 0;  // The caller's own.
  Xid xid = kInvalidXid;
  std::span<const std::byte> data = {};
  std::span<const WalPageChange> pages = {};
};

// A record as it is read back from the bytes that were written.
struct WrittenWalRecord {
  Lsn end = 0;  // What Insert returned.
  uint8_t kind = 0;
  Xid xid = kInvalidXid;
  int images = 0;
  std::span<const std::byte> payload;  // The data, then each page's part.
};

// flushed <= written <= inserted. With parallel_insert, `inserted` includes
// space that is reserved and still being filled.
struct WalPositions {
  Lsn redo = 0;
  Lsn flushed = 0;
  Lsn written = 0;
  Lsn inserted = 0;
};

template <Platform P>
struct WalBufferOptions {
  int pages = 2048;  // Of 8 kB, in the ring; 4 to 262,144.
  bool full_page_writes = true;
  LockDesign insert_lock = {};  // WALInsertLock.
  LockDesign write_lock = {};   // WALWriteLock.
  LockStats* stats = nullptr;
  Device<P>* device = nullptr;  // Null: I/O takes no time.
  // Called under WALWriteLock with each record, in order, once it is written.
  // If it throws, the call that led to it is finished first, and then throws.
  std::function<void(const WrittenWalRecord&)> on_written = {};

  // From 9.4: an inserter takes any one of `insert_locks` locks, reserves its
  // space under a spinlock, and copies while others do.
  bool parallel_insert = false;
  int insert_locks = 8;          // 1 to 128.
  LockDesign mapping_lock = {};  // WALBufMappingLock.
  // From 9.2: a flusher that has waited for WALWriteLock takes it only if its
  // record is still not durable.
  bool group_commit = false;

  // From 9.2: FlushLater calls it, holding none of the log's locks, if a
  // complete page is unflushed.
  std::function<void()> wake_writer = {};
  // From 9.6: a Backend's FlushInBackground only writes, unless so many bytes
  // of whole pages are unflushed, or `writer_delay` has passed since it last
  // flushed. 0: it always flushes.
  int64_t writer_flush_after = 0;
  std::chrono::nanoseconds writer_delay = std::chrono::milliseconds(200);
  // From 17: wake_writer is called only once `writer_flush_after` is unflushed.
  bool wake_at_flush_after = false;
  // From 17: the written and flushed positions are read without a spinlock, and
  // a wait for insertions that are known to be complete visits no lock.
  bool atomic_positions = false;
};

// The write-ahead log's ring of pages; by default as in July 2011, with one
// lock to insert and one to write. What is written is parsed and checked, and
// then dropped. Any lock design can serve with any options. Thread-safe; each
// Backend is for one thread at a time, and must not outlive the buffer.
template <Platform P>
class WalBuffer {
  struct State;
  using Borrowed = internal::Borrowed<P, State>;

 public:
  // One process, with its private and possibly stale copies of the positions.
  class Backend {
   public:
    // Returns the end of the record. Fails only for one beyond the limits.
    absl::StatusOr<Lsn> Insert(const WalRecord& record);

    // A synchronous commit: returns once the log is durable up to `lsn`, which
    // must have been inserted.
    void Flush(Lsn lsn);
    // An asynchronous commit: leaves that to FlushInBackground.
    void FlushLater(Lsn lsn);
    bool IsFlushed(Lsn lsn);

    // One round of the WAL writer: flushes the completed pages or, if there
    // are none, up to the last asynchronous commit. With parallel_insert, it
    // then prepares the ring's free pages for the inserters.
    void FlushInBackground();

    // The start of a checkpoint: from here on, each page's first change logs
    // an image. Returns the new redo pointer.
    Lsn MoveRedoPointer();

   private:
    friend WalBuffer;
    Backend(const Borrowed& state, int number)
        : state_(state), insert_lock_(static_cast<unsigned>(number)) {}

    Borrowed state_;
    unsigned insert_lock_;  // The one to try next, modulo their number.
    WalPositions logwrt_result_;
    std::optional<std::chrono::nanoseconds> last_background_flush_;
  };

  static absl::StatusOr<std::unique_ptr<WalBuffer>> Create(
      const WalBufferOptions<P>& options = {});
  ~WalBuffer();

  // With parallel_insert, a process's number chooses its first insertion lock.
  Backend Connect(int number) { return Backend(state_, number); }
  Backend Connect() { return Connect(0); }

  // Takes no LWLock.
  WalPositions Positions();

  // Flushes, and returns the number of records that have read back, or the
  // first fault: a bad CRC, a record out of order, or one that is missing.
  // Requires that no one is inserting.
  absl::StatusOr<uint64_t> Verify();

 private:
  friend internal::Server<P>;

  explicit WalBuffer(const internal::WalParts<P>& parts);

  const internal::Owned<P, State> state_;
};

}  // namespace lwsim

#endif  // LWSIM_WAL_BUFFER_H_
