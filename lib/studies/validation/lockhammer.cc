// The suites lockhammer-fitted and lockhammer-predicted: bare atomic
// instructions, which try a machine's caches with no server in the way.

#include <chrono>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/machine_settings.h"
#include "sim/simulation.h"
#include "studies/validation/lockhammer_curves.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

// The simulator orders every access, so none needs a memory order.
class alignas(128) HammeredWord {
 public:
  explicit HammeredWord(HammeredLock kind) : kind_(kind) {}

  void Acquire() {
    if (kind_ == HammeredLock::kRefcount) next_.fetch_add(1);
    while (kind_ == HammeredLock::kSwap && next_.exchange(1) != 0) {
    }
    if (kind_ != HammeredLock::kTicket) return;
    for (const uint32_t mine = next_.fetch_add(1); serving_.load() != mine;)
      Sim::Pause();
  }

  void Release() {
    constexpr auto kPlain = std::memory_order_release;
    if (kind_ == HammeredLock::kRefcount) next_.fetch_sub(1);
    if (kind_ == HammeredLock::kSwap) next_.store(0, kPlain);
    if (kind_ == HammeredLock::kTicket) serving_.store(++served_, kPlain);
  }

 private:
  const HammeredLock kind_;
  uint32_t served_ = 0;
  Atomic<Sim, uint32_t> next_{0};
  Atomic<Sim, uint32_t> serving_{0};
};

// Its threads fill both halves of a core before the next, so the machine is cut
// down to just those cores.
absl::StatusOr<double> Hammer(const HammerCurve& curve, int threads,
                              const ValidationOptions& options) {
  // What one thread takes for a turn with no lock and no wait.
  constexpr std::chrono::nanoseconds kLoop(18);
  const int turns = options.quick ? 50 : 500;
  RunOptions config = {.on = curve.machine, .cores = (threads + 1) / 2};
  options.ApplyTo(config);
  LWSIM_ASSIGN_OR_RETURN(const Machine machine, MachineFor(config, {}));
  const auto run = [&] {
    HammeredWord word(curve.lock);
    return Sim::RunThreads(threads, [&](int /*thread*/) {
      for (int turn = 0; turn < turns; ++turn) {
        word.Acquire();
        Sim::Work(std::chrono::nanoseconds(curve.inside_ns));
        word.Release();
        Sim::Work(std::chrono::nanoseconds(curve.outside_ns) + kLoop);
      }
    });
  };
  LWSIM_ASSIGN_OR_RETURN(const MachineUsage usage,
                         SimulateOn(machine, {}, run));
  return static_cast<double>(usage.elapsed_ns) / threads / turns;
}

bool IsFitted(const HammerCurve& curve) {
  return curve.lock != HammeredLock::kSwap;
}

absl::StatusOr<CaseOutcome> CompareHammer(const HammerCurve& curve,
                                          const ValidationOptions& options) {
  const char* basis = IsFitted(curve) ? "fitted" : "predicted";
  CaseOutcome outcome = {"ns for each acquisition", {}};
  for (size_t i = 0; i < curve.ns.size(); ++i) {
    LWSIM_ASSIGN_OR_RETURN(const double ns,
                           Hammer(curve, kHammerThreads[i], options));
    outcome.comparisons.push_back(
        {.measure = absl::StrCat("threads: ", kHammerThreads[i]),
         .recorded = curve.ns[i],
         .ours = ns,
         .basis = basis,
         .ceiling = 2 * curve.ns[i],
         .floor = curve.ns[i] / 2,
         .pool = absl::StrCat("lockhammer, ", basis),
         .pool_tolerance = 0.15});
  }
  return outcome;
}

}  // namespace

std::vector<ValidationCase> LockhammerCases() {
  constexpr const char* kNames[] = {"empty", "refcount", "swap", "ticket"};
  std::vector<ValidationCase> cases;
  for (const HammerCurve& curve : HammerCurves()) {
    // This one is all the time that the threads take to exit.
    if (curve.lock == HammeredLock::kEmpty && curve.inside_ns == 0) continue;
    cases.push_back(
        {IsFitted(curve) ? "lockhammer-fitted" : "lockhammer-predicted",
         absl::StrCat(curve.machine, "-",
                      kNames[static_cast<size_t>(curve.lock)], "-",
                      curve.inside_ns, "-", curve.outside_ns),
         [curve](const ValidationOptions& options) {
           return CompareHammer(curve, options);
         },
         /*is_simulated=*/true});
  }
  return cases;
}

}  // namespace lwsim::internal
