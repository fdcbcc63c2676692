// --steady: how long a run settles, and when it is measured.
//
// A server remembers far back. Its pages gain room for HOT updates only once
// each has been changed, and a checkpoint's page images come and go over
// hundreds of thousands of transactions. So most of that is fast-forwarded, at
// the pace of the windows between, which run in full.
//
//  1. Settling goes in stages, each twice as long as the last, until two agree.
//  2. Measuring takes windows at even steps of time, so that each phase of a
//     checkpoint's cycle has its true weight.

#ifndef LWSIM_LIB_SETTLING_STEADY_STATE_H_
#define LWSIM_LIB_SETTLING_STEADY_STATE_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

// How a client runs the transaction that it is about to begin.
enum class Phase : uint8_t { kFastForward, kWarmUp, kMeasure, kStop };

// Totals since the load, in every phase.
struct RunReading {
  std::chrono::nanoseconds now{};
  uint64_t transactions = 0;  // Begun.
  uint64_t steps = 0;         // As in Activity.
  uint64_t turns = 0;         // As SimTurnsTaken, or 0.
  uint64_t xids = 0;
  // Loaded pages that have changed, and buffers that have come into use.
  uint64_t first_touches = 0;
  uint64_t checkpoints = 0;  // Begun, if they have pages to write.
  uint64_t wal_position = 0;
  uint64_t wal_since_checkpoint = 0;
};

// What the policy needs of a run.
class SteeredRun {
 public:
  virtual ~SteeredRun() = default;

  virtual RunReading Read() = 0;
  // `pace` is the rate at which to fast-forward.
  virtual void Enter(Phase phase, double pace) = 0;
  // Returns false if the run is over.
  virtual bool Rest(std::chrono::nanoseconds time) = 0;
};

struct SteadyOptions {
  int clients = 1;
  // On real threads fast-forwarding goes at whatever speed it can, so its
  // stretches are counted in transactions.
  bool is_paced = true;
  // They may keep dead rows for ever, so a falling rate is soon believed.
  bool has_others_beside = false;
  bool is_brief = false;  // Two stages and a few windows, whatever they show.
};

// Returns once it has measured. The caller stops the clients.
Settling SteerToSteadyState(SteeredRun& run, const SteadyOptions& options,
                            std::vector<std::string>& notes);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_SETTLING_STEADY_STATE_H_
