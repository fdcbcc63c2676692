// What `lwsim plan` prints.

#ifndef LWSIM_LIB_REPORT_TEXT_PLAN_TEXT_H_
#define LWSIM_LIB_REPORT_TEXT_PLAN_TEXT_H_

#include <cstddef>
#include <string>

#include "plan/script.h"

namespace lwsim::internal {

struct PlanTextOptions {
  enum class Caching { kAuto, kGeneric, kCustom };  // plan_cache_mode

  size_t fast_path_slots = 16;  // 0 if the server has no fast path.
  bool is_prepared = false;
  Caching caching = Caching::kAuto;
};

std::string FormatPlans(const Program& program, const PlanTextOptions& options);

// As EXPLAIN (COSTS OFF) would, a node to a line, each after `indent` spaces.
std::string FormatNodes(const Statement& statement, const Catalog& catalog,
                        size_t indent = 0);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_TEXT_PLAN_TEXT_H_
