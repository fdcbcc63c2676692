#include "stats/catalog.h"

#include <array>

#include "platform/text.h"

namespace lwsim::internal {
namespace {

constexpr std::array kLockKinds = {
    kBufFreelistLock,  kXidGenLock,           kProcArrayLock,
    kSInvalReadLock,   kWalInsertLock,        kWalWriteLock,
    kClogControlLock,  kSubtransControlLock,  kBufferMappingLock,
    kLockManagerLock,  kClogBufferLock,       kSubtransBufferLock,
    kBufferIoLock,     kBufferContentLock,    kFastPathLock,
    kMultiXactGenLock, kCheckpointerCommLock, kWalBufMappingLock};

std::string_view WithoutLockSuffix(std::string_view name) {
  constexpr std::string_view kSuffix = "Lock";
  if (name.size() > kSuffix.size() &&
      SameName(name.substr(name.size() - kSuffix.size()), kSuffix)) {
    name.remove_suffix(kSuffix.size());
  }
  return name;
}

}  // namespace

std::span<const LockKind> LockKinds() { return kLockKinds; }

const LockKind* FindLockKind(std::string_view name) {
  name = WithoutLockSuffix(name);
  for (const LockKind& kind : kLockKinds) {
    if (SameName(name, kind.name) ||
        SameName(name, WithoutLockSuffix(kind.label))) {
      return &kind;
    }
  }
  return nullptr;
}

int64_t LockId(const LockKind& kind, int part, int64_t shared_buffers,
               int backend) {
  if (kind.id_rule == IdRule::kPerBackend) {
    return kind.first_id + 2 * shared_buffers + backend;
  }
  return kind.first_id + part;
}

}  // namespace lwsim::internal
