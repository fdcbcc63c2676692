#ifndef LWSIM_LIB_LOGS_LOG_PLACE_H_
#define LWSIM_LIB_LOGS_LOG_PLACE_H_

#include <cstdint>
#include <functional>
#include <string>

namespace lwsim::internal {

// Where a run's first line is.
struct LogPlace {
  size_t file = 0;
  uint64_t line_number = 0;
  uint64_t section = 0;  // It goes up at each file and each heading.
  std::string title = {};
  std::string file_name = {};
  uint64_t passage = 0;  // It goes up at any words of a person's, too.
};

// The place of figures that begin on the line being read.
using PlaceFinder = std::function<LogPlace()>;

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_LOG_PLACE_H_
