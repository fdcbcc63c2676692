// Reruns the recorded runs on real threads. The one input that is taken from a
// recording is its rate, which the statement cost is tuned to give.

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "native/host.h"
#include "run/run_resolved.h"
#include "studies/validation/recorded_runs.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

// Sets of runs, as bits.
enum Group : unsigned {
  kAny = 1,
  kLong = 2,
  kSimpleUpdate = 4,
  kSelectOnly = 8,
  kUnlogged = 16,
  kOneClient = 32,
  kSimpleProtocol = 64,
};

unsigned GroupsOf(const RecordedRun& run) {
  const auto when = [](bool condition, Group group) {
    return condition ? unsigned{group} : 0U;
  };
  return kAny | when(run.name.ends_with("-long"), kLong) |
         when(run.script == "simple-update", kSimpleUpdate) |
         when(run.script == "select-only", kSelectOnly) |
         when(run.unlogged, kUnlogged) | when(run.clients == 1, kOneClient) |
         when(run.Protocol() == "simple", kSimpleProtocol);
}

struct Target {
  std::string_view lock;
  char mode;
  double tolerance;
  unsigned applies_to;
  unsigned repeatable_in;  // Where no timing can change the count.
};

constexpr unsigned kSteady = kLong | kSimpleUpdate | kSelectOnly;

// In the order of RecordedRun::counts.
using Targets =
    std::array<Target, std::tuple_size_v<decltype(RecordedRun::counts)>>;

constexpr Targets kTargetsOf2011 = {{
    {"XidGen", 'X', 0.05, kAny, kAny},
    {"ProcArray", 'X', 0.05, kAny, kAny},
    {"SInvalRead", 'S', 0.05, kAny, kAny},
    {"WALInsert", 'X', 0.03, kLong | kSimpleUpdate | kUnlogged, kUnlogged},
    {"ProcArray", 'S', 0.05, kSteady | kOneClient, kOneClient | kSelectOnly},
    {"XactSLRU", 'X', 0.05, kLong, 0},
    {"XactSLRU", 'S', 0.30, kLong | kSimpleUpdate | kOneClient, 0},
    {"LockManager", 'X', 0.15, kSteady, kSelectOnly},
    {"LockFastPath", 'X', 0.15, kSteady, kAny},
    {"BufferMapping", 'S', 0.15, kSteady, kSelectOnly},
    {"BufferContent", 'S', 0.15, kSteady, kSelectOnly},
    {"BufferContent", 'X', 0.20, kLong, 0},
}};
// Here CLOG's lookups must be within a factor, and any count that is near zero
// must be so in ours.
constexpr Targets kLaterTargets = {{
    {"XidGen", 'X', 0.05, kAny, kAny},
    {"ProcArray", 'X', 0, 0, 0},
    {"SInvalRead", 'S', 0, 0, kAny},
    {"WALInsert", 'X', 0.05, kAny, kUnlogged | kSelectOnly},
    {"ProcArray", 'S', 0.10, kAny, kSelectOnly},
    {"XactSLRU", 'X', 0, 0, 0},
    {"XactSLRU", 'S', 0, kAny, kSelectOnly},
    {"LockManager", 'X', 0.15, kAny, kSelectOnly},
    {"LockFastPath", 'X', 0.05, kSimpleProtocol, kSimpleProtocol},
    {"BufferMapping", 'S', 0, 0, 0},
    {"BufferContent", 'S', 0, 0, 0},
    {"BufferContent", 'X', 0, 0, 0},
}};
constexpr double kLookupFactor = 1.5;
constexpr double kScanningTolerance = 0.20;  // For 9.4's ProcArray S.
constexpr double kSlack = 0.02;

bool IsLater(const RecordedRun& run) { return run.Server() != "pg2011"; }

RunOptions OptionsFor(const RecordedRun& run, int64_t transactions,
                      double statement_us) {
  RunOptions options = {
      .clients = run.clients,
      .scale = run.scale,
      .transactions = (transactions + run.clients / 2) / run.clients,
      .scripts = {std::string(run.script)},
      .protocol = std::string(run.Protocol()),
      .unlogged_tables = run.unlogged,
      .server = std::string(run.Server())};
  options.settings["shared_buffers"] = "2GB";
  // The recordings share one disk. 9.4's WAL writer, which syncs without rest,
  // made 17,614 rounds in 15 s. That is 850 us each, with 100 us of transfer.
  options.settings["wal_device_latency"] = "750us";
  options.settings["statement_cost"] =
      absl::StrCat(std::llround(statement_us), "us");
  if (!run.setting.first.empty()) options.settings.emplace(run.setting);
  return options;
}

// A run gives the time of a transaction; the part that is too much or too
// little is spread over its statements and the cores that work at once.
double CostAt(const RecordedRun& run, double tps) {
  const double statements = run.script == "tpcb-like"       ? 5
                            : run.script == "simple-update" ? 3
                                                            : 1;
  const double share_paid = run.Protocol() == "prepared" ? 0.5 : 1;
  return 1e6 * std::min(run.clients, HostCores()) / statements / share_paid /
         tps;
}

double BetterCost(const RecordedRun& run, double cost, const Result& result) {
  return std::max(0.0, cost + CostAt(run, run.tps) -
                           CostAt(run, result.tps.value_or(run.tps)));
}

// Pilots give a first cost. They are aged to the middle of the run, since its
// start is its slowest part. A short run is then repeated if its tps, and
// nothing else, is off.
absl::StatusOr<Result> RunAtRecordedRate(const RecordedRun& run,
                                         const RunHooks& hooks,
                                         RunOptions& options) {
  constexpr double kCloseEnough = 0.07;
  double cost = CostAt(run, run.tps) / 2;
  for (const int fraction : {40, 10}) {
    options = OptionsFor(run, run.transactions / fraction, cost);
    options.settings["aged_transactions"] =
        absl::StrCat(run.script == "select-only" ? 0 : run.transactions / 2);
    LWSIM_ASSIGN_OR_RETURN(const Result pilot, RunWhole(options, hooks));
    cost = BetterCost(run, cost, pilot);
  }
  for (int tries_left = (GroupsOf(run) & kLong) != 0 ? 0 : 2;; --tries_left) {
    options = OptionsFor(run, run.transactions, cost);
    absl::StatusOr<Result> result = RunWhole(options, hooks);
    if (!result.ok() || tries_left == 0 ||
        std::abs(result->tps.value_or(0) / run.tps - 1) < kCloseEnough) {
      return result;
    }
    cost = BetterCost(run, cost, *result);
  }
}

std::vector<Comparison> Compare(const RecordedRun& run, const Result& result) {
  std::vector<Comparison> comparisons = {
      {"tps", run.tps, result.tps.value_or(0), "tuned"}};
  const uint64_t* recorded = run.counts.data();
  for (const Target& target : IsLater(run) ? kLaterTargets : kTargetsOf2011) {
    const LockCounts counts = result.Lock(target.lock);
    const double theirs = static_cast<double>(*recorded++) /
                          static_cast<double>(run.transactions);
    Comparison& one = comparisons.emplace_back(Comparison{
        std::string(target.lock) + ' ' + target.mode, theirs,
        static_cast<double>(target.mode == 'S' ? counts.shacq : counts.exacq) /
            static_cast<double>(result.transactions.value_or(1)),
        "measured"});
    const bool is_near_zero = IsLater(run) && theirs < kSlack;
    if ((target.applies_to & GroupsOf(run)) == 0 && !is_near_zero) continue;
    one.slack = kSlack;
    one.tolerance = run.Server() == "pg9.4" && one.measure == "ProcArray S"
                        ? kScanningTolerance
                        : target.tolerance;
    one.is_repeatable = (target.repeatable_in & GroupsOf(run)) != 0;
    if (is_near_zero) {
      one.ceiling = theirs + kSlack;
    } else if (IsLater(run) && one.measure == "XactSLRU S") {
      one.floor = theirs / kLookupFactor;
      one.ceiling = theirs * kLookupFactor;
    }
  }
  return comparisons;
}

absl::StatusOr<CaseOutcome> Validate(const RecordedRun& run,
                                     const ValidationOptions& options) {
  constexpr int64_t kQuickTransactions = 5000;
  RunOptions ours = OptionsFor(run, kQuickTransactions, 0);
  ours.settings["round_trip"] = "1us";
  LWSIM_ASSIGN_OR_RETURN(const Result result,
                         options.quick
                             ? RunWhole(ours, options.hooks)
                             : RunAtRecordedRate(run, options.hooks, ours));
  CaseOutcome outcome = {CommandLineFor(ours), Compare(run, result)};
  std::erase_if(outcome.comparisons, [&](const Comparison& one) {
    return options.quick && !one.is_repeatable;
  });
  return outcome;
}

}  // namespace

std::vector<ValidationCase> RealServerCases() {
  std::vector<ValidationCase> cases;
  for (const RecordedRun& run : kRecordedRuns) {
    cases.push_back({std::string(run.Server()), std::string(run.name),
                     [&run](const ValidationOptions& options) {
                       return Validate(run, options);
                     }});
  }
  return cases;
}

}  // namespace lwsim::internal
