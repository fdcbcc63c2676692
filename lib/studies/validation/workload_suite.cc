// Sets each of workload_families.cc, simulated, beside its recording. Nothing
// is fitted or tuned.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "run/run_resolved.h"
#include "studies/validation/recorded_workloads.h"
#include "studies/validation/validation.h"
#include "studies/validation/workload_families.h"

namespace lwsim::internal {
namespace {

struct WorkloadMeasure {
  std::string_view lock;
  char mode;
  double
      tolerance;  // With 0, and unless it depends on overlap, it has no target.
  // It depends on overlap with these hot rows, or hotter.
  std::optional<HotRows> overlaps_from = {};
  // Acquisitions for each of a backend's catalog reads, in two runs of only 40
  // transactions.
  double per_catalog_read = 0;
};

// In the order of RecordedWorkload::counts.
constexpr std::array<WorkloadMeasure,
                     std::tuple_size_v<decltype(RecordedWorkload::counts)>>
    kWorkloadMeasures = {{
        {"ProcArray", 'S', 0.10, HotRows::kShared},
        {"ProcArray", 'X', 0.10},
        {"XidGen", 'X', 0.10},
        {"WALInsert", 'X', 0.10},
        {"LockManager", 'X', 0.10, HotRows::kQueuedFor},
        {"LockFastPath", 'X', 0.10, {}, 1.4},
        {"SubtransSLRU", 'X', 0.10},
        {"pg_stat_statements", 'S', 0.10},
        {"BufferMapping", 'S', 0.25, {}, 1},
        {"BufferMapping", 'X', 0},  // Mostly the real server's cold start.
        {"BufferContent", 'S', 0.25, {}, 1.2},
        {"BufferContent", 'X', 0.25},
        {"XactSLRU", 'S', 0, HotRows::kNone},
        {"SubtransSLRU", 'S', 0, HotRows::kNone},
        {"MultiXactGen", 'X', 0, HotRows::kNone},
    }};

// What one real backend takes in connecting and ours, which has no catalogs,
// does not.
double CostOfConnecting(const WorkloadMeasure& measure,
                        const RecordedWorkload& recorded,
                        const RunOptions& run) {
  // It enters the ProcArray and leaves it, as ours does outside the
  // measurement.
  if (measure.lock == "ProcArray" && measure.mode == 'X') return 2;
  if (measure.lock != "LockManager")
    return measure.per_catalog_read * recorded.catalog_reads;
  // With few fast-path slots, the catalogs' locks overflow them too.
  return run.settings.contains("max_locks_per_transaction") ? 220 : 44;
}

std::vector<Comparison> CompareWorkload(const RecordedWorkload& recorded,
                                        const RunOptions& run,
                                        const Result& result) {
  // A difference so small always passes, since connecting is only estimated.
  constexpr double kNegligible = 0.05;
  constexpr double kOverlapFactor = 2;
  std::vector<Comparison> comparisons;
  const uint64_t* total = recorded.counts.data();
  for (const WorkloadMeasure& measure : kWorkloadMeasures) {
    const double connecting =
        recorded.clients * CostOfConnecting(measure, recorded, run);
    const double theirs =
        std::max(0.0, static_cast<double>(*total++) - connecting) /
        static_cast<double>(recorded.transactions);
    const LockCounts counts = result.Lock(measure.lock);
    Comparison one = {
        std::string(measure.lock) + ' ' + measure.mode, theirs,
        static_cast<double>(measure.mode == 'S' ? counts.shacq : counts.exacq) /
            static_cast<double>(result.transactions.value_or(1))};
    // That neither takes a lock is no target met.
    if (std::max(theirs, one.ours) < kNegligible) continue;
    if (measure.overlaps_from && recorded.hot_rows >= *measure.overlaps_from) {
      one.floor = std::min(theirs / kOverlapFactor, theirs - kNegligible);
      one.ceiling = std::max(theirs * kOverlapFactor, theirs + kNegligible);
    } else if (measure.tolerance > 0) {
      one.tolerance = measure.tolerance;
      one.slack = kNegligible;
    }
    comparisons.push_back(one);
  }
  return comparisons;
}

absl::StatusOr<CaseOutcome> RerunWorkload(const RecordedWorkload& recorded,
                                          const ValidationOptions& options) {
  RunOptions run = WorkloadFamilies().at(recorded.name);
  run.clients = recorded.clients;
  run.transactions = recorded.transactions / recorded.clients;
  run.on = "epyc-2";
  run.server = "pg18";
  LWSIM_ASSIGN_OR_RETURN(const Result result, RunWhole(run, options.hooks));
  return CaseOutcome{CommandLineFor(run) + ", with files of its own",
                     CompareWorkload(recorded, run, result)};
}

}  // namespace

// They are short, so --quick leaves them whole.
std::vector<ValidationCase> WorkloadCases() {
  std::vector<ValidationCase> cases;
  cases.reserve(kRecordedWorkloads.size());
  for (const RecordedWorkload& recorded : kRecordedWorkloads) {
    cases.push_back({"workloads", absl::StrCat("workloads-", recorded.name),
                     [&recorded](const ValidationOptions& options) {
                       return RerunWorkload(recorded, options);
                     },
                     /*is_simulated=*/true});
  }
  return cases;
}

}  // namespace lwsim::internal
