// Tables as psql, spreadsheets and Markdown write them, a line at a time.

#ifndef LWSIM_LIB_BASE_TABLE_CELLS_H_
#define LWSIM_LIB_BASE_TABLE_CELLS_H_

#include <string>
#include <string_view>
#include <vector>

namespace lwsim::internal {

using TableCells = std::vector<std::string>;

// In the order in which to try them. A space stands for any run of blanks.
inline constexpr std::string_view kCellSeparators = "|;\t, ";

// The first of those that the line has, or else a space.
char FirstSeparatorIn(std::string_view line);

// Trimmed, and without the quotes of CSV.
TableCells SplitCells(std::string_view line, char separator);

// With "|", "-" and "+" for the characters that draw boxes.
std::string WithPlainBorders(std::string_view line);

// Without a terminal's colours, or the NULs that pad a cell.
std::string WithoutColours(std::string_view line);

// Whether it only draws a line, as under a header.
bool IsTableRule(std::string_view line);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_TABLE_CELLS_H_
