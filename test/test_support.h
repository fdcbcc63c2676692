#ifndef LWSIM_TEST_TEST_SUPPORT_H_
#define LWSIM_TEST_TEST_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <fstream>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/sanitizers.h"
#include "lwsim/check.h"
#include "lwsim/counted.h"
#include "lwsim/lock_design.h"
#include "lwsim/locks.h"
#include "lwsim/run.h"
#include "lwsim/simulate.h"

#ifdef LWSIM_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

namespace lwsim::test {

using std::chrono::nanoseconds;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& value) {
  return value.status();
}

#define ASSERT_OK(value) ASSERT_EQ(StatusOf(value), absl::OkStatus())
#define EXPECT_OK(value) EXPECT_EQ(StatusOf(value), absl::OkStatus())

// The message, after the name of the code.
template <class T>
std::string ErrorOf(const T& value) {
  return StatusOf(value).ToString();
}

inline double PerTransaction(const Result& result, uint64_t count) {
  return static_cast<double>(count) /
         static_cast<double>(result.transactions.value_or(1));
}

// Output is wrapped, so a path's length must not depend on the process.
inline std::string TemporaryPath(const std::string& name) {
  return ::testing::TempDir() + std::to_string(10'000'000 + getpid()) + "-" +
         name;
}

inline std::string WriteFile(const std::string& name,
                             const std::string& bytes) {
  std::string path = TemporaryPath(name);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

// A machine with round figures, so that times can be worked out by hand.
inline const char* const kRoundMachine = LWSIM_TEST_DATA "/round.json";

// Within a simulation: runs each function on a thread of its own, from time 0.
inline void RunScript(const std::vector<std::function<void()>>& threads) {
  EXPECT_OK(Sim::RunThreads(static_cast<int>(threads.size()),
                            [&](int number) { threads[number](); }));
}

inline absl::StatusOr<MachineUsage> OnRoundMachine(
    const std::function<void()>& main, int cores = 16) {
  return Simulate({.machine = kRoundMachine, .cores = cores}, [&] {
    main();
    return absl::OkStatus();
  });
}

// Keeps the calling simulated thread busy until then.
inline void At(nanoseconds time) { Sim::Work(time - Sim::Now()); }

// An aborted simulation drops its stacks, and with them what they own.
#ifdef LWSIM_ADDRESS_SANITIZER
using ExpectLeaks = __lsan::ScopedDisabler;
#else
struct [[maybe_unused]] ExpectLeaks {};
#endif

}  // namespace lwsim::test

#endif  // LWSIM_TEST_TEST_SUPPORT_H_
