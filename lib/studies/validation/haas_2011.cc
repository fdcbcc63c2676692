#include "studies/validation/haas_2011.h"

#include <algorithm>
#include <memory>
#include <span>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/command_line.h"
#include "studies/validation/run_cache.h"

namespace lwsim::internal {
namespace {

struct ProfileLine {
  std::string_view lock;
  double shacq;
  double exacq;
  double blk;
};

struct Profile {
  double transactions;  // Its exclusive acquisitions of XidGen or ProcArray.
  double all_blk;
  std::span<const ProfileLine> lines;
};

// The mail says that the first was without commit records, but it has one WAL
// insertion per transaction, and the unlogged rate at 32 clients.
constexpr ProfileLine kUnloggedLines[] = {
    {"ProcArray", 28'667'307, 2'628'524, 3'356'651},
    {"XactSLRU", 84'913'908, 4'539'551, 2'119'423},
    {"WALInsert", 0, 2'628'615, 85'220},
    {"XidGen", 0, 2'628'381, 36'027}};
constexpr ProfileLine kPermanentLines[] = {
    {"WALInsert", 0, 8'440'615, 1'726'896},
    {"ProcArray", 15'168'924, 1'367'303, 1'555'799},
    {"XactSLRU", 58'376'164, 2'122'076, 1'130'974}};
constexpr Profile kUnloggedProfile = {2'628'381, 6'180'335, kUnloggedLines};
constexpr Profile kPermanentProfile = {1'367'303, 4'886'107, kPermanentLines};

double BlockingShare(const Result& result, std::string_view lock) {
  uint64_t all = 0;
  for (const LockCounts& counts : result.locks) all += counts.blk;
  return 100 * static_cast<double>(result.Lock(lock).blk) /
         static_cast<double>(std::max<uint64_t>(all, 1));
}

void CompareProfile(const Profile& profile, bool is_fitted,
                    const Result& result,
                    std::vector<Comparison>& comparisons) {
  const char* basis = is_fitted ? "fitted" : "predicted";
  for (const ProfileLine& line : profile.lines) {
    const std::string lock(line.lock);
    const LockCounts ours = result.Lock(lock);
    const double share = 100 * line.blk / profile.all_blk;
    const bool is_major = share > 10;
    const auto add = [&](const char* what, double recorded, uint64_t count,
                         double tolerance) {
      comparisons.push_back(
          {lock + what, recorded / profile.transactions,
           static_cast<double>(count) /
               static_cast<double>(result.transactions.value_or(1)),
           basis, is_major ? tolerance : 0});
    };
    if (is_major) {
      // A real server on 2 cores did not reach the study's CLOG lookups either.
      const double clog_tolerance = is_fitted ? 0.40 : 0;
      if (line.shacq > 0) {
        add(" S", line.shacq, ours.shacq,
            lock == "XactSLRU" ? clog_tolerance : 0.15);
      }
      add(" X", line.exacq, ours.exacq, 0.15);
    }
    add(" blk", line.blk, ours.blk, is_fitted ? 0.15 : 0.30);
    if (!is_major) continue;
    comparisons.push_back({lock + " % of blk", share,
                           BlockingShare(result, lock), basis, 0,
                           is_fitted ? 5.0 : 8.0});
  }
}

class Study {
 public:
  const absl::StatusOr<Result>& ResultOf(char tables, int clients,
                                         const ValidationOptions& options) {
    return cache_.ResultOf(OptionsOf(StudyCellOf(tables, clients), options),
                           options.hooks);
  }

  absl::StatusOr<CaseOutcome> Cell(const StudyCell& cell,
                                   const ValidationOptions& options) {
    if (options.quick && cell.tables != 'u') return CaseOutcome();
    const auto& result = ResultOf(cell.tables, cell.clients, options);
    LWSIM_RETURN_IF_ERROR(result.status());
    return CaseOutcome{CommandLineFor(OptionsOf(cell, options)),
                       CompareWithStudy(cell, *result)};
  }

  // 8 clients mostly scan branches. This shows what that plan costs them, and
  // has no target.
  absl::StatusOr<CaseOutcome> CellByIndex(const StudyCell& cell,
                                          const ValidationOptions& options) {
    if (options.quick) return CaseOutcome();
    RunOptions run = OptionsOf(cell, options);
    run.settings["branches_plan"] = "index";
    const auto& result = cache_.ResultOf(run, options.hooks);
    LWSIM_RETURN_IF_ERROR(result.status());
    return CaseOutcome{CommandLineFor(run),
                       {{.measure = "tps",
                         .recorded = cell.tps,
                         .ours = result->tps.value_or(0)}}};
  }

  absl::StatusOr<CaseOutcome> Shapes(const ValidationOptions& options) {
    if (options.quick) return CaseOutcome();
    for (const StudyCell& cell : kStudyCells) {
      LWSIM_RETURN_IF_ERROR(
          ResultOf(cell.tables, cell.clients, options).status());
    }
    CaseOutcome outcome = {
        "ratios of tps between the cells; each must be below 1", {}};
    const auto slower = [&](const StudyCell& a, const StudyCell& b) {
      outcome.comparisons.push_back(
          {.measure = absl::StrCat(NameOf(a), " / ", NameOf(b)),
           .recorded = a.tps / b.tps,
           .ours = ResultOf(a.tables, a.clients, options)->tps.value_or(0) /
                   ResultOf(b.tables, b.clients, options)->tps.value_or(1),
           .basis = IsFitted(a) && IsFitted(b) ? "fitted" : "predicted",
           .ceiling = 1});
    };
    for (const StudyCell& a : kStudyCells) {
      for (const StudyCell& b : kStudyCells) {
        const bool logs_more = (a.tables == 'p' && b.tables == 'u') ||
                               (a.tables == 'u' && b.tables == 'h');
        if (a.tables == b.tables ? a.clients == 80 && b.clients == 32
                                 : a.clients == b.clients && logs_more) {
          slower(a, b);
        }
      }
    }
    return outcome;
  }

  static std::string NameOf(const StudyCell& cell) {
    return absl::StrCat(std::string(1, cell.tables), "-c", cell.clients);
  }

 private:
  static RunOptions OptionsOf(const StudyCell& cell,
                              const ValidationOptions& options) {
    RunOptions run = options.quick ? StudyWindow(cell) : StudyRun(cell);
    run.fit = options.fit;
    options.ApplyTo(run);
    return run;
  }

  RunCache cache_;
};

}  // namespace

const StudyCell& StudyCellOf(char tables, int clients) {
  return *std::find_if(kStudyCells.begin(), kStudyCells.end(),
                       [&](const StudyCell& one) {
                         return one.tables == tables && one.clients == clients;
                       });
}

RunOptions StudyRun(const StudyCell& cell) {
  RunOptions options = {.clients = cell.clients,
                        .seconds = 300,
                        .unlogged_tables = cell.tables != 'p',
                        .on = "opteron-32"};
  if (cell.tables == 'h') options.settings["commit_record"] = "off";
  return options;
}

// With few clients, CLOG misses cost next to nothing, so age hardly matters.
RunOptions StudyWindow(const StudyCell& cell) {
  RunOptions options = StudyRun(cell);
  options.seconds = cell.clients > 8 ? 4 : 2;
  options.settings["aged_transactions"] =
      std::to_string(cell.clients > 8 ? kStudyAge : 2000);
  return options;
}

std::vector<Comparison> CompareWithStudy(const StudyCell& cell,
                                         const Result& result) {
  std::vector<Comparison> comparisons = {
      {"tps", cell.tps, result.tps.value_or(0),
       IsFitted(cell) ? "fitted" : "predicted", IsFitted(cell) ? 0.10 : 0.20}};
  if (cell.tables == 'u' && cell.clients == 32 && result.usage) {
    CompareProfile(kUnloggedProfile, /*is_fitted=*/true, result, comparisons);
    // The mail says only that it was substantially below 100%.
    comparisons.push_back({.measure = "% of CPU in use",
                           .recorded = std::nullopt,
                           .ours = PercentOfCpuInUse(*result.usage),
                           .basis = "fitted",
                           .ceiling = 75});
  } else if (cell.tables == 'p' && cell.clients >= 32) {
    CompareProfile(kPermanentProfile, /*is_fitted=*/false, result, comparisons);
    comparisons.push_back(
        {.measure = "next blk / WALInsert's",
         .recorded = kPermanentLines[1].blk / kPermanentLines[0].blk,
         .ours = std::max(BlockingShare(result, "ProcArray"),
                          BlockingShare(result, "XactSLRU")) /
                 BlockingShare(result, "WALInsert"),
         .basis = "predicted",
         .ceiling = 1});
  }
  return comparisons;
}

std::vector<ValidationCase> Haas2011Cases() {
  const auto study = std::make_shared<Study>();
  std::vector<ValidationCase> cases;
  for (const StudyCell& cell : kStudyCells) {
    cases.push_back({"haas-2011", "haas-2011-" + Study::NameOf(cell),
                     [study, &cell](const ValidationOptions& options) {
                       return study->Cell(cell, options);
                     },
                     /*is_simulated=*/true});
    if (cell.clients != 8) continue;
    cases.push_back({"haas-2011", cases.back().name + "-index",
                     [study, &cell](const ValidationOptions& options) {
                       return study->CellByIndex(cell, options);
                     },
                     /*is_simulated=*/true});
  }
  cases.push_back({"haas-2011", "haas-2011-shapes",
                   [study](const ValidationOptions& options) {
                     return study->Shapes(options);
                   },
                   /*is_simulated=*/true});
  return cases;
}

}  // namespace lwsim::internal
