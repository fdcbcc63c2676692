// What a row version is to one backend.
//
// These tests are where CLOG lookups come from. A version's hint saves the
// lookup, but a hint must not reach disk before the commit that it reports. So
// none is set until the commit record is flushed, and until then every visitor
// asks again.

#ifndef LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_
#define LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_

#include <cstdint>

#include "engine/access/heap_page.h"
#include "engine/backend.h"

namespace lwsim::internal {

// What has become of the transaction that made, or replaced, a version.
enum class Fate : uint8_t { kNone, kOurs, kRunning, kCommitted };

enum class Liveness : uint8_t {
  kLive,
  kBeingReplaced,
  kRecentlyDead,  // Some snapshot may still see it.
  kDead,
};

// Requires the page's content lock, and a line that has a version.
template <Platform P>
class Visibility {
 public:
  Visibility(Backend<P>& backend, const Buffer<P>& buffer, HeapPage<P> page,
             bool logged)
      : backend_(backend), buffer_(buffer), page_(page), logged_(logged) {}

  // kNone if it aborted; for a replacer, also if there is none, or if it only
  // locked the version and has ended.
  Fate Inserter(LineNumber number) {
    return Inserter(number, Witness::kProcArray);
  }
  Fate Replacer(LineNumber number) {
    return Replacer(number, Witness::kProcArray);
  }

  // To the backend's latest snapshot.
  bool IsVisible(LineNumber number);
  // To a reader who also sees the work of running transactions.
  bool IsVisibleDirty(LineNumber number);
  Liveness LivenessOf(LineNumber number);
  // For a walk along a chain, which has just found the version invisible.
  bool IsDeadToAll(LineNumber number);

  // As Replacer, for one that is known to have ended.
  Fate EndedReplacer(LineNumber number);

 private:
  enum class Hint : uint8_t { kXmin, kXmax };

  // From 9.6, a snapshot's test asks only the snapshot who is running.
  enum class Witness : uint8_t { kProcArray, kSnapshot };

  Fate Inserter(LineNumber number, Witness witness);
  Fate Replacer(LineNumber number, Witness witness);
  bool IsRunning(Xid xid, Witness witness);
  bool MayHint(Lsn commit_lsn);
  Fate LookUpAndHint(Xid xid, LineNumber number, Hint hint);

  Backend<P>& backend_;
  const Buffer<P>& buffer_;
  const HeapPage<P> page_;
  const bool logged_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_VISIBILITY_H_
