// The whole workload at scale 100. A case is short and starts cold, with page
// images, sequential scans and no CLOG misses; `lwsim run` goes further.

#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "families.h"
#include "kit/benchmark/allocation.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "lwsim/run.h"
#include "run/versions.h"
#include "stats/dialect.h"

namespace lwsim::internal {
namespace {

struct alignas(128) ClientTally {
  uint64_t transactions = 0;
  uint64_t bytes_at_first = 0;
  uint64_t bytes_at_last = 0;
};

std::string SummedLines(const Result& result) {
  std::map<std::pair<std::string_view, int64_t>, LockLine> sums;
  for (const std::vector<LockLine>& lines : result.lines_by_client) {
    for (const LockLine& line : lines) {
      const auto [at, is_new] =
          sums.emplace(std::pair(line.tranche, line.id), line);
      if (is_new) continue;
      for (const auto counter :
           {&LockLine::shacq, &LockLine::exacq, &LockLine::blk,
            &LockLine::spindelay, &LockLine::dequeue_self}) {
        at->second.*counter += line.*counter;
      }
    }
  }
  const LineFormat format = ReleaseOrDefault(result.config.server).Format();
  std::string text;
  for (const auto& [name, line] : sums) text += FormatLockLine(line, format);
  return text;
}

void Register(const std::string& name, RunOptions options,
              const CasePlan& plan = {}) {
  options.seconds =
      std::chrono::duration<double>(BenchmarkFlags::Get().window).count();
  RegisterHosted(name + "/native", plan.native_threads,
                 std::bind_front(MeasureRun, options));
  options.seconds = 1;
  options.on = plan.Machine();
  RegisterHosted(plan.SimulatedName(name), plan.simulated_threads,
                 std::bind_front(MeasureRun, options));
}

// These structures exist only inside a server, so their variants are set side
// by side under SELECTs, which stress them most.
void RegisterVariants(
    const std::string& family, const SettingTexts& common,
    const std::vector<std::pair<std::string, SettingTexts>>& variants) {
  const CasePlan plan = {.native_threads = {8}, .simulated_threads = {32}};
  for (const auto& [name, switches] : variants) {
    RunOptions options = {
        .scale = 10, .scripts = {"select-only"}, .settings = switches};
    options.settings.insert(common.begin(), common.end());
    Register(absl::StrCat(family, "/", name), options, plan);
  }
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
  for (const ServerVersion& version : ServerVersions()) {
    Register("Versions/" + version.name, {.server = version.name},
             {.native_threads = {8}, .simulated_threads = {32}});
  }
  // Each with the 2011 bottlenecks of the other two out of its way.
  // clang-format off
  RegisterVariants("Buffers", {{"shared_buffers", "16MB"}, {"fast_path", "all"}, {"sinval_has_messages", "on"}},
                   {{"LwlockSweep", {}},
                    {"UnlockedLook", {{"buffer_unlocked_look", "on"}}},
                    {"SpinlockSweep", {{"buffer_sweep", "spinlock"}}},
                    {"AtomicSweep", {{"buffer_sweep", "atomic"}, {"buffer_unlocked_look", "on"}}},
                    {"NoFreeList", {{"buffer_sweep", "atomic"}, {"buffer_free_list", "off"}}},
                    {"Partitions128", {{"buffer_partitions", "128"}}},
                    {"Padded", {{"lock_padding", "128"}}},
                    {"AtomicPins", {{"buffer_atomic_pins", "on"}}}});
  RegisterVariants("LockManager", {{"sinval_has_messages", "on"}},
                   {{"NoFastPath", {{"fast_path", "off"}}},
                    {"FastRelations", {}},
                    {"FastVirtualXids", {{"fast_path", "all"}}}});
  RegisterVariants("Invalidation", {{"fast_path", "all"}},
                   {{"Locked", {}},
                    {"HasMessages", {{"sinval_has_messages", "on"}}}});
  // clang-format on
}

}  // namespace lwsim::internal
