#ifndef LWSIM_LIB_STUDIES_VALIDATION_PUBLISHED_H_
#define LWSIM_LIB_STUDIES_VALIDATION_PUBLISHED_H_

#include <string>
#include <vector>

#include "lwsim/run_options.h"

namespace lwsim::internal {

struct PublishedPoint {
  std::string study;
  double tps;
};

// What the studies measured with this configuration. It may differ from theirs
// only in its length and ageing, its seed and its machine's fit.
std::vector<PublishedPoint> PublishedPointsFor(const RunOptions& config);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_PUBLISHED_H_
