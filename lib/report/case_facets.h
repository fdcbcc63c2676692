// The ways in which one case can differ from another, other than its clients.

#ifndef LWSIM_LIB_REPORT_CASE_FACETS_H_
#define LWSIM_LIB_REPORT_CASE_FACETS_H_

#include <limits>
#include <set>
#include <string>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

struct Facet {
  static constexpr double kDefault = -std::numeric_limits<double>::infinity();

  std::string phrase;  // Empty if there is nothing to say.
  // The lower comes first: a size, a duration or a release, or kDefault. Mere
  // names are all 0.
  double order = 0;
  std::string setting = {};  // Its name, if it is one.
};

// Every run has as many, in the same order, and so has every log. They end with
// the `settings` that are named. `revised` has the files whose text must be
// told apart.
std::vector<Facet> FacetsOf(const Result& result,
                            const std::set<std::string>& settings,
                            const std::set<std::string>& revised = {});

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_CASE_FACETS_H_
