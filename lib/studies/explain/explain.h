// `lwsim explain`: a baseline; then the ceiling if each of its top waits were
// gone; and then remedies for those whose ceilings are worth having.

#ifndef LWSIM_LIB_STUDIES_EXPLAIN_EXPLAIN_H_
#define LWSIM_LIB_STUDIES_EXPLAIN_EXPLAIN_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/result.h"
#include "report/compare/compare_change.h"
#include "report/limits.h"

namespace lwsim::internal {

// One change, with a run for each of the baseline's.
struct Finding {
  std::string name;
  Limit limit = {};  // What it is aimed at.
  std::vector<Result> runs = {};
  Change gain = {};
  bool is_noise = false;
  bool is_settled = true;
};

struct Explanation {
  // The baseline's first, and then in the order below.
  std::vector<const Result*> Results() const;

  std::vector<Result>
      baseline;  // Each with its own seed, and fit if there are several.
  Limit limit;
  std::vector<Finding> ceilings;  // These two are ranked by gain.
  std::vector<Finding> remedies;
  std::vector<std::string> notes;
};

struct ExplainOptions {
  int repeats = 2;
  // Whether the repeats go through the machine's fits, from the first.
  bool varies_fits = true;
  size_t jobs = 1;
  // Is told what is going on, from any thread. Returns false to stop, which is
  // kCancelled.
  std::function<bool(const std::string&)> on_progress = {};
};

// Requires a simulated machine. Every run is steady.
absl::StatusOr<Explanation> Explain(RunOptions options,
                                    const ExplainOptions& how);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_EXPLAIN_EXPLAIN_H_
