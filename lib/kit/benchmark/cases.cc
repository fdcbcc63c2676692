#include "kit/benchmark/cases.h"

#include <atomic>
#include <utility>

#include "kit/benchmark/allocation.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/harness.h"
#include "lwsim/benchmark.h"
#include "lwsim/simulate.h"
#include "platform/status_macros.h"
#include "stats/counter_table.h"

namespace lwsim::internal {
namespace {

// Google Benchmark's threads run the trial. Its loop has a barrier at each end.
class NativeFixture : public benchmark::Fixture {
 public:
  NativeFixture(std::string name, MakeTrial make, std::string label)
      : name_(std::move(name)),
        make_(std::move(make)),
        label_(std::move(label)) {
    SetName(name_.c_str());
  }

 private:
  void BenchmarkCase(benchmark::State& state) override {
    const int thread = state.thread_index();
    if (thread == 0) {
      stats_ = std::make_unique<LockStats>();
      trial_ = make_(*stats_, state.threads(), BenchmarkFlags::Get().window);
      TableOf(*stats_).Clear(Native::ThreadIndex());  // The set-up's.
      bytes_ = 0;
    }
    while (RunOnce(state)) {
      const uint64_t before = BytesAllocated();
      trial_->Run(thread);
      bytes_ += BytesAllocated() - before;
    }
    if (thread != 0) return;
    Publish(state, name_,
            {trial_->Finish(), stats_->Totals(), stats_->ToString(), bytes_,
             label_});
    trial_.reset();
    stats_.reset();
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
  RegisterFixture(new NativeFixture(plan.prefix + name + "/native",
                                    std::move(native), label),
                  plan.native_threads);
  if (!simulated) return;
  RegisterHosted(plan.SimulatedName(name), plan.simulated_threads,
                 std::bind_front(SimulateTrial, plan, std::move(simulated)));
}

void RegisterMix(const CasePlan& plan, const std::string& name,
                 const LockTrials& trials, const LockMix& mix,
                 const std::string& label) {
  RegisterCases(plan, name, trials.native(mix),
                trials.simulated != nullptr ? trials.simulated(mix) : nullptr,
                label);
}

void RegisterLWLockCases(const CasePlan& plan, const LockTrials& trials) {
  RegisterMix(plan, "LWLock/Exclusive", trials, {1});
  RegisterMix(plan, "LWLock/Shared", trials, {0});
  RegisterMix(plan, "LWLock/OneWriteIn12", trials,
              {12, kTypicalHold, kTypicalThink});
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
