#ifndef LWSIM_LIB_LOGS_SUMS_H_
#define LWSIM_LIB_LOGS_SUMS_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "logs/headings.h"
#include "logs/log_run.h"
#include "logs/record.h"

namespace lwsim::internal {

// Sorts lines without a PID, which are someone's sums, into runs.
//
// A mail lists a run's locks twice, by blocking and by shared acquisitions, and
// the replies quote parts of both. But a run has one sum for each lock. So each
// unbroken list joins a run that it repeats and does not contradict.
class SumSorter {
 public:
  struct Group {
    using Key = std::tuple<KeyKind, std::string, uint64_t>;

    // Each record's tranche views its key.
    std::map<Key, Record> sums;
    LogPlace place;
    bool joins_unrelated_lists = false;
  };

  void Add(const Record& record, const Gap& gap, const LogPlace& place);
  void EndList();

  // Forgets the list in progress if it is just that one line.
  bool DropLoneLine(uint64_t line_number);

  size_t size() const { return size_; }
  const std::deque<Group>& groups() const { return groups_; }

 private:
  struct Listed {
    Group::Key key;
    Record record;
  };

  // Each is about the list up to `end`.
  void EndListAt(size_t end);
  void Keep(size_t end);
  bool IsAllKnown(size_t end) const;
  std::optional<size_t> GroupFor(size_t end);
  bool Contradicts(const Group& group, size_t end) const;

  std::vector<Listed> list_;
  std::map<Group::Key, size_t> positions_;  // In the list.
  LogPlace place_;
  size_t after_last_blank_ = 0;
  LogPlace place_after_blank_;

  std::deque<Group> groups_;
  // The last group that has each line.
  std::map<std::pair<Group::Key, Counters>, size_t> group_of_line_;
  std::optional<size_t> last_group_;
  uint64_t last_section_ = 0;
  size_t size_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_SUMS_H_
