#include "kit/benchmark/cases.h"

#include <atomic>
#include <utility>

#include "base/status_macros.h"
#include "kit/benchmark/allocation.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "lwsim/benchmark.h"
#include "lwsim/simulate.h"
#include "stats/counter_table.h"

namespace lwsim::internal {
namespace {

// Google Benchmark's threads run the trial. Its loop has a barrier at each end.
class NativeCase {
 public:
  NativeCase(std::string name, MakeTrial make, std::string label)
      : name_(std::move(name)),
        make_(std::move(make)),
        label_(std::move(label)) {}

  void Run(benchmark::State& state) {
    const int thread = state.thread_index();
    absl::Status status;
    if (thread == 0) status = Guarded([&] { return SetUp(state.threads()); });
    while (RunOnce(state)) {
      if (trial_ == nullptr) continue;
      const uint64_t before = BytesAllocated();
      trial_->Run(thread);
      bytes_ += BytesAllocated() - before;
    }
    if (thread != 0) return;
    if (!status.ok()) return Publish(state, name_, status);
    Publish(state, name_,
            Outcome{trial_->Finish(), stats_->Totals(), stats_->ToString(),
                    bytes_, label_});
    trial_.reset();
    stats_.reset();
  }

 private:
  absl::Status SetUp(int threads) {
    stats_ = std::make_unique<LockStats>();
    trial_ = make_(*stats_, threads, BenchmarkFlags::Get().window);
    TableOf(*stats_).Clear(Native::ThreadIndex());  // The set-up's counts.
    bytes_ = 0;
    return absl::OkStatus();
  }

  const std::string name_;
  const MakeTrial make_;
  const std::string label_;
  std::unique_ptr<LockStats> stats_;
  std::unique_ptr<Trial> trial_;
  std::atomic<uint64_t> bytes_{0};
};

absl::StatusOr<Outcome> SimulateTrial(const CasePlan& plan,
                                      const MakeTrial& make, int threads) {
  Outcome outcome;
  const auto simulate = [&] {
    LockStats stats;
    const std::unique_ptr<Trial> trial =
        make(stats, threads, plan.simulated_length);
    TableOf(stats).Clear(Sim::ThreadIndex());
    absl::Status status =
        Sim::RunThreads(threads, [&](int thread) { trial->Run(thread); });
    outcome = {trial->Finish(), stats.Totals(), stats.ToString()};
    return status;
  };
  LWSIM_RETURN_IF_ERROR(
      Simulate({.machine = plan.Machine()}, simulate).status());
  return outcome;
}

}  // namespace

std::string CasePlan::Machine() const {
  return BenchmarkFlags::Get().machine.value_or(default_machine);
}

std::string CasePlan::SimulatedName(const std::string& name) const {
  return prefix + name + "/simulated:" +
         BenchmarkFlags::Get().machine_name.value_or(default_machine);
}

void RegisterCases(const CasePlan& plan, const std::string& name,
                   MakeTrial native, MakeTrial simulated,
                   const std::string& label) {
  const std::string native_name = plan.prefix + name + "/native";
  RegisterWindowed(native_name, plan.native_threads,
                   std::bind_front(&NativeCase::Run,
                                   std::make_shared<NativeCase>(
                                       native_name, std::move(native), label)));
  if (!simulated) return;
  RegisterHosted(plan.SimulatedName(name), plan.simulated_threads,
                 std::bind_front(SimulateTrial, plan, std::move(simulated)));
}

void RegisterMix(const CasePlan& plan, const std::string& name,
                 const LockTrials& trials, const LockMix& mix,
                 const std::string& label) {
  const LockMix applied = BenchmarkFlags::Get().Applied(mix);
  RegisterCases(
      plan, name, trials.native(applied),
      trials.simulated != nullptr ? trials.simulated(applied) : nullptr, label);
}

void RegisterLWLockCases(const CasePlan& plan, const LockTrials& trials) {
  RegisterMix(plan, "LWLock/Exclusive", trials, {kAllWrites});
  RegisterMix(plan, "LWLock/Shared", trials, {kNoWrites});
  RegisterMix(plan, "LWLock/OneWriteIn12", trials, kTypicalMix);
}

void RegisterDesignCases(const LockDesign& design, const LockTrials& trials) {
  // A lock that only spins takes seconds for one step once threads far
  // outnumber cores, and each of its pauses has to be simulated.
  const CasePlan plan = {.prefix = design.name() + "/",
                         .design = design,
                         .native_threads = {1, 2, 8},
                         .simulated_threads = {1, 8, 32, 64},
                         .default_machine = "xeon-64",
                         .simulated_length = std::chrono::milliseconds(10)};
  // The name may be the library's own.
  RegisterLockDesign(design).IgnoreError();
  RegisterLWLockCases(plan, trials);
  RegisterProcArrayCases(plan);
  RegisterClogCases(plan);
  RegisterWalInsertCases(plan);
}

}  // namespace lwsim::internal
