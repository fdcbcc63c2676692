#include "logs/wait_row.h"

#include <vector>

#include "base/table_cells.h"
#include "base/text.h"
#include "logs/syntax.h"

namespace lwsim::internal {

std::optional<std::string_view> WaitTypeNamed(std::string_view name) {
  if (SameName(name, "LWLockNamed") || SameName(name, "LWLockTranche")) {
    return "LWLock";  // 9.6 had these two.
  }
  for (const std::string_view type :
       {"LWLock", "Lock", "IO", "IPC", "Client", "Activity", "BufferPin",
        "Buffer", "Extension", "Timeout", "InjectionPoint"}) {
    if (SameName(name, type)) return type;
  }
  return std::nullopt;
}

bool IsEventName(std::string_view cell) {
  return !cell.empty() && cell.size() <= 64 && !IsDigit(cell[0]) &&
         cell.find_first_of("|;,=\n") == std::string_view::npos;
}

void SplitOffType(WaitRow& row) {
  const std::string_view whole = row.event;
  const size_t mark = whole.find_first_of(":./ ");
  if (mark == std::string_view::npos) return;
  const size_t rest = whole.find_first_not_of(":./- ", mark);
  if (!WaitTypeNamed(whole.substr(0, mark)) || rest == std::string_view::npos)
    return;
  row.type = whole.substr(0, mark);
  row.event.erase(0, rest);
}

std::optional<HeadlessWaitRow> HeadlessWaitRow::Parse(std::string_view line) {
  if (line.size() > 160) return std::nullopt;
  // `uniq -c` puts its count, and a blank, before the line as it was.
  std::string_view rest = line;
  std::optional<uint64_t> repeats = ParseCount(TakeWord(rest));
  const bool is_null_row = Trimmed(rest) == "|";
  if (repeats && !is_null_row && Trimmed(rest).starts_with('|'))
    repeats.reset();
  if (repeats && !rest.starts_with('\t')) line = rest;
  if (rest.starts_with('\t')) repeats.reset();
  const char separator = FirstSeparatorIn(line);
  const TableCells cells = SplitCells(line, separator);

  HeadlessWaitRow found;
  std::vector<size_t> numbers;
  size_t words = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    WaitRow joined = {std::nullopt, cells[i]};
    if (Contains(cells[i], ":")) SplitOffType(joined);
    if (!found.row.type && joined.type) {
      found.row = joined;
    } else if (!found.row.type && WaitTypeNamed(cells[i]) &&
               i + 1 < cells.size()) {
      found.row = {cells[i], cells[i + 1]};
      ++i;
    } else if (ParseCount(cells[i])) {
      numbers.push_back(i);
    } else if (!cells[i].empty()) {
      ++words;
    }
  }
  if (!found.row.type) {
    // Not waiting: two nulls, and perhaps their count.
    if (words > 0 || separator == ' ' || cells.size() != 2 + numbers.size() ||
        numbers.size() > 1) {
      return std::nullopt;
    }
    found.row.type = "";
  } else if (!IsEventName(found.row.event) ||
             (separator != '|' &&
              (words > 0 || Contains(found.row.event, " "))) ||
             (separator == ' ' && !repeats && numbers.empty())) {
    return std::nullopt;
  }
  // pid, event_type, event, queryid, count
  const bool is_profile =
      numbers == std::vector<size_t>{0, 3, 4} && cells.size() == 5;
  found.ends_with_count = !repeats && !numbers.empty() &&
                          numbers.back() == cells.size() - 1 &&
                          (numbers.size() == 1 || is_profile);
  found.is_ambiguous = !numbers.empty() && !found.ends_with_count;
  found.row.samples = found.ends_with_count
                          ? ParseCount(cells.back()).value_or(0)
                          : repeats.value_or(1);
  return found;
}

}  // namespace lwsim::internal
