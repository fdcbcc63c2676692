#ifndef LWSIM_LIB_WORKLOAD_EARLY_WRITE_BACK_H_
#define LWSIM_LIB_WORKLOAD_EARLY_WRITE_BACK_H_

#include <vector>

#include "engine/server.h"

namespace lwsim::internal {

// ScheduleBufferTagForWriteback. Left to itself the kernel hoards dirty pages,
// and a checkpoint's sync then takes the disk for long. So a background process
// hands its pages to the disk as it goes.
template <Platform P>
class EarlyWriteBack {
 public:
  EarlyWriteBack(Server<P>& server, int64_t flush_after)
      : kernel_(server.kernel),
        batch_(server.settings.fsync
                   ? static_cast<size_t>(flush_after) / kPageSize
                   : 0) {}

  // The disk's queue is short, so this waits on `latch` for the batch before.
  void Add(PageId page, Latch<P>& latch) {
    if (batch_ == 0) return;
    pending_.push_back(page);
    if (pending_.size() < batch_) return;
    if (const Duration left = done_at_ - P::Now(); left > Duration())
      latch.Rest(left);
    done_at_ = P::Now() + kernel_.StartWriteBack(pending_);
    pending_.clear();
  }

 private:
  KernelCache<P>& kernel_;
  const size_t batch_;
  std::vector<PageId> pending_;
  Duration done_at_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_EARLY_WRITE_BACK_H_
