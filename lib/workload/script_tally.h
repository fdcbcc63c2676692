#ifndef LWSIM_LIB_WORKLOAD_SCRIPT_TALLY_H_
#define LWSIM_LIB_WORKLOAD_SCRIPT_TALLY_H_

#include <vector>

#include "base/reservation.h"
#include "lwsim/internal/histogram.h"
#include "lwsim/result.h"
#include "plan/script.h"
#include "stats/time_summary.h"

namespace lwsim::internal {

// Each script's own latencies and failures. A client writes only to its own.
class ScriptTally {
 public:
  ScriptTally(const std::vector<Script>& scripts, size_t clients)
      : scripts_(scripts),
        clients_(clients),
        cells_(Reserve<Cell>(clients * scripts.size())) {}

  void Add(int client, size_t script, std::chrono::nanoseconds latency) {
    At(client, script).latencies.Record(static_cast<uint64_t>(latency.count()));
  }
  void AddFailure(int client, size_t script) { ++At(client, script).failures; }

  // Once the clients are done.
  std::vector<ScriptResult> Finish(double seconds) {
    std::vector<ScriptResult> results;
    for (size_t script = 0; script < scripts_.size(); ++script) {
      ScriptResult& result = results.emplace_back();
      Histogram latencies;
      for (size_t client = 0; client < clients_; ++client) {
        const Cell& cell = At(static_cast<int>(client), script);
        latencies.Merge(cell.latencies);
        result.failures += cell.failures;
      }
      result.name = scripts_[script].name;
      result.weight = scripts_[script].weight;
      result.transactions = latencies.count();
      result.tps =
          seconds > 0 ? static_cast<double>(latencies.count()) / seconds : 0;
      result.latency = Summarize(latencies);
    }
    return results;
  }

 private:
  struct alignas(128) Cell {
    Histogram latencies;
    uint64_t failures;
  };

  Cell& At(int client, size_t script) {
    return cells_[static_cast<size_t>(client) * scripts_.size() + script];
  }

  const std::vector<Script>& scripts_;
  const size_t clients_;
  const Reservation<Cell> cells_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SCRIPT_TALLY_H_
