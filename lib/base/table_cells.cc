#include "base/table_cells.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace lwsim::internal {

char FirstSeparatorIn(std::string_view line) {
  return kCellSeparators[std::min(kCellSeparators.find_first_of(line),
                                  kCellSeparators.size() - 1)];
}

TableCells SplitCells(std::string_view line, char separator) {
  if (separator == ' ') {
    return absl::StrSplit(std::string(line), absl::ByAnyChar(" \t"),
                          absl::SkipEmpty());
  }
  TableCells cells(1);
  bool is_quoted = false;
  bool has_quotes = false;  // Only a cell that begins with one.
  for (const char letter : line) {
    if (letter == '"' && (has_quotes || Trimmed(cells.back()).empty())) {
      has_quotes = true;
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      cells.emplace_back();
      has_quotes = false;
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = std::string(Trimmed(cell));
  return cells;
}

std::string WithPlainBorders(std::string_view line) {
  std::string plain(line);
  if (line.find('\xE2') == std::string_view::npos) return plain;
  absl::StrReplaceAll(
      {{"│", "|"}, {"║", "|"}, {"─", "-"}, {"═", "-"}, {"↵", "+"}}, &plain);
  // The rest of U+2500 to U+257F are corners and crossings.
  std::string drawn;
  for (size_t i = 0; i < plain.size(); ++i) {
    const bool is_corner = plain.compare(i, 2, "\xE2\x94") == 0 ||
                           plain.compare(i, 2, "\xE2\x95") == 0;
    drawn += is_corner ? '+' : plain[i];
    if (is_corner) i += 2;
  }
  return drawn;
}

std::string WithoutColours(std::string_view line) {
  std::string plain;
  bool is_in_code = false;
  for (const char letter : line) {
    is_in_code |= letter == '\x1B';
    if (!is_in_code && letter != '\0') plain += letter;
    is_in_code &= !absl::ascii_isalpha(static_cast<unsigned char>(letter));
  }
  return plain;
}

bool IsTableRule(std::string_view line) {
  return line.find_first_not_of("-=+|: \t") == std::string_view::npos &&
         (line.find("--") != std::string_view::npos ||
          line.find("==") != std::string_view::npos);
}

}  // namespace lwsim::internal
