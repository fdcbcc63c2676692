#ifndef LWSIM_RESULT_H_
#define LWSIM_RESULT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lwsim/lock_stats.h"
#include "lwsim/machine_usage.h"
#include "lwsim/run_options.h"

namespace lwsim {

// One line of LWLOCK_STATS.
struct LockLine {
  int64_t id = 0;  // From 9.4, an index in the tranche; from 10, an address.
  uint64_t shacq = 0;
  uint64_t exacq = 0;
  uint64_t blk = 0;
  uint64_t spindelay = 0;
  uint64_t dequeue_self = 0;
  int part = 0;  // Which partition, slot or backend.
  // These two view constants.
  std::string_view lock = {};     // Empty for a lock of your own.
  std::string_view tranche = {};  // Empty before 9.4.
};

// Times are in seconds since the start of the run. A part that the run did not
// reach is empty.
struct CheckpointTimes {
  double began = 0;
  std::optional<double> sync_began;
  std::optional<double> ended;
  uint64_t buffers_written = 0;
};

// One transaction, for a scatter plot.
struct LatencySample {
  double finished = 0;  // In seconds since the start of the run.
  uint64_t latency_ns = 0;
};

// The course of a run.
struct Timeline {
  // Transactions completed in each step. A step is a second, doubled as often
  // as it takes to keep them to 4,096. The last may be cut short.
  double step_seconds = 1;
  std::vector<uint64_t> transactions;
  TimeSummary latency;
  // Up to 2,000, in order of time: a uniform sample, and the slowest 100.
  std::vector<LatencySample> latency_samples;
  std::vector<CheckpointTimes> checkpoints;
  // From pgbench's progress lines, which give rates and not counts: each step's
  // rate before it was rounded to `transactions`.
  std::vector<double> tps = {};
};

// How often sessions were seen in one wait event. It is no count of sleeps.
struct WaitSamples {
  std::string type;   // "LWLock", "IO" and so on; empty if the table has none.
  std::string event;  // For a lock, its name. Empty if they were not waiting.
  std::string label;  // As the server spelt it.
  uint64_t samples = 0;
};

// One script's share of a run.
struct ScriptResult {
  std::string name;
  uint32_t weight = 1;
  uint64_t transactions = 0;
  uint64_t failures = 0;  // They are not among the transactions.
  double tps = 0;
  TimeSummary latency = {};
};

// Whether a run's rate is one that the server would keep up.
struct Settling {
  bool is_settled = false;
  // The rate late in the run over that earlier on: 1 is level.
  double trend = 1;

  // The rest is only for `steady`. How far off the rate may be, as a share of
  // it, with 95% confidence; empty for whole cycles that were measured in full.
  std::optional<double> margin = {};
  uint64_t unmeasured_transactions = 0;
  uint64_t windows = 0;
  uint64_t checkpoint_cycles = 0;
};

// What a run did. docs/results.md describes each field.
struct Result {
  // By name or label in any letter case. All zero if there is no such lock.
  LockCounts Lock(std::string_view name) const;

  std::string source;  // "native", "simulated" or "log"
  // Run(config) repeats the run: every setting is spelled out. What a log does
  // not say is zero or empty.
  RunOptions config;
  int cores = 0;
  bool interrupted = false;

  // A run always gives these three; a server's log might not.
  std::optional<double> seconds;
  std::optional<uint64_t> transactions;
  std::optional<double> tps;

  // Client backends only: summed, and as each would print its own.
  std::vector<LockCounts> locks;
  std::vector<std::vector<LockLine>> lines_by_client;

  std::optional<Timeline> timeline;  // Of runs, and of pgbench's figures.

  // For a simulated run: what the machine did, and its figures after the fit.
  std::optional<MachineUsage> usage;
  std::map<std::string, std::vector<double>> machine;

  // Events behind the counts, such as "row_waits" and "wal_bytes".
  std::map<std::string, uint64_t> activity;
  // The self-checks, which all passed, and how many items each examined.
  std::map<std::string, uint64_t> checks;
  // What a reader must know to interpret the figures.
  std::vector<std::string> notes;

  // Of a log: its heading or its file's name,
  std::string title;
  // its "grand total" line, which also covers the locks that it does not list,
  std::optional<LockCounts> grand_total;
  // and the rows of `lwsim stats --by`, each labelled as one lock or process.
  std::vector<LockCounts> breakdown;

  // From a table of wait events, the most sampled first.
  std::vector<WaitSamples> wait_samples = {};
  // The bare spinlocks that clients took, which LWLOCK_STATS does not see.
  // `blk` counts the acquisitions that had to spin.
  std::vector<LockCounts> spinlocks = {};
  // Those of -b, and then those of -f.
  std::vector<ScriptResult> scripts = {};

  // Nanoseconds by state, such as "CPU" and "LWLock:ProcArray". They add up to
  // clients times `seconds`.
  std::map<std::string, uint64_t> client_time = {};
  // Those of them that were spent waiting for rows, by table.
  std::map<std::string, uint64_t> row_wait_time = {};
  // Nanoseconds for which "wal_device" and "data_device" were busy. If they are
  // one disk, each has its whole time.
  std::map<std::string, uint64_t> device_time = {};
  std::optional<Settling> settling = {};  // Of runs.
};

// The three forms of `lwsim run --format`. Each ends in a newline.
std::string ToText(const Result& result);
std::string ToJson(const Result& result);
std::string ToLwlockStats(const Result& result);

}  // namespace lwsim

#endif  // LWSIM_RESULT_H_
