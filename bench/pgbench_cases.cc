// The whole workload at scale 100. A case is short and starts cold, with page
// images, sequential scans and no CLOG misses; `lwsim run` goes further.

#include <map>
#include <optional>

#include "allocation.h"
#include "families.h"
#include "lwsim/run.h"
#include "stats/counter_table.h"

namespace lwsim::bench {
namespace {

struct alignas(128) ClientTally {
  uint64_t transactions = 0;
  uint64_t bytes_at_first = 0;
  uint64_t bytes_at_last = 0;
};

std::string SummedLines(const Result& result) {
  std::map<int64_t, LockLine> sums;
  for (const std::vector<LockLine>& lines : result.lines_by_client) {
    for (const LockLine& line : lines) {
      LockLine& sum = sums[line.id];
      sum = {line.id, sum.shacq + line.shacq, sum.exacq + line.exacq,
             sum.blk + line.blk};
    }
  }
  std::string text;
  for (const auto& [id, line] : sums) text += internal::FormatLockLine(line);
  return text;
}

absl::StatusOr<Outcome> Measure(RunOptions options, int clients) {
  options.clients = clients;
  const bool is_native = options.on == "native";
  std::vector<ClientTally> tallies(static_cast<size_t>(clients));
  const absl::StatusOr<Result> result =
      Run(options, {.on_transaction = [&](const CompletedTransaction& done) {
            ClientTally& tally = tallies[static_cast<size_t>(done.client)];
            if (is_native) tally.bytes_at_last = BytesAllocated();
            if (tally.transactions++ == 0)
              tally.bytes_at_first = tally.bytes_at_last;
          }});
  if (!result.ok()) return result.status();
  Outcome outcome = {
      {{}, result->seconds.value_or(0)}, result->locks, SummedLines(*result)};
  for (const ClientTally& tally : tallies) {
    outcome.measurement.steps_by_thread.push_back(tally.transactions);
    outcome.bytes_allocated += tally.bytes_at_last - tally.bytes_at_first;
  }
  return outcome;
}

void Register(const std::string& name, RunOptions options, const Flags& flags) {
  options.seconds = std::chrono::duration<double>(flags.window).count();
  RegisterHosted(name, kNativeThreads, std::bind_front(Measure, options));
  options.seconds = 1;
  options.on = flags.machine;
  RegisterHosted(SimulatedName(name, flags), kSimulatedThreads,
                 std::bind_front(Measure, options));
}

}  // namespace

void RegisterPgbench(const Flags& flags) {
  Register("Pgbench/Permanent", {}, flags);
  Register("Pgbench/Unlogged", {.unlogged_tables = true}, flags);
  Register("Pgbench/SimpleUpdate", {.scripts = {"simple-update"}}, flags);
  Register("Pgbench/SelectOnly", {.scripts = {"select-only"}}, flags);
}

}  // namespace lwsim::bench
