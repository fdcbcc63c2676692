// The whole workload at scale 100. A case is short and starts cold, with page
// images, sequential scans and no CLOG misses; `lwsim run` goes further.

#include <map>
#include <optional>

#include "families.h"
#include "kit/benchmark/allocation.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "lwsim/run.h"
#include "stats/dialect.h"

namespace lwsim::internal {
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
  for (const auto& [id, line] : sums) text += FormatLockLine(line);
  return text;
}

void Register(const std::string& name, RunOptions options) {
  const CasePlan plan;
  options.seconds =
      std::chrono::duration<double>(BenchmarkFlags::Get().window).count();
  RegisterHosted(name + "/native", plan.native_threads,
                 std::bind_front(MeasureRun, options));
  options.seconds = 1;
  options.on = plan.Machine();
  RegisterHosted(plan.SimulatedName(name), plan.simulated_threads,
                 std::bind_front(MeasureRun, options));
}

}  // namespace

absl::StatusOr<Outcome> MeasureRun(RunOptions options, int clients) {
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

void RegisterPgbenchCases() {
  Register("Pgbench/Permanent", {});
  Register("Pgbench/Unlogged", {.unlogged_tables = true});
  Register("Pgbench/SimpleUpdate", {.scripts = {"simple-update"}});
  Register("Pgbench/SelectOnly", {.scripts = {"select-only"}});
}

}  // namespace lwsim::internal
