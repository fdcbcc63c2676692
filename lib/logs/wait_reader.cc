#include "logs/wait_reader.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

constexpr size_t kLongestRow = size_t{1} << 16;
constexpr size_t kMostFields = 200;

// Blanks at the start of an unquoted line may be an empty cell.
std::string_view Unquoted(const BareLine& line) {
  std::string_view text = line.whole;
  if (line.quote_depth == 0) return text;
  text.remove_prefix(std::min(text.find_first_not_of("> "), text.size()));
  return text;
}

// What `sort | uniq -c` makes of a table's header, rule, footer and blank line.
bool IsCountedFrame(std::string_view line) {
  if (!ParseCount(TakeWord(line))) return false;
  line = Trimmed(line);
  return line.empty() || IsTableRule(line) || Contains(line, "wait_event") ||
         line.ends_with(" rows)") || line.ends_with(" row)");
}

std::string_view FieldName(std::string_view line) {
  return Trimmed(line.substr(0, line.find_first_of("|,")));
}

bool IsNeeded(std::string_view name) {
  if (name.empty() || name.size() > 20 || IsDigit(name[0])) return false;
  const WaitColumn column = WaitColumnNamed(name);
  return column == WaitColumn::kType || column == WaitColumn::kEvent ||
         column == WaitColumn::kCount;
}

}  // namespace

bool WaitReader::OnText(const BareLine& line) {
  follows_table_line_ = OnLine(WithPlainBorders(Unquoted(line)));
  return follows_table_line_;
}

bool WaitReader::OnLine(const std::string& line) {
  if (!unfinished_row_.empty()) {
    return OnRow(std::exchange(unfinished_row_, "") + "\n" + line);
  }
  const std::string_view text = Trimmed(line);
  if (text.empty()) {
    return follows_table_line_ && Contains(line, "\t") &&
           OnRow(line);  // Nulls.
  }
  if (IsTableRule(text)) {
    // Under other words, it begins a table of something else.
    if (!follows_table_line_ && table_rows_ > 0) EndTable();
    is_aligned_ = columns_.has_value();
    return follows_table_line_;
  }
  if (OnFooter(text)) return true;
  if (OnHeader(line)) return true;
  if (columns_ && OnRow(line)) return true;
  if (OnField(text) || OnHeadlessRow(line)) return true;
  return columns_ && OnMisfit(text);
}

// An expanded row's "wait_event | WALWrite" looks like a header, and at the
// start of a table only the next line shows that it is not.
bool WaitReader::OnHeader(const std::string& line) {
  if (columns_ && table_rows_ == 0 && columns_->names().size() == 2 &&
      IsNeeded(FieldName(line))) {
    const TableCells field = columns_->names();
    EndTable();
    field_names_ = {field[0]};
    field_values_ = {field[1]};
  }
  std::optional<WaitColumns> columns = WaitColumns::FromHeader(line);
  if (!columns) return false;
  TableCells names = columns->names();
  const bool has_blanks = std::erase(names, "") > 0;
  if (names.size() == 1 ? has_blanks
                        : names.size() == 2 && !IsNeeded(names[1]) &&
                              (is_expanded_ || !field_names_.empty())) {
    return false;
  }
  EndTable();
  columns_ = std::move(columns);
  return true;
}

// Whether a line that is no row of the table is nonetheless part of it.
bool WaitReader::OnMisfit(std::string_view line) {
  if (!follows_table_line_) return false;
  const char separator = columns_->separator();
  const TableCells cells = SplitCells(line, separator);
  const bool has_begun =
      table_rows_ > 0 || is_aligned_ ||
      std::any_of(cells.begin(), cells.end(),
                  [](auto& cell) { return WaitTypeNamed(cell); });
  if (!has_begun) return false;
  if (columns_->EndsWithQuery() && !is_aligned_ && separator == '|') {
    return true;  // The next line of a query.
  }
  if (separator == ' ' ? !IsDigit(line.back()) : cells.size() == 1)
    return false;
  complain_("");
  return true;
}

// "(8 rows)", in any language.
bool WaitReader::OnFooter(std::string_view line) {
  if (!line.starts_with('(') || !line.ends_with(')')) return false;
  line.remove_prefix(1);
  const std::optional<uint64_t> rows = ParseCount(TakeWord(line));
  if (!rows) return false;
  EndRecord();
  const bool is_ours = columns_ || table_rows_ > 0;
  if (tally_ && table_rows_ > 0 && table_rows_ != *rows) {
    tally_->Note(absl::StrCat("A table says that it has ", WithCommas(*rows),
                              " rows, but ", WithCommas(table_rows_),
                              " were read."));
  }
  EndTable();
  return is_ours;
}

bool WaitReader::OnField(std::string_view line) {
  if (const size_t at = line.find("[ RECORD "); at < 3) {
    EndRecord();
    if (line.substr(at).starts_with("[ RECORD 1 ]") || columns_) EndTable();
    return is_expanded_ = true;
  }
  if (line.starts_with('|') && line.ends_with('|') && line.size() > 1) {
    line = line.substr(1, line.size() - 2);
  }
  const size_t mark = line.find_first_of("|,");
  if (mark == std::string_view::npos) return false;
  const std::string name(FieldName(line));
  const bool is_needed = IsNeeded(name);
  // Unaligned, records have no mark, and only these names show what they are.
  if (!is_needed &&
      (!(is_expanded_ || !field_names_.empty()) || !follows_table_line_)) {
    return false;
  }
  if (name.empty()) return true;
  if (!is_expanded_ && !is_needed) return true;
  if (std::find(field_names_.begin(), field_names_.end(), name) !=
          field_names_.end() ||
      field_names_.size() == kMostFields) {
    EndRecord();
  }
  field_names_.push_back(name);
  field_values_.emplace_back(Trimmed(line.substr(mark + 1)));
  return true;
}

void WaitReader::EndRecord() {
  std::optional<WaitColumns> columns =
      WaitColumns::FromNames(std::exchange(field_names_, {}), '|');
  TableCells values = std::exchange(field_values_, {});
  if (!columns) return;
  if (const std::optional<WaitRow> row = columns->Read(std::move(values))) {
    Add(*row, &*columns);
  } else if (is_expanded_) {
    complain_("");
  }
}

bool WaitReader::OnRow(const std::string& line) {
  if (!columns_) return false;
  const char separator = columns_->separator();
  TableCells cells = SplitCells(line, separator);
  const bool has_open_quote =
      separator != '|' && std::count(line.begin(), line.end(), '"') % 2 == 1;
  if (follows_table_line_ && !is_aligned_ && line.size() < kLongestRow &&
      (has_open_quote || (separator == '|' && cells.size() > 1 &&
                          columns_->StopsInQuery(cells.size())))) {
    unfinished_row_ = line;
    return true;
  }
  const bool goes_on =
      is_aligned_ && std::any_of(cells.begin(), cells.end(), [](auto& cell) {
        return cell.ends_with('+');
      });
  if (std::exchange(row_goes_on_, goes_on) && follows_table_line_) return true;
  const std::optional<WaitRow> row = columns_->Read(std::move(cells));
  if (!row) return false;
  // After other text, only a type or a count shows that the table goes on.
  const std::string type = row->type.value_or("");
  if (!follows_table_line_ && !type.empty() && !WaitTypeNamed(type))
    return false;
  if (!follows_table_line_ && columns_->names().size() == 1) return false;
  Add(*row, &*columns_);
  return true;
}

bool WaitReader::OnHeadlessRow(std::string_view line) {
  if (columns_ && follows_table_line_) return false;
  if (follows_table_line_ && IsCountedFrame(line)) return true;
  const std::optional<HeadlessWaitRow> found = HeadlessWaitRow::Parse(line);
  if (!found) return false;
  if (found->is_ambiguous) {
    if (WaitTypeNamed(found->row.type.value_or("")) != "LWLock") return false;
    if (!std::exchange(has_complained_, true)) {
      complain_(
          "a wait event with no header, so its number could be a count or a "
          "PID; such rows are left out. Keep psql's header");
    }
    return true;
  }
  if (columns_) EndTable();
  Add(found->row, nullptr);
  if (found->ends_with_count && tally_) {
    tally_->Note(
        "With no header, a row's last number was taken for its samples.");
  }
  return true;
}

void WaitReader::Add(const WaitRow& row, const WaitColumns* columns) {
  const bool begins_table = table_rows_++ == 0;
  const TableCells names =
      columns != nullptr && begins_table ? columns->names() : TableCells();
  const LogPlace place = here_();
  if (tally_ && !merge_ &&
      (place.passage != tally_->place().passage ||
       (begins_table && (names != tally_names_ ||
                         (columns != nullptr && columns->IsCumulative()))))) {
    EndRun();
  }
  const bool is_new = !tally_;
  if (is_new) {
    tally_.emplace(place);
    tally_names_ = columns != nullptr ? columns->names() : TableCells();
  }
  if (is_new || begins_table) {
    tally_->BeginTable(columns != nullptr ? columns->Strangers() : "");
    if (columns != nullptr) tally_->Note(columns->Assumption());
  }
  status_.Update(tally_->Add(row));
  if (columns != nullptr || tally_->IsUnmistakable()) ++rows_;
}

void WaitReader::EndTable() {
  EndRecord();
  if (!std::exchange(unfinished_row_, "").empty()) complain_("");
  columns_.reset();
  table_rows_ = 0;
  is_aligned_ = is_expanded_ = row_goes_on_ = false;
}

// With no header, other lists can look like wait events.
void WaitReader::EndRun() {
  if (tally_ &&
      (tally_names_.empty() ? tally_->IsUnmistakable() : tally_->HasWaits())) {
    runs_.push_back(tally_->Finish());
  }
  tally_.reset();
}

void WaitReader::EndFile() {
  EndTable();
  follows_table_line_ = has_complained_ = false;
  if (!merge_) EndRun();
}

std::vector<LogRun> WaitReader::Finish() {
  EndRun();
  return std::move(runs_);
}

}  // namespace lwsim::internal
