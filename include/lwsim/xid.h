#ifndef LWSIM_XID_H_
#define LWSIM_XID_H_

#include <cstdint>

namespace lwsim {

// A transaction id. 0 is none, 1 and 2 are committed for ever, and the normal
// ones run from 3 to the maximum and then from 3 again.
using Xid = uint32_t;

inline constexpr Xid kInvalidXid = 0;
inline constexpr Xid kFrozenXid = 2;
inline constexpr Xid kFirstNormalXid = 3;

// Whether `a` is older than `b`. Normal XIDs lie on a circle, so this is an
// order only among XIDs that are less than 2^31 apart.
constexpr bool XidPrecedes(Xid a, Xid b) {
  if (a < kFirstNormalXid || b < kFirstNormalXid) return a < b;
  return static_cast<int32_t>(a - b) < 0;
}

// A byte position in the write-ahead log. 0 is before every record.
using Lsn = uint64_t;

namespace internal {

constexpr Xid NextXid(Xid xid) {
  return xid + 1 < kFirstNormalXid ? kFirstNormalXid : xid + 1;
}

// How many times NextXid takes `from` to `to`.
constexpr uint32_t XidDistance(Xid from, Xid to) {
  return to - from - (to < from ? kFirstNormalXid : 0);
}

constexpr Xid OlderXid(Xid a, Xid b) { return XidPrecedes(a, b) ? a : b; }

}  // namespace internal
}  // namespace lwsim

#endif  // LWSIM_XID_H_
