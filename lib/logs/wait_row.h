#ifndef LWSIM_LIB_LOGS_WAIT_ROW_H_
#define LWSIM_LIB_LOGS_WAIT_ROW_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lwsim::internal {

// As today's releases spell it, if it is one of theirs.
std::optional<std::string_view> WaitTypeNamed(std::string_view name);

struct WaitRow {
  std::optional<std::string> type;  // None if the table does not say.
  std::string event;
  uint64_t samples = 1;
};

bool IsEventName(std::string_view cell);

// People join the type to the event, as in "LWLock:WALWrite".
void SplitOffType(WaitRow& row);

// A row of `psql -At`, or of `sort | uniq -c`, which only its type gives away.
struct HeadlessWaitRow {
  static std::optional<HeadlessWaitRow> Parse(std::string_view line);

  WaitRow row;
  bool is_ambiguous = false;  // A number could be a count or a PID.
  bool ends_with_count = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_WAIT_ROW_H_
