// What LWSIM_TEST_LOCK asks of a design, apart from the checker. Each returns
// what it saw, or fails with what is wrong; kUnimplemented means that the
// design has nothing of the kind to test.

#ifndef LWSIM_LIB_KIT_LOCK_TRIALS_H_
#define LWSIM_LIB_KIT_LOCK_TRIALS_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "lwsim/lock_design.h"

namespace lwsim::internal {

absl::StatusOr<std::string> TestTryForms(const LockDesign& design);
absl::StatusOr<std::string> TestReadersOverlap(const LockDesign& design);
absl::StatusOr<std::string> TestInEngine(const LockDesign& design);
absl::StatusOr<std::string> TestStarvation(const LockDesign& design);
// A broken design can make this one hang.
absl::StatusOr<std::string> TestOnRealThreads(const LockDesign& design);

// One thread in one mode, against 63 that keep the lock held in the other, on
// xeon-64.
struct Starvation {
  static constexpr std::chrono::milliseconds kLength{10};

  uint64_t acquisitions = 0;
  std::chrono::nanoseconds worst_wait{};
  uint64_t most_overtaken = 0;  // By threads that asked later, in one wait.
  // At the end it had been waiting for more than half the time.
  bool is_starved = false;
};
absl::StatusOr<Starvation> MeasureStarvation(const LockDesign& design,
                                             LockMode mode);
std::string ToString(const Starvation& starvation, LockMode mode);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_LOCK_TRIALS_H_
