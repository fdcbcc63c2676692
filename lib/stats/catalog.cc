#include "stats/catalog.h"

#include <array>

#include "stats/lock_names.h"

namespace lwsim::internal {
namespace {

constexpr std::array kLockKinds = {
    kBufFreelistLock,  kXidGenLock,           kProcArrayLock,
    kSInvalReadLock,   kWalInsertLock,        kWalWriteLock,
    kClogControlLock,  kSubtransControlLock,  kBufferMappingLock,
    kLockManagerLock,  kClogBufferLock,       kSubtransBufferLock,
    kBufferIoLock,     kBufferContentLock,    kFastPathLock,
    kMultiXactGenLock, kCheckpointerCommLock, kWalBufMappingLock};

}  // namespace

std::span<const LockKind> LockKinds() { return kLockKinds; }

const LockKind* FindLockKind(std::string_view name) {
  const std::optional<std::string_view> known = NameForLabel(name);
  for (const LockKind& kind : kLockKinds) {
    if (kind.name == known) return &kind;
  }
  return nullptr;
}

}  // namespace lwsim::internal
