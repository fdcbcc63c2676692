// Every design beside the best-known locks of other libraries, none of them
// counted: the others' sleeps cannot be seen, so counting would not be fair.

#include <shared_mutex>

#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "base/status_macros.h"
#include "families.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/harness.h"
#include "kit/benchmark/measured_run.h"
#include "kit/lock_trials.h"
#include "locks/designs.h"
#include "lwsim/locks.h"

#ifdef LWSIM_HAVE_TBB
#include <oneapi/tbb/rw_mutex.h>
#endif
#ifdef LWSIM_HAVE_NSYNC
#include <nsync_mu.h>
#endif

namespace lwsim::internal {
namespace {

// Abseil has since given its mutex the standard names, and deprecated these.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
struct AbslMutex {
  void lock() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.Lock(); }
  void unlock() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.Unlock(); }
  void lock_shared() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.ReaderLock(); }
  void unlock_shared() ABSL_NO_THREAD_SAFETY_ANALYSIS { mutex.ReaderUnlock(); }
  absl::Mutex mutex;
};
#pragma GCC diagnostic pop

#ifdef LWSIM_HAVE_NSYNC
struct NsyncMutex {
  void lock() { nsync::nsync_mu_lock(&mutex); }
  void unlock() { nsync::nsync_mu_unlock(&mutex); }
  void lock_shared() { nsync::nsync_mu_rlock(&mutex); }
  void unlock_shared() { nsync::nsync_mu_runlock(&mutex); }
  nsync::nsync_mu mutex{};
};
#endif

std::vector<std::pair<std::string, LockTrials>> Contenders() {
  return {
      {"AdaptiveLock", LockTrials::OfBare<AdaptiveLock<Native>>()},
      {"std::shared_mutex", LockTrials::OfBare<std::shared_mutex>()},
      {"absl::Mutex", LockTrials::OfBare<AbslMutex>()},
#ifdef LWSIM_HAVE_TBB
      {"tbb::rw_mutex", LockTrials::OfBare<tbb::rw_mutex>()},
#endif
#ifdef LWSIM_HAVE_NSYNC
      {"nsync", LockTrials::OfBare<NsyncMutex>()},
#endif
      {"AtomicLWLock", LockTrials::OfBare<AtomicLWLock<Native>>()},
      {"SpinLWLock", LockTrials::OfBare<SpinLWLock<Native>>()},
      {"TestFirstLWLock", LockTrials::OfBare<TestFirstLWLock<Native>>()},
      {"FixedSpinLWLock", LockTrials::OfBare<FixedSpinLWLock<Native>>()},
      {"LongSpinLWLock", LockTrials::OfBare<LongSpinLWLock<Native>>()},
      {"YieldLWLock", LockTrials::OfBare<YieldLWLock<Native>>()},
      {"RetryLWLock", LockTrials::OfBare<RetryLWLock<Native>>()},
      {"GrantLWLock", LockTrials::OfBare<GrantLWLock<Native>>()},
      {"FetchAddLock", LockTrials::OfBare<FetchAddLock<Native>>()},
      {"WriterPreferringLock",
       LockTrials::OfBare<WriterPreferringLock<Native>>()},
      {"PhaseFairLock", LockTrials::OfBare<PhaseFairLock<Native>>()},
      {"McsLock", LockTrials::OfBare<McsLock<Native>>()},
      {"SpinMcsLock", LockTrials::OfBare<SpinMcsLock<Native>>()},
      {"SpinTicketLock", LockTrials::OfBare<SpinTicketLock<Native>>()},
      {"CompactNumaLock", LockTrials::OfBare<CompactNumaLock<Native>>()},
      {"BravoLock", LockTrials::OfBare<BravoLock<Native>>()},
      {"SpinLock", LockTrials::OfBare<SpinLock<Native>>()},
  };
}

// Near the steady state at once, and without the rush of connections.
absl::StatusOr<Outcome> MeasureInEngine(const std::string& design,
                                        const std::string& machine,
                                        const std::string& server,
                                        int clients) {
  // Each of their pauses has to be simulated.
  const bool never_sleeps = design == "SpinMcsLock" ||
                            design == "SpinTicketLock" ||
                            design == "CompactNumaLock";
  LWSIM_ASSIGN_OR_RETURN(Outcome outcome,
                         MeasureRun({.seconds = never_sleeps ? 0.03 : 0.3,
                                     .on = machine,
                                     .server = server,
                                     .settings = {{"aged_transactions", "2000"},
                                                  {"branches_plan", "index"},
                                                  {"full_page_writes", "off"}},
                                     .locks = {{"all", design}}},
                                    clients));
  uint64_t worst_ns = 0;
  for (const LockCounts& lock : outcome.locks) {
    if (lock.times)
      worst_ns = std::max(worst_ns, lock.times->exclusive_wait.max_ns);
  }
  outcome.lwlock_lines.clear();
  outcome.label = absl::StrFormat("worst writer wait %d us", worst_ns / 1000);
  return outcome;
}

absl::StatusOr<Outcome> MeasureWorstWait(const LockDesign& design,
                                         LockMode mode, int /*threads*/) {
  LWSIM_ASSIGN_OR_RETURN(const Starvation starvation,
                         MeasureStarvation(design, mode));
  return Outcome{
      .measurement =
          {{1}, std::chrono::duration<double>(starvation.worst_wait).count()},
      .label = ToString(starvation, mode)};
}

}  // namespace

void RegisterDesignComparison() {
  // Debian's build has it on, at four times the cost.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  struct Case {
    std::string name;
    LockMix mix;
    std::vector<int> threads;
  };
  for (const Case& one : {Case{"Exclusive", {kAllWrites}, {1}},
                          Case{"Shared", {kNoWrites}, {1, 2}},
                          Case{"MixedEmpty", {kTypicalMix.writes}, {2, 8, 32}},
                          Case{"MixedHeld", kTypicalMix, {2, 8, 32}}}) {
    for (const auto& [name, trials] : Contenders()) {
      RegisterMix({.native_threads = one.threads},
                  "Designs/" + one.name + "/" + name, trials, one.mix,
                  "not counted");
    }
  }
  const CasePlan plan = {.default_machine = "xeon-64"};
  for (const RegisteredDesign& one : RegisteredDesigns()) {
    const std::string& name = one.design.name();
    RegisterHosted(
        plan.SimulatedName("Designs/Engine/" + name), {64},
        std::bind_front(MeasureInEngine, name, plan.Machine(), "pg2011"));
    RegisterHosted(
        plan.SimulatedName("Designs/EnginePg18/" + name), {64},
        std::bind_front(MeasureInEngine, name, plan.Machine(), "pg18"));
    for (const LockMode mode : {kExclusive, kShared}) {
      RegisterHosted(std::string(mode == kShared ? "Designs/ReaderWait/"
                                                 : "Designs/WriterWait/") +
                         name + "/simulated:xeon-64",
                     {1}, std::bind_front(MeasureWorstWait, one.design, mode));
    }
  }
}

}  // namespace lwsim::internal
