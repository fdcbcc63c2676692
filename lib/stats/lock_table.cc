#include "stats/lock_table.h"

#include <vector>

#include "base/text.h"
#include "stats/lock_names.h"

namespace lwsim::internal {
namespace {

const std::vector<LockKind>* NewListOf(bool spinlocks) {
  auto* kinds = new std::vector<LockKind>{
#define LWSIM_LOCK(constant, ...) constant,
#include "stats/lock_table.inc"
#undef LWSIM_LOCK
  };
  std::erase_if(*kinds,
                [&](auto& one) { return one.is_spinlock != spinlocks; });
  return kinds;
}

const LockKind* FindAmong(std::span<const LockKind> kinds,
                          std::string_view name) {
  for (const LockKind& kind : kinds) {
    if (SameName(kind.name, name) || SameName(kind.label, name)) return &kind;
  }
  return nullptr;
}

}  // namespace

std::span<const LockKind> LockKinds() {
  static const auto* const kinds = NewListOf(false);
  return *kinds;
}

std::span<const LockKind> SpinlockKinds() {
  static const auto* const kinds = NewListOf(true);
  return *kinds;
}

const LockKind* FindLockKind(std::string_view name) {
  return FindAmong(LockKinds(), NameForLabel(name).value_or(name));
}

const LockKind* FindSpinlockKind(std::string_view name) {
  return FindAmong(SpinlockKinds(), name);
}

}  // namespace lwsim::internal
