// pg_commit_ts: when each transaction committed. Unlike CLOG it has no group
// update, so every committer queues for both of its locks.

#ifndef LWSIM_LIB_ENGINE_XACT_COMMIT_TS_H_
#define LWSIM_LIB_ENGINE_XACT_COMMIT_TS_H_

#include <functional>
#include <span>

#include "engine/xact/slru.h"

namespace lwsim::internal {

template <Platform P>
class CommitTimestamps : public InPlatformMemory<P> {
 public:
  CommitTimestamps(const LockChoices& locks, Slru<P>& cache)
      : cache_(cache), lock_(kCommitTsLock, locks) {}

  // ExtendCommitTs. Requires XidGenLock.
  void Extend(Xid xid, const std::function<void()>& log_new_page) {
    cache_.MakeRoomFor(cache_.PageOf(xid));
    if (cache_.BeginsPage(xid) || xid == kFirstNormalXid)
      cache_.ZeroPage(cache_.PageOf(xid), log_new_page);
  }

  // TransactionTreeSetCommitTsData.
  void Record(Xid xid, std::span<const Xid> subxids) {
    for (Xid head = xid;;
         head = subxids.front(), subxids = subxids.subspan(1)) {
      const uint32_t number = cache_.PageOf(head);
      const Hold hold(cache_.LockOf(number), kExclusive);
      cache_.Change(number, /*carries_lsn=*/false, [&](auto& page) {
        Stamp(page, head);
        for (; !subxids.empty() && cache_.PageOf(subxids.front()) == number;
             subxids = subxids.subspan(1))
          Stamp(page, subxids.front());
      });
      if (subxids.empty()) break;
    }
    const Hold hold(lock_[0], kExclusive);
    last_committed_.set(xid);
  }

 private:
  static constexpr size_t kEntryBytes = 10;

  // Nothing reads the time, so only the write's place matters.
  void Stamp(typename Slru<P>::Page& page, Xid xid) const {
    page.bytes[cache_.PlaceOf(xid) * kEntryBytes].set(1);
  }

  Slru<P>& cache_;
  const LockArray<P> lock_;
  alignas(kCacheLine) Plain<P, Xid> last_committed_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_COMMIT_TS_H_
