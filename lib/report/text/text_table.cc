#include "report/text/text_table.h"

#include <algorithm>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace lwsim::internal {

namespace {

std::vector<size_t> WidthsOf(const TextRows& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  return widths;
}

}  // namespace

std::string FormatTable(const TextRows& rows, size_t text_columns) {
  const std::vector<size_t> widths = WidthsOf(rows);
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

std::string FormatForMail(TextRows rows) {
  constexpr size_t kWidth = 80;
  constexpr size_t kShortestName = 12;
  const std::vector<size_t> widths = WidthsOf(rows);
  size_t taken = 0;
  for (size_t i = 1; i < widths.size(); ++i) taken += 2 + widths[i];
  const size_t room = kWidth - std::min(taken, kWidth - kShortestName);
  for (auto& row : rows) {
    if (!row.empty()) row[0] = Printable(row[0], room);
  }
  return FormatTable(rows);
}

std::string FormatBySeries(const TextRows& rows,
                           const std::vector<std::string>& series) {
  constexpr size_t kWidth = 79;
  const std::vector<std::string> lines =
      absl::StrSplit(FormatTable(rows, 0), '\n');
  const auto longest = [](const std::vector<std::string>& texts) {
    size_t size = 0;
    for (const std::string& text : texts) size = std::max(size, text.size());
    return size;
  };
  const bool is_named = series.front() != series.back();
  const size_t beside = longest(series) + 2;
  const bool is_beside = is_named && beside + longest(lines) <= kWidth;
  const int indent = is_beside ? static_cast<int>(beside) : 0;
  std::string text = absl::StrFormat("%*s%s\n", indent, "", lines[0]);
  for (size_t i = 0; i < series.size(); ++i) {
    const bool is_first = is_named && (i == 0 || series[i] != series[i - 1]);
    if (is_first && !is_beside) text += Wrapped("", series[i] + ":");
    absl::StrAppendFormat(
        &text, "%-*s%s\n", indent,
        is_first && is_beside ? Printable(series[i], kWidth) : "",
        lines[i + 1]);
  }
  return text;
}

std::string Wrapped(std::string_view lead, std::string_view paragraph) {
  constexpr size_t kWidth = 78;
  std::string text;
  std::string line(lead);
  std::istringstream words{Printable(paragraph, std::string::npos)};
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + word.size() >= kWidth) {
      text += line + "\n";
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
    // A long path.
    while (line.size() > kWidth + 2 && lead.size() < kWidth / 2) {
      size_t end = kWidth;
      while (end > kWidth - 3 && (line[end] & 0xC0) == 0x80) --end;
      text += line.substr(0, end) + "\n";
      line.replace(0, end, lead.size(), ' ');
    }
  }
  return text + line + "\n";
}

}  // namespace lwsim::internal
