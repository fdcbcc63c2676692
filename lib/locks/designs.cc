#include "locks/designs.h"

#include <mutex>

#include "lwsim/locks.h"
#include "platform/text.h"

namespace lwsim {
namespace internal {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<RegisteredDesign> designs = {
      {LockDesign::Of<SpinLWLock>("SpinLWLock"),
       "the LWLock of 7.2 to 9.4: a spinlock, a queue and releaseOK"},
      {LockDesign::Of<SpinLock>("SpinLock"),
       "the bare spinlock with its spin delay; exclusive only"},
  };
};

Registry& TheRegistry() {
  static auto* const registry = new Registry();
  return *registry;
}

}  // namespace

std::vector<RegisteredDesign> RegisteredDesigns() {
  Registry& registry = TheRegistry();
  const std::lock_guard guard(registry.mutex);
  return registry.designs;
}

absl::StatusOr<LockDesign> FindDesign(std::string_view name) {
  std::vector<std::string> names;
  for (const RegisteredDesign& entry : RegisteredDesigns()) {
    if (SameName(entry.design.name(), name)) return entry.design;
    names.push_back(entry.design.name());
  }
  return UnknownName("lock design", name, names);
}

std::string_view MissingTryForm(const LockDesign& design) {
  for (const LockOps& ops : DesignAccess::OpsOf(design)) {
    if (ops.try_lock[kExclusive] == nullptr) return "try_lock";
    if (ops.try_lock[kShared] == nullptr) return "try_lock_shared";
  }
  return "";
}

}  // namespace internal

absl::Status RegisterLockDesign(const LockDesign& design) {
  if (design.name().empty()) {
    return absl::InvalidArgumentError("a registered design needs a name");
  }
  internal::Registry& registry = internal::TheRegistry();
  const std::lock_guard guard(registry.mutex);
  for (const internal::RegisteredDesign& entry : registry.designs) {
    if (internal::SameName(entry.design.name(), design.name())) {
      return absl::AlreadyExistsError("there is already a lock design named " +
                                      internal::Quoted(entry.design.name()));
    }
  }
  registry.designs.push_back({design, "registered by this program"});
  return absl::OkStatus();
}

}  // namespace lwsim
