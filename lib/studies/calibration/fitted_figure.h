#ifndef LWSIM_LIB_STUDIES_CALIBRATION_FITTED_FIGURE_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_FITTED_FIGURE_H_

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "lwsim/run_hooks.h"
#include "machine/machine.h"
#include "studies/calibration/search.h"

namespace lwsim::internal {

struct FitOptions {
  bool quick = false;  // A short search, and no run at full length.
  // Both are called from several threads.
  RunHooks hooks;
  std::function<void(const std::string&)> log;
};

// A figure that a search may move, within what is physically plausible.
struct FittedFigure {
  // Within the range, and to three digits.
  double Tidied(double value) const {
    return std::stod(absl::StrFormat("%.3g", std::clamp(value, least, most)));
  }
  void NoteIn(Machine& machine) const {
    machine.evidence[figure] = absl::StrFormat(
        "fitted within %g to %g, %s; the value here only starts the search",
        least, most, range);
  }

  const char* figure;
  double least;
  double most;
  const char* range;
};

// Its first chain starts at the machine's own figures.
inline SearchPlan PlanSearch(std::span<const FittedFigure> figures,
                             const Machine& machine, size_t chains,
                             int evaluations) {
  SearchPlan plan = {{}, {}, {}, chains, evaluations};
  for (const FittedFigure& one : figures) {
    plan.start.push_back(
        std::log(one.Tidied(machine.*FindFigure(one.figure).value()->number)));
    plan.least.push_back(std::log(one.least));
    plan.most.push_back(std::log(one.most));
  }
  return plan;
}

inline Fit FitAt(std::span<const FittedFigure> figures, const Point& point) {
  Fit fit;
  for (size_t i = 0; i < figures.size(); ++i)
    fit[figures[i].figure] = figures[i].Tidied(std::exp(point[i]));
  return fit;
}

inline std::string DescribeFit(const Fit& fit) {
  return absl::StrJoin(fit, " ", absl::PairFormatter("="));
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_FITTED_FIGURE_H_
