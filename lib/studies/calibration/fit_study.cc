#include "studies/calibration/fit_study.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "run/parallel.h"
#include "run/run_resolved.h"
#include "studies/calibration/search.h"
#include "studies/validation/haas_2011.h"

namespace lwsim::internal {
namespace {

// clang-format off
constexpr std::array<FittedFigure, 10> kSearched = {{
    {"statement_ns", 100e3, 300e3, "from 2 to 6 times a current CPU's"},
    {"code_slowdown", 2.5, 7, "as its statements are to a current CPU's"},
    {"full_load_slowdown", 1, 1.8, "for what a busy machine's cores take from one another: L3 cache, links and memory"},
    {"access_ns", 2, 20, "from an L1 hit to an L3 hit"},
    {"directory_ns", 60, 290, "up to two more two-hop transfers"},
    {"cold_code_ns", 100, 3000, "from 5 to 150 misses in the instruction cache and the TLB"},
    {"backend_kb", 100, 500, "up to its L2 cache, since it must hold the planner's code too"},
    {"page_copy_ns", 6e3, 40e3, "for 8 kB from any node, and the calls to open and close the file"},
    {"wake_call_ns", 2e3, 20e3, "from a futex to a crowded System V semaphore"},
    {"wake_ns", 3e3, 40e3, "from a halted core to a deep idle state"}}};
// They always have one value.
constexpr std::array<FittedFigure, 2> kDiskSpeeds = {{
    {"wal_mb_per_second", 5, 500, "the one disk's speed, from an old one to an array"},
    {"data_mb_per_second", 5, 500, "the one disk's speed, from an old one to an array"}}};
// clang-format on

// The quickest first. The rate of 8 clients is left out: it is decided by the
// plan for branches, which takes minutes to settle.
constexpr std::array kUnloggedCells = {kStudyCells[0], kStudyCells[2],
                                       kStudyCells[3]};
static_assert(std::all_of(kUnloggedCells.begin(), kUnloggedCells.end(),
                          IsFitted));
constexpr StudyCell kPermanentCell = kStudyCells[6];
static_assert(kPermanentCell.tables == 'p' && IsFitted(kPermanentCell));

// In units of its tolerance. A figure with no target counts for a little.
double ErrorOf(const Comparison& one) {
  constexpr double kLoose = 1.5;  // In natural logarithms: a factor of 4.5.
  if (one.ceiling) return std::max(0.0, 1 + 10 * (one.ours / *one.ceiling - 1));
  const double recorded = one.recorded.value_or(one.ours);
  if (!one.HasTarget())
    return std::log(std::max(one.ours / recorded, 1e-3)) / kLoose;
  return (one.ours - recorded) / std::max(one.slack, one.tolerance * recorded);
}

constexpr size_t kEnoughFits = 5;
constexpr double kUntried = -1;

struct Finalist {
  Fit fit;
  double worst_error = 0;
  absl::Status status;
};

class Fitter {
 public:
  Fitter(Machine machine, const FitOptions& options)
      : machine_(std::move(machine)), options_(options) {
    machine_.fits.clear();
  }

  absl::StatusOr<std::vector<Finalist>> FindFinalists() const {
    const SearchPlan plan = PlanSearch(
        kSearched, machine_, options_.quick ? 2 : 6, options_.quick ? 15 : 60);
    LWSIM_ASSIGN_OR_RETURN(const auto bests,
                           Search(plan, [this](const Point& point) {
                             return Try(FitAt(kSearched, point));
                           }));
    std::vector<Finalist> finalists;
    finalists.reserve(bests.size());
    for (const Sample& sample : bests) {
      finalists.push_back(
          {FitAt(kSearched, sample.point), sample.WorstError(), {}});
    }
    return finalists;
  }

  // At full length. It stops at the first miss.
  absl::Status Confirm(Finalist& finalist) const {
    finalist.worst_error = 0;
    for (const StudyCell& cell : kUnloggedCells) {
      if (finalist.worst_error > 1) break;
      LWSIM_ASSIGN_OR_RETURN(const auto comparisons,
                             Compare(cell, StudyRun(cell), finalist.fit));
      std::string line =
          absl::StrCat("full length, ", cell.clients, " clients, ",
                       DescribeFit(finalist.fit), ":");
      for (const Comparison& one : comparisons) {
        absl::StrAppendFormat(&line, " %s %.4g%s;", one.measure, one.ours,
                              one.Misses() ? " MISS" : "");
        if (!one.HasTarget()) continue;
        finalist.worst_error =
            std::max(finalist.worst_error, std::abs(ErrorOf(one)));
      }
      options_.log(line);
    }
    return finalist.worst_error > 1 ? absl::OkStatus() : FitDiskSpeed(finalist);
  }

 private:
  absl::StatusOr<std::vector<Comparison>> Compare(const StudyCell& cell,
                                                  const RunOptions& run,
                                                  const Fit& fit) const {
    LWSIM_ASSIGN_OR_RETURN(const auto result, RunWhole(run, options_.hooks,
                                                       WithFit(machine_, fit)));
    std::vector<Comparison> comparisons = CompareWithStudy(cell, result);
    std::erase_if(comparisons,
                  [](const Comparison& one) { return one.basis != "fitted"; });
    return comparisons;
  }

  absl::StatusOr<Errors> Try(const Fit& fit) const {
    Sample sample;
    std::string worst;
    for (const StudyCell& cell : kUnloggedCells) {
      LWSIM_ASSIGN_OR_RETURN(const auto comparisons,
                             Compare(cell, StudyWindow(cell), fit));
      for (const Comparison& one : comparisons) {
        sample.errors.push_back(ErrorOf(one));
        if (std::abs(sample.errors.back()) < sample.WorstError()) continue;
        worst = absl::StrFormat("%s at %d clients, %+.2f", one.measure,
                                cell.clients, sample.errors.back());
      }
    }
    options_.log(absl::StrFormat("window, %s: the worst is %s of its tolerance",
                                 DescribeFit(fit), worst));
    return sample.errors;
  }

  // Where the device limits a run, tps is about proportional to its speed.
  absl::Status FitDiskSpeed(Finalist& finalist) const {
    double speed = machine_.wal_mb_per_second;
    double error = 0;
    for (int attempt = 0; attempt < 4; ++attempt) {
      for (const FittedFigure& one : kDiskSpeeds)
        finalist.fit[one.figure] = one.Tidied(speed);
      LWSIM_ASSIGN_OR_RETURN(
          const auto tps,
          Compare(kPermanentCell, StudyRun(kPermanentCell), finalist.fit));
      options_.log(absl::StrFormat("full length, permanent, %s: tps %.0f",
                                   DescribeFit(finalist.fit),
                                   tps.front().ours));
      error = std::abs(ErrorOf(tps.front()));
      if (error < 0.7) break;
      speed *= kPermanentCell.tps / tps.front().ours;
    }
    finalist.worst_error = std::max(finalist.worst_error, error);
    return absl::OkStatus();
  }

  Machine machine_;
  const FitOptions& options_;
};

}  // namespace

absl::StatusOr<Machine> FitToStudy(Machine machine, const FitOptions& options) {
  const Fitter fitter(machine, options);
  LWSIM_ASSIGN_OR_RETURN(std::vector<Finalist> finalists,
                         fitter.FindFinalists());
  if (options.quick) {
    machine.description += ". Its fits have not been confirmed";
  } else {
    std::atomic<size_t> passed{0};
    InParallel(finalists.size(), [&](size_t i) {
      Finalist& one = finalists[i];
      one.worst_error = kUntried;
      if (passed >= kEnoughFits) return;
      one.status = fitter.Confirm(one);
      passed += one.worst_error <= 1 ? 1 : 0;
    });
    std::erase_if(finalists, [](const Finalist& one) {
      return one.worst_error == kUntried;
    });
  }
  std::stable_sort(finalists.begin(), finalists.end(),
                   [](const Finalist& a, const Finalist& b) {
                     return a.worst_error < b.worst_error;
                   });
  machine.fits.clear();
  for (const Finalist& one : finalists) {
    LWSIM_RETURN_IF_ERROR(one.status);
    const bool is_kept = options.quick || one.worst_error <= 1;
    options.log(absl::StrFormat(
        "%s, with a worst error of %.2f of its tolerance: %s",
        is_kept ? "kept" : "dropped", one.worst_error, DescribeFit(one.fit)));
    if (is_kept) machine.fits.push_back(one.fit);
  }
  if (machine.fits.empty()) {
    return absl::NotFoundError(
        "no fit within the plausible ranges meets the targets");
  }
  for (const FittedFigure& figure : kSearched) figure.NoteIn(machine);
  for (const FittedFigure& figure : kDiskSpeeds) figure.NoteIn(machine);
  return machine;
}

}  // namespace lwsim::internal
