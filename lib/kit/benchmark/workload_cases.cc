#include <functional>

#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "kit/benchmark/measured_run.h"
#include "lwsim/benchmark.h"

namespace lwsim {

bool BenchmarkWorkload(const std::string& name, RunOptions options,
                       const std::vector<int>& clients) {
  internal::CasePlan plan;
  if (!clients.empty()) plan.native_threads = plan.simulated_threads = clients;
  if (options.on != "native") plan.default_machine = options.on;
  internal::RegisterWorkloadCases(plan, name, std::move(options));
  return true;
}

void internal::RegisterWorkloadCases(const CasePlan& plan,
                                     const std::string& name,
                                     RunOptions options) {
  const bool has_length = options.seconds || options.transactions;
  if (options.on == "native") {
    if (!has_length) {
      options.seconds =
          std::chrono::duration<double>(BenchmarkFlags::Get().window).count();
    }
    RegisterHosted(name + "/native", plan.native_threads,
                   std::bind_front(MeasureRun, options));
  }
  if (!has_length) options.seconds = 1;
  options.on = plan.Machine();
  RegisterHosted(plan.SimulatedName(name), plan.simulated_threads,
                 std::bind_front(MeasureRun, options));
}

}  // namespace lwsim
