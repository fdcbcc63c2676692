// Telling a stuck simulation from a slow one.

#ifndef LWSIM_LIB_SIM_WATCHDOG_H_
#define LWSIM_LIB_SIM_WATCHDOG_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/labels.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

// Audits the threads, once they have together waited or polled so often.
class Watchdog {
 public:
  enum class Sign : uint8_t {
    kWaits,  // Pauses, yields and sleeps.
    // Also atomic accesses that let others run, for loops that never pause.
    // Honest work makes those too, so the audits are much further apart.
    kPolls,
  };

  Watchdog(Sign sign, Ticks time_limit) : sign_(sign), limit_(time_limit) {}

  void MakeRoomFor(size_t threads) { seen_.resize(threads); }

  // Returns whether an audit is due.
  bool Count(int64_t signs) { return (left_ -= signs) <= 0; }

  // Whether, since the last audit, every thread has been blocked, has stayed
  // inside one acquisition, or has spun without changing anything.
  bool FindsLivelock(std::span<Thread* const> threads, Ticks now);

 private:
  struct Seen {
    uint64_t signs = 0;
    uint64_t effects = 0;
  };

  int64_t Period() const {
    return sign_ == Sign::kWaits ? 2'000'000 : 20'000'000;
  }
  Seen Look(const Thread& thread) const;
  bool IsStuck(const Thread& thread, const Seen& before) const;

  const Sign sign_;
  const Ticks limit_;
  int64_t left_ = Period();
  Ticks last_audit_ = 0;
  std::vector<Seen> seen_;  // By thread index, at the last audit.
};

// A line for each set of unfinished threads that are in the same plight.
std::string WhoWaitsForWhat(std::span<Thread* const> threads,
                            const Labels& labels);

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_WATCHDOG_H_
