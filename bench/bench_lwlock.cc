#include "families.h"
#include "kit/benchmark/cases.h"
#include "lwsim/benchmark.h"

int main(int argc, char** argv) {
  lwsim::internal::RegisterLockCases();
  lwsim::internal::RegisterProcArrayCases({});
  lwsim::internal::RegisterClogCases({});
  lwsim::internal::RegisterWalInsertCases({});
  lwsim::internal::RegisterPgbenchCases();
  lwsim::internal::RegisterDesignComparison();
  lwsim::internal::RegisterSimulatorCases();
  lwsim::internal::RegisterCheckerCases();
  lwsim::internal::RegisterStudyCases();
  return lwsim::BenchmarkMain(argc, argv);
}
