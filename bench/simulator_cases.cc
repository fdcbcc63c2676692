// The simulator's own speed, in the host's CPU time: a step is one simulated
// lock acquisition, and for comparison one switch in a bare ring of fibers.
// simulator_speed.sh counts the instructions of the same three kinds of run.

#include <array>
#include <boost/context/fiber.hpp>
#include <ctime>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "families.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/harness.h"
#include "lwsim/run.h"
#include "native/host.h"
#include "studies/explain/explain.h"

namespace lwsim::internal {
namespace {

using boost::context::fiber;

double CpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) / 1e9;
}

Measurement MeasureRing() {
  constexpr size_t kFibers = 32;
  constexpr uint64_t kSwitches = 10'000'000;
  std::array<fiber, kFibers + 1> ring;  // The last is the caller's own.
  size_t from = kFibers;
  uint64_t switches = 0;
  for (size_t me = 0; me < kFibers; ++me) {
    ring[me] = fiber([&, me](fiber&& previous) -> fiber {
      for (;;) {
        ring[std::exchange(from, me)] = std::move(previous);
        const size_t next =
            ++switches < kSwitches ? (me + 1) % kFibers : kFibers;
        previous = std::move(ring[next]).resume();
      }
    });
  }
  const double start = CpuSeconds();
  const fiber last = std::move(ring[0]).resume();
  return {{switches}, CpuSeconds() - start};
}

// pgbench with a client for each core. The clock runs from the first
// transaction to the last, so loading and ageing are left out.
absl::StatusOr<Outcome> MeasurePgbench(RunOptions options, int cores) {
  options.clients = cores;
  options.cores = cores;
  options.transactions = 32'768 / cores;
  uint64_t left = 32'768;
  double start = 0;
  double end = 0;
  const absl::StatusOr<Result> result = Run(
      options, {.on_transaction = [&](const CompletedTransaction& /*done*/) {
        if (start == 0) start = CpuSeconds();
        if (--left == 0) end = CpuSeconds();
      }});
  if (!result.ok()) return result.status();
  uint64_t acquisitions = 0;
  for (const LockCounts& lock : result->locks)
    acquisitions += lock.shacq + lock.exacq;
  Outcome outcome = {{{acquisitions}, end - start}, result->locks};
  outcome.label = absl::StrFormat(
      "%.1f bare switches each",
      MeasureRing().Throughput() / outcome.measurement.Throughput());
  return outcome;
}

// In real time, on all the host's cores. A step is one whole explanation.
absl::StatusOr<Outcome> MeasureExplain() {
  const std::chrono::nanoseconds start = Native::Now();
  const absl::StatusOr<Explanation> explanation =
      Explain({.clients = 64, .on = "xeon-64", .server = "pg18"},
              {.jobs = static_cast<size_t>(HostCores())});
  if (!explanation.ok()) return explanation.status();
  Outcome outcome = {
      {{1}, std::chrono::duration<double>(Native::Now() - start).count()}};
  outcome.label = absl::StrCat(explanation->Results().size(), " steady runs");
  return outcome;
}

}  // namespace

void RegisterSimulatorCases() {
  RegisterHosted("Simulator/FiberRing", {1},
                 [](int /*threads*/) { return Outcome{MeasureRing()}; });
  const auto add = [](const char* kind, const RunOptions& options, int cores) {
    RegisterHosted(absl::StrCat("Simulator/", kind, "/cores:", cores), {1},
                   [options, cores](int /*threads*/) {
                     return MeasurePgbench(options, cores);
                   });
  };
  RunOptions steady = {.unlogged_tables = true,
                       .on = CasePlan().Machine(),
                       .settings = {{"aged_transactions", "400000"}}};
  add("Acquisition", steady, 32);
  add("Acquisition", steady, 256);
  steady.unlogged_tables = false;
  add("PermanentAcquisition", steady, 32);
  add("Pg18Acquisition", {.on = "epyc-96", .server = "pg18"}, 256);
  RegisterHosted("Explain/TpcbLike/clients:64", {1},
                 [](int /*threads*/) { return MeasureExplain(); });
}

}  // namespace lwsim::internal
