#include "machine/latency_rows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/table_cells.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// In lower case, and without a terminal's colours or a mail's quoting.
std::string PlainLine(std::string_view line) {
  std::string plain =
      absl::AsciiStrToLower(WithPlainBorders(WithoutColours(line)));
  std::erase(plain, '>');
  // What labels a CPU or a figure; the second "±" is Latin-1's.
  return absl::StrReplaceAll(plain, {{"cpu", ""},
                                     {"core", ""},
                                     {"ns", ""},
                                     {" ± ", "~"},
                                     {"± ", "~"},
                                     {"±", "~"},
                                     {"\xB1", "~"},
                                     {"+/-", "~"}});
}

NumberRow NumbersIn(const std::string& line, char separator) {
  NumberRow row;
  size_t column = 0;
  for (const std::string& cell : SplitCells(line, separator)) {
    ++column;
    std::string figure = cell.substr(0, cell.find('~'));
    if (figure.ends_with(':')) figure.pop_back();
    std::replace(figure.begin(), figure.end(), ',', '.');
    if (figure.find_first_not_of("-/\\") == std::string::npos ||
        figure == "nan" || figure == "n/a" || figure == "na") {
      continue;
    }
    if (double number = 0; absl::SimpleAtod(figure, &number)) {
      row.numbers.push_back(number);
    } else if (row.words++ == 0) {
      row.first_word = cell.substr(0, 40);
      row.its_column = column;
    }
  }
  return row;
}

// A comma is a decimal point in a table that has another separator.
char SeparatorOf(const std::vector<std::string>& lines) {
  std::map<char, size_t> clean_lines;
  for (const std::string& line : lines) {
    for (const char separator : kCellSeparators) {
      if (line.find(separator) == std::string::npos) continue;
      const NumberRow row = NumbersIn(line, separator);
      if (row.words > 0 || row.numbers.empty()) continue;
      ++clean_lines[separator];
      break;
    }
  }
  return *std::max_element(
      kCellSeparators.begin(), kCellSeparators.end(),
      [&](char a, char b) { return clean_lines[a] < clean_lines[b]; });
}

}  // namespace

absl::Status BadLine(size_t line, const std::string& fault) {
  return absl::InvalidArgumentError(absl::StrCat("line ", line, fault));
}

bool AreCpuNumbers(const std::vector<double>& numbers) {
  return std::adjacent_find(numbers.begin(), numbers.end(),
                            std::greater_equal()) == numbers.end() &&
         std::all_of(numbers.begin(), numbers.end(),
                     [](double one) { return one == std::floor(one); });
}

absl::StatusOr<NumberRows> RowsOfNumbers(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (std::string& line : lines) line = PlainLine(line);
  const char separator = SeparatorOf(lines);
  NumberRows rows;
  bool follows_text = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (IsTableRule(lines[i])) continue;
    NumberRow row = NumbersIn(lines[i], separator);
    // A header may have a word in its corner.
    if (rows.empty() && row.words == 1 && row.its_column == 1 &&
        row.numbers.size() > 1 && AreCpuNumbers(row.numbers)) {
      row.words = 0;
    }
    const size_t numbers = row.numbers.size();
    const bool goes_on =
        !rows.empty() && !follows_text && numbers >= rows.back().numbers.size();
    if (row.words > 0 &&
        (goes_on ? numbers >= row.words : numbers > 2 * row.words)) {
      return BadLine(i + 1,
                     absl::StrCat(", column ", row.its_column, ": ",
                                  Quoted(row.first_word), " is not a latency"));
    }
    follows_text |= row.words > 0;
    if (row.words > 0 || row.numbers.empty()) continue;
    row.line = i + 1;
    row.follows_text = std::exchange(follows_text, false);
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace lwsim::internal
