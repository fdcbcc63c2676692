// What differs between the releases of Google Benchmark, from 1.7 on.

#ifndef LWSIM_LIB_KIT_BENCHMARK_LIBRARY_VERSION_H_
#define LWSIM_LIB_KIT_BENCHMARK_LIBRARY_VERSION_H_

#include <benchmark/benchmark.h>

#include <string>

namespace lwsim::internal {

using ReportedRun = benchmark::BenchmarkReporter::Run;

// Before 1.9 the threads' manual times are averaged; since, they are summed. No
// header shows it, so the build defines this.
#ifdef LWSIM_BENCHMARK_AVERAGES_THREADS
inline constexpr bool kLibraryAveragesThreads = true;
#else
inline constexpr bool kLibraryAveragesThreads = false;
#endif

// 1.8 let a case be skipped without failing, and gave the minimum time a unit.
template <class Run = ReportedRun>
inline constexpr bool kLibraryIsBefore18 = requires(Run run) {
  run.error_occurred;
};

template <class Run>
bool HasFailed(const Run& run) {
  if constexpr (kLibraryIsBefore18<Run>) {
    return run.error_occurred;
  } else {
    return run.skipped == decltype(run.skipped)::SkippedWithError;
  }
}

template <class Run>
const std::string& FailureOf(const Run& run) {
  if constexpr (kLibraryIsBefore18<Run>) {
    return run.error_message;
  } else {
    return run.skip_message;
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_LIBRARY_VERSION_H_
