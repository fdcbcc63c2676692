#ifndef LWSIM_LIB_ENGINE_WAL_WAL_SEGMENTS_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_SEGMENTS_H_

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "config/build_constants.h"
#include "config/settings.h"
#include "lwsim/xid.h"

namespace lwsim::internal {

// Which of WAL's 16 MB files exist before the log reaches them. A writer that
// finds none must make one, so a new cluster writes its first WAL twice. The
// file system keeps this, so it is in std::atomic. Thread-safe.
class WalSegments {
 public:
  explicit WalSegments(const Settings& settings)
      : recycles_(settings.wal_recycle),
        is_free_(!settings.wal_init_zero ||
                 (recycles_ && settings.wal_spare_segments < 0)),
        spare_(std::max<int64_t>(settings.wal_spare_segments, 0)) {}

  // XLogFileInit. Returns whether the next segment must be filled with zeros.
  bool MustCreateNext() {
    if (is_free_) return false;
    if (spare_ == 0) return true;
    --spare_;  // WALWriteLock keeps other takers out.
    return false;
  }

  // RemoveOldXlogFiles, for the checkpointer.
  void Recycle(Lsn redo) {
    const auto unneeded = static_cast<int64_t>(redo / kWalSegmentSize);
    if (recycles_) spare_ += unneeded - recycled_;
    recycled_ = unneeded;
  }

 private:
  const bool recycles_;
  const bool is_free_;
  std::atomic<int64_t> spare_;
  int64_t recycled_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_SEGMENTS_H_
