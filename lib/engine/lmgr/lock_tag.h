// What heavyweight locks are taken on, and which modes conflict.

#ifndef LWSIM_LIB_ENGINE_LMGR_LOCK_TAG_H_
#define LWSIM_LIB_ENGINE_LMGR_LOCK_TAG_H_

#include <array>
#include <cstdint>

#include "plan/lock_modes.h"
#include "stats/wait_events.h"

namespace lwsim::internal {

// The numbers go into the hash, and so choose a lock's partition.
enum class LockTagType : uint8_t {
  kRelation = 0,
  kVirtualXid = 1,
  kTransaction = 2,
  kTuple = 4,
  kExtension = 5,
  kAdvisory = 6,
  kSpeculative = 7,
};

using LockTag = uint64_t;

// `object` has at most 56 bits.
constexpr LockTag TagOf(LockTagType type, uint64_t object) {
  return object << 8 | static_cast<uint64_t>(type);
}
constexpr LockTagType TypeOf(LockTag tag) {
  return static_cast<LockTagType>(tag & 0xff);
}
constexpr uint64_t ObjectOf(LockTag tag) { return tag >> 8; }

constexpr WaitEvent WaitEventOf(LockTag tag) {
  switch (TypeOf(tag)) {
    case LockTagType::kRelation:
      return WaitEvent::kLockRelation;
    case LockTagType::kVirtualXid:
      return WaitEvent::kLockVirtualXid;
    case LockTagType::kTransaction:
      return WaitEvent::kLockTransactionId;
    case LockTagType::kTuple:
      return WaitEvent::kLockTuple;
    case LockTagType::kExtension:
      return WaitEvent::kLockExtend;
    case LockTagType::kAdvisory:
      return WaitEvent::kLockAdvisory;
    case LockTagType::kSpeculative:
      break;
  }
  return WaitEvent::kLockSpecToken;
}

using ModeMask = uint8_t;

constexpr size_t IndexOf(HeavyMode mode) {
  return static_cast<size_t>(mode) - 1;
}
constexpr ModeMask MaskOf(HeavyMode mode) {
  return static_cast<ModeMask>(1U << IndexOf(mode));
}

// LockConflicts. AccessShare is the lowest bit.
constexpr ModeMask ConflictsOf(HeavyMode mode) {
  constexpr std::array<ModeMask, 8> kConflicts = {
      0b1000'0000, 0b1100'0000, 0b1111'0000, 0b1111'1000,
      0b1110'1100, 0b1111'1100, 0b1111'1110, 0b1111'1111};
  return kConflicts[IndexOf(mode)];
}

// Weak relation locks never conflict with one another, and so may take the fast
// path. Strong ones conflict with some of those.
constexpr bool IsWeak(HeavyMode mode) {
  return mode < HeavyMode::kShareUpdateExclusive;
}
constexpr bool IsStrong(HeavyMode mode) {
  return mode > HeavyMode::kShareUpdateExclusive;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_LOCK_TAG_H_
