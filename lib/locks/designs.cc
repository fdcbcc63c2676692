#include "locks/designs.h"

#include <atomic>
#include <mutex>

#include "base/text.h"
#include "lwsim/locks.h"

namespace lwsim {
namespace internal {
namespace {

struct Registry {
  std::mutex mutex;
  std::atomic<DesignLoader> loader{nullptr};
  std::vector<RegisteredDesign> designs = {
      {LockDesign::Of<SpinLWLock>("SpinLWLock"),
       "the LWLock of 7.2 to 9.4: a spinlock, a queue and releaseOK"},
      {LockDesign::Of<AtomicLWLock>("AtomicLWLock"),
       "the LWLock from 9.5 on, as in 18: one atomic word"},
      {LockDesign::Of<ListWalkLWLock>("ListWalkLWLock"),
       "AtomicLWLock up to 15: a waiter walks the queue to leave it"},
      {LockDesign::Of<GrantLWLock>("GrantLWLock"),
       "the first LWLock: a release grants it to the first waiters"},
      {LockDesign::Of<RetryLWLock>("RetryLWLock"),
       "SpinLWLock without releaseOK"},
      {LockDesign::Of<TestFirstLWLock>("TestFirstLWLock"),
       "SpinLWLock, reading before each retry of its spinlock"},
      {LockDesign::Of<FixedSpinLWLock>("FixedSpinLWLock"),
       "SpinLWLock, sleeping 10 ms after 100 spins"},
      {LockDesign::Of<LongSpinLWLock>("LongSpinLWLock"),
       "SpinLWLock, sleeping 10 ms after 1,000 spins"},
      {LockDesign::Of<YieldLWLock>("YieldLWLock"),
       "SpinLWLock, yielding after 100 spins"},
      {LockDesign::Of<SpinLock>("SpinLock"),
       "the bare spinlock with its spin delay; exclusive only"},
      {LockDesign::Of<FetchAddLock>("FetchAddLock"),
       "readers enter with one fetch-and-add"},
      {LockDesign::Of<WriterPreferringLock>("WriterPreferringLock"),
       "no reader enters while a writer waits"},
      {LockDesign::Of<PhaseFairLock>("PhaseFairLock"),
       "readers and writers take turns"},
      {LockDesign::Of<McsLock>("McsLock"), "a queue lock; exclusive only"},
      {LockDesign::Of<SpinMcsLock>("SpinMcsLock"), "McsLock, never sleeping"},
      {LockDesign::Of<SpinTicketLock>("SpinTicketLock"),
       "a ticket lock that never sleeps; exclusive only"},
      {LockDesign::Of<CompactNumaLock>("CompactNumaLock"),
       "a queue lock that prefers the holder's node; exclusive only"},
      {LockDesign::Of<BravoLock>("BravoLock"),
       "AtomicLWLock under BRAVO's reader bias"},
      {LockDesign::Of<AdaptiveLock>("AdaptiveLock"),
       "our own: reader bias, and fairness only for running threads"},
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

void SetDesignLoader(DesignLoader loader) { TheRegistry().loader = loader; }

absl::StatusOr<LockDesign> FindOrLoadDesign(std::string_view name,
                                            bool is_simulated) {
  absl::StatusOr<LockDesign> design = FindDesign(name);
  const DesignLoader loader = TheRegistry().loader;
  if (design.ok() || loader == nullptr || name.find(':') == name.npos)
    return design;
  return loader(name, is_simulated);
}

std::string_view MissingTryForm(const LockDesign& design, LockMode mode) {
  for (const LockOps& ops : DesignAccess::OpsOf(design)) {
    if (ops.try_lock[mode] == nullptr)
      return mode == kShared ? "try_lock_shared" : "try_lock";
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
