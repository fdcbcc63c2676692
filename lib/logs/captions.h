#ifndef LWSIM_LIB_LOGS_CAPTIONS_H_
#define LWSIM_LIB_LOGS_CAPTIONS_H_

#include <cstdint>
#include <string>

#include "logs/headings.h"
#include "logs/log_place.h"
#include "logs/syntax.h"

namespace lwsim::internal {

// Follows what a person wrote around pgbench's output and psql's tables. The
// commands that made them, and what those say in passing, are no captions.
class Captions {
 public:
  void BeginFile();
  void OnText(const BareLine& line);

  // Sets the title and the passage. A title stands until the next words.
  void Fill(LogPlace& place);

 private:
  GapReader gaps_;
  std::string title_;
  uint64_t passage_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_CAPTIONS_H_
