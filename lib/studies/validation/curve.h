// A real server's rate against its clients, and ours for the same runs.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_CURVE_H_
#define LWSIM_LIB_STUDIES_VALIDATION_CURVE_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/run_hooks.h"
#include "lwsim/run_options.h"
#include "machine/machine.h"

namespace lwsim::internal {

struct CurvePoint {
  int clients = 0;
  double tps = 0;
  int jobs = 0;  // pgbench's -j, if that is less than the clients.
};

struct Curve {
  std::string name;
  RunOptions options;              // But for the clients and the length.
  std::vector<CurvePoint> points;  // By clients, ascending.
};

struct CurvePrediction {
  double statement_ns = 0;
  std::vector<double> tps;  // For each point but the first.
  bool writes = false;
};

// The first point is the input, as with --one-client-tps, and sets the cost of
// a statement. A brief prediction is several times as quick, and is for
// searches.
absl::StatusOr<CurvePrediction> Predict(const Curve& curve, bool is_brief,
                                        const RunHooks& hooks,
                                        const std::optional<Machine>& machine);

// Of their sizes.
struct ErrorSummary {
  static ErrorSummary Of(std::span<const double> errors);

  double median = 0;
  double worst = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_CURVE_H_
