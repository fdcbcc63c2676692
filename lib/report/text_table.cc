#include "report/text_table.h"

#include <algorithm>
#include <sstream>

namespace lwsim::internal {

std::string FormatTable(const TextRows& rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      line += (i < text_columns ? row[i] + padding : padding + row[i]) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string Wrapped(std::string_view lead, std::string_view paragraph) {
  constexpr size_t kWidth = 78;
  std::string text;
  std::string line(lead);
  std::istringstream words{std::string(paragraph)};
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + word.size() >= kWidth) {
      text += line + "\n";
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return text + line + "\n";
}

}  // namespace lwsim::internal
