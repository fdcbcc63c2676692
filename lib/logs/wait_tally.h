#ifndef LWSIM_LIB_LOGS_WAIT_TALLY_H_
#define LWSIM_LIB_LOGS_WAIT_TALLY_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "logs/log_run.h"
#include "logs/wait_row.h"

namespace lwsim::internal {

// Sums one run's samples by wait event, and names its locks as in every
// release.
class WaitTally {
 public:
  explicit WaitTally(LogPlace place) : place_(std::move(place)) {}

  // `strangers` names the table's columns that might tell two runs apart.
  void BeginTable(std::string strangers);
  absl::Status Add(const WaitRow& row);
  void Note(const std::string& note);

  const LogPlace& place() const { return place_; }
  bool HasWaits() const;
  // Whether an event could not be a line of some other list.
  bool IsUnmistakable() const { return is_unmistakable_; }

  LogRun Finish() const;

 private:
  struct Sum {
    WaitSamples wait;
    uint64_t last_table = 0;
  };

  LogPlace place_;
  std::map<std::pair<std::string, std::string>, Sum>
      sums_;  // By type and event.
  uint64_t total_ = 0;
  uint64_t tables_ = 0;
  bool is_unmistakable_ = false;
  std::string strangers_;
  std::vector<std::string> notes_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_WAIT_TALLY_H_
