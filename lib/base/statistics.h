#ifndef LWSIM_LIB_BASE_STATISTICS_H_
#define LWSIM_LIB_BASE_STATISTICS_H_

#include <algorithm>
#include <iterator>
#include <vector>

namespace lwsim::internal {

// The upper one, if there are two. Requires a value.
inline double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_STATISTICS_H_
