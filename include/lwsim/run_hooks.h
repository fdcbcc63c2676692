#ifndef LWSIM_RUN_HOOKS_H_
#define LWSIM_RUN_HOOKS_H_

#include <chrono>
#include <cstdint>
#include <functional>

namespace lwsim {
namespace internal {
class RunTrace;
}  // namespace internal

struct Progress {
  std::chrono::nanoseconds elapsed{};
  uint64_t transactions = 0;
  uint64_t unmeasured_transactions = 0;  // While it settles.
};

struct CompletedTransaction {
  int client = 0;
  uint64_t number = 0;                  // Within its client, from 0.
  int script = 0;                       // An index into RunOptions::scripts.
  std::chrono::nanoseconds finished{};  // Since the start of the run.
  // With a rate, latency counts from when the transaction was due, and `lag`
  // is how late it started.
  std::chrono::nanoseconds latency{};
  std::chrono::nanoseconds lag{};
};

// Ways to watch a run. They are called on the run's own threads.
struct RunHooks {
  // Called ten times a second. Return false to end the run early: clients
  // finish their transactions, and the result so far is checked and returned.
  std::function<bool(const Progress&)> on_progress = {};
  // Called by each client, so calls overlap.
  std::function<void(const CompletedTransaction&)> on_transaction = {};

  internal::RunTrace* trace = nullptr;  // For the library's own use.
};

}  // namespace lwsim

#endif  // LWSIM_RUN_HOOKS_H_
