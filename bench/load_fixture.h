// Turns a load into cases, on real threads and on the simulated machine.
//
// A load is a class template over a Platform. Load(stats, threads, shape)
// builds what is shared, and Connect(thread) returns that thread's step, a
// callable.

#ifndef LWSIM_BENCH_LOAD_FIXTURE_H_
#define LWSIM_BENCH_LOAD_FIXTURE_H_

#include <atomic>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "allocation.h"
#include "harness.h"
#include "lwsim/simulate.h"
#include "platform/status_macros.h"
#include "stats/counter_table.h"

namespace lwsim::bench {

template <Platform P, class Load>
class Trial {
 public:
  template <class Shape>
  Trial(int threads, const Shape& shape, std::chrono::nanoseconds length)
      : load_(stats_, threads, shape), window_(threads, length) {
    internal::TableOf(stats_).Clear(P::ThreadIndex());  // The set-up's.
  }

  // Returns the thread's steps.
  uint64_t Run(int thread) {
    auto step = load_.Connect(thread);
    const uint64_t before = BytesAllocated();
    const uint64_t steps = window_.Run(thread, std::move(step));
    // Simulated threads share one real one, so its count cannot be theirs.
    if (std::is_same_v<P, Native>) bytes_ += BytesAllocated() - before;
    return steps;
  }

  Outcome Finish() const {
    return {window_.Finish(), stats_.Totals(), stats_.ToString(), bytes_};
  }

 private:
  LockStats stats_;
  Load load_;
  internal::Window<P> window_;
  std::atomic<uint64_t> bytes_{0};
};

// Google Benchmark's own loop gives every thread the same count. Here its
// threads run one window instead, and then own up to the steps that they made.
template <class Load, class Shape>
class NativeFixture : public benchmark::Fixture {
 public:
  NativeFixture(std::string name, Shape shape, std::chrono::nanoseconds length)
      : name_(std::move(name)), shape_(shape), length_(length) {
    SetName(name_.c_str());
  }

 private:
  void BenchmarkCase(benchmark::State& state) override {
    const int thread = state.thread_index();
    if (thread == 0) {
      trial_ = std::make_unique<Trial<Native, Load>>(state.threads(), shape_,
                                                     length_);
    }
    state.end();  // The barrier at the start of the loop, which starts the
                  // clock.
    const auto steps =
        static_cast<benchmark::IterationCount>(trial_->Run(thread));
    while (state.KeepRunningBatch(steps)) {  // It ends in a barrier too.
    }
    if (thread == 0)
      Publish(state, name_, std::exchange(trial_, nullptr)->Finish());
  }

  const std::string name_;
  const Shape shape_;
  const std::chrono::nanoseconds length_;
  std::unique_ptr<Trial<Native, Load>> trial_;
};

template <template <class> class Load, class Shape>
void RegisterLoad(const std::string& name, const Shape& shape,
                  const Flags& flags) {
  auto* native = benchmark::internal::RegisterBenchmarkInternal(
      new NativeFixture<Load<Native>, Shape>(name, shape, flags.window));
  native->UseRealTime();
  for (const int threads : kNativeThreads) native->Threads(threads);

  RegisterHosted(
      SimulatedName(name, flags), kSimulatedThreads,
      [shape, machine = flags.machine](int threads) -> absl::StatusOr<Outcome> {
        Outcome outcome;
        const auto simulate = [&] {
          Trial<Sim, Load<Sim>> trial(threads, shape, kSimulatedWindow);
          absl::Status status =
              Sim::RunThreads(threads, [&](int thread) { trial.Run(thread); });
          outcome = trial.Finish();
          return status;
        };
        LWSIM_RETURN_IF_ERROR(
            Simulate({.machine = machine}, simulate).status());
        return outcome;
      });
}

}  // namespace lwsim::bench

#endif  // LWSIM_BENCH_LOAD_FIXTURE_H_
