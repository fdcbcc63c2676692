#include "logs/wait_columns.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "logs/syntax.h"

namespace lwsim::internal {
namespace {

// `list` has a space before and after each word.
bool IsAmong(std::string_view word, std::string_view list) {
  return Contains(list, " " + std::string(word) + " ");
}

bool IsNull(std::string_view cell) {
  return cell.empty() ||
         IsAmong(absl::AsciiStrToLower(std::string(cell)),
                 " null (null) [null] <null> \\n ∅ ¤ - none cpu cpu* running ");
}

// A spreadsheet may have given it decimals, or grouped its digits.
std::optional<uint64_t> SamplesIn(std::string cell) {
  for (const std::string_view zeros : {".0", ".00"}) {
    if (cell.ends_with(zeros)) cell.erase(cell.rfind(zeros));
  }
  return ParseCount(absl::StrReplaceAll(cell, {{" ", ","}, {"'", ","}}));
}

}  // namespace

WaitColumn WaitColumnNamed(std::string_view name) {
  const std::vector<std::string> words =
      absl::StrSplit(absl::AsciiStrToLower(std::string(name)),
                     absl::ByAnyChar(" _-()*"), absl::SkipEmpty());
  const std::string whole = absl::StrJoin(words, "");
  const auto has_one_of = [&](std::string_view list) {
    return std::any_of(words.begin(), words.end(),
                       [&](auto& word) { return IsAmong(word, list); });
  };
  if (IsAmong(whole, " waiteventtype eventtype waittype type waitclass ")) {
    return WaitColumn::kType;
  }
  if (IsAmong(whole, " waitevent event waiteventname eventname wait ")) {
    return WaitColumn::kEvent;
  }
  if (whole == "query") return WaitColumn::kQuery;
  if (words.empty() ||
      has_one_of(" pid id queryid datid datname usesysid usename application "
                 "client backend xact query state ts time timestamp now age "
                 "duration ms seconds epoch pct percent percentage % share avg "
                 "description ")) {
    return whole == "backendcount" || whole == "clientcount"
               ? WaitColumn::kLikelyCount
               : WaitColumn::kOther;
  }
  if (has_one_of(" count cnt samples ")) return WaitColumn::kCount;
  return has_one_of(
             " sum total n num waits waiters sessions backends occurrences ")
             ? WaitColumn::kLikelyCount
             : WaitColumn::kStranger;
}

std::optional<WaitColumns> WaitColumns::FromHeader(std::string_view line) {
  if (line.empty() || IsDigit(line[0]) || line[0] == '{') return std::nullopt;
  const std::string lower = absl::AsciiStrToLower(std::string(line));
  if (!Contains(lower, "event") && !Contains(lower, "wait"))
    return std::nullopt;
  const char separator = FirstSeparatorIn(line);
  TableCells names = SplitCells(line, separator);
  for (const std::string& name : names) {
    // Not a query, a sentence or a row.
    if (name.size() > 63 || (!name.empty() && IsDigit(name[0])) ||
        std::count(name.begin(), name.end(), ' ') > 3 ||
        name.find_first_of("=;") != std::string::npos ||
        WaitTypeNamed(name) == "LWLock" ||
        (separator == ' ' && WaitColumnNamed(name) == WaitColumn::kStranger)) {
      return std::nullopt;
    }
  }
  if (separator == ' ' && !Contains(lower, "_")) return std::nullopt;
  return FromNames(std::move(names), separator);
}

std::optional<WaitColumns> WaitColumns::FromNames(TableCells names,
                                                  char separator) {
  WaitColumns columns;
  std::optional<size_t> event;
  WaitColumn best_count = WaitColumn::kStranger;
  for (size_t i = 0; i < names.size(); ++i) {
    const WaitColumn column = WaitColumnNamed(names[i]);
    if (column == WaitColumn::kEvent && !event) event = i;
    if (column == WaitColumn::kType && !columns.type_) columns.type_ = i;
    if (column == WaitColumn::kQuery) columns.query_ = i;
    if (column == WaitColumn::kStranger) columns.strangers_.push_back(i);
    if (column > best_count) {
      best_count = column;
      columns.count_ = i;
    }
  }
  // Many a table has a column "event" or "wait".
  if (!event ||
      (names[*event].size() <= 5 && !columns.type_ && !columns.count_)) {
    return std::nullopt;
  }
  columns.event_ = *event;
  columns.names_ = std::move(names);
  columns.separator_ = separator;
  return columns;
}

// Rows with a PID are single sessions.
void WaitColumns::GuessCount(const TableCells& cells) {
  if (count_ || std::any_of(names_.begin(), names_.end(),
                            [](auto& name) { return SameName(name, "pid"); })) {
    return;
  }
  std::vector<size_t> numbers = strangers_;
  std::erase_if(numbers, [&](size_t i) { return !SamplesIn(cells[i]); });
  if (numbers.size() != 1) return;
  count_ = numbers[0];
  count_is_guessed_ = true;
  std::erase(strangers_, numbers[0]);
}

std::optional<WaitRow> WaitColumns::Read(TableCells cells) {
  if (cells.size() > names_.size() && query_) {
    // psql does not quote the separators in a query.
    const auto query = cells.begin() + static_cast<ptrdiff_t>(*query_);
    cells.erase(query,
                query + static_cast<ptrdiff_t>(cells.size() - names_.size()));
  }
  while (cells.size() > names_.size() && cells.back().empty()) cells.pop_back();
  if (separator_ == ' ' && cells.size() == 1 && count_ && SamplesIn(cells[0])) {
    cells.resize(names_.size());  // Blanks leave no trace of the nulls.
    std::swap(cells[0], cells[*count_]);
  }
  if (cells.size() != names_.size()) return std::nullopt;
  if (!std::exchange(is_settled_, true)) GuessCount(cells);

  WaitRow row;
  if (type_ && !IsNull(cells[*type_])) row.type = cells[*type_];
  if (!IsNull(cells[event_])) row.event = cells[event_];
  if (!row.type) SplitOffType(row);
  const std::optional<uint64_t> samples =
      count_ ? SamplesIn(cells[*count_]) : 1;
  if (!samples || (!row.event.empty() && !IsEventName(row.event)))
    return std::nullopt;
  // A row of totals adds nothing.
  const bool is_total =
      SameName(row.event, "total") || (row.event.empty() && row.type);
  row.samples = is_total ? 0 : *samples;
  return row;
}

bool WaitColumns::IsCumulative() const {
  return count_ && SameName(names_[event_], "event");
}

std::string WaitColumns::Assumption() const {
  if (!count_)
    return "No column is named like a count, so each row is one sample.";
  if (!count_is_guessed_) return "";
  return "The column " + Quoted(names_[*count_]) +
         " was taken for the count of samples.";
}

std::string WaitColumns::Strangers() const {
  return absl::StrJoin(strangers_, ", ", [&](std::string* text, size_t i) {
    *text += Quoted(names_[i]);
  });
}

}  // namespace lwsim::internal
