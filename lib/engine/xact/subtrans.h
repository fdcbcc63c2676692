// pg_subtrans: each subtransaction's parent.

#ifndef LWSIM_LIB_ENGINE_XACT_SUBTRANS_H_
#define LWSIM_LIB_ENGINE_XACT_SUBTRANS_H_

#include "engine/xact/slru.h"

namespace lwsim::internal {

template <Platform P>
void ExtendSubtrans(Slru<P>& subtrans, Xid xid) {
  if (subtrans.BeginsPage(xid) || xid == kFirstNormalXid)
    subtrans.ZeroPage(subtrans.PageOf(xid));
}

template <Platform P>
void SubTransSetParent(Slru<P>& subtrans, Xid xid, Xid parent) {
  const uint32_t number = subtrans.PageOf(xid);
  subtrans.MakeRoomFor(number);
  const Hold hold(subtrans.LockOf(number), kExclusive);
  subtrans.Change(number, /*carries_lsn=*/false, [&](auto& page) {
    page.SetWord(subtrans.PlaceOf(xid), parent);
  });
}

// It stops at an XID before `xmin`, which has ended whoever its parent was.
template <Platform P>
Xid SubTransGetTopmostTransaction(Slru<P>& subtrans, Xid xid, Xid xmin) {
  while (!XidPrecedes(xid, xmin)) {
    Xid parent = kInvalidXid;
    subtrans.Read(subtrans.PageOf(xid), [&](const auto& page) {
      parent = page.WordAt(subtrans.PlaceOf(xid));
    });
    if (parent == kInvalidXid) break;
    xid = parent;
  }
  return xid;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_SUBTRANS_H_
