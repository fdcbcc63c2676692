#include "studies/calibration/curve_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/statistics.h"
#include "base/status_macros.h"
#include "base/table_cells.h"
#include "base/text.h"
#include "config/command_line.h"
#include "config/setting_names.h"

namespace lwsim::internal {
namespace {

// A row's cells, by the name that we give their column.
using CurveRow = std::map<std::string, std::string>;

std::string ColumnNamed(const std::string& heading) {
  static const auto* const synonyms = new std::map<std::string, std::string>{
      {"client", "clients"},   {"connections", "clients"},
      {"conns", "clients"},    {"c", "clients"},
      {"qps", "tps"},          {"value", "tps"},
      {"throughput", "tps"},   {"rate", "tps"},
      {"j", "jobs"},           {"script", "workload"},
      {"builtin", "workload"}, {"mode", "protocol"},
      {"version", "server"},   {"name", "curve"}};
  const std::string name = absl::AsciiStrToLower(
      std::string(Trimmed(heading.substr(0, heading.find('(')))));
  const auto found = synonyms->find(name);
  return found != synonyms->end() ? found->second : name;
}

bool IsRowOfTable(std::string_view line) {
  line = Trimmed(line);
  // psql ends a table with "(5 rows)", and Excel may begin one with "sep=".
  return !line.empty() && line[0] != '#' && line[0] != '(' &&
         !line.starts_with("sep=") && !line.starts_with("```") &&
         !IsTableRule(line);
}

// Empty unless it is the first row of a table of curves.
TableCells ColumnsOf(std::string_view line, bool& is_header) {
  TableCells columns = SplitCells(line, FirstSeparatorIn(line));
  is_header = columns.size() != 2 ||
              !std::all_of(columns.begin(), columns.end(), [](auto& cell) {
                return !cell.empty() &&
                       cell.find_first_not_of("0123456789.,") == cell.npos;
              });
  if (!is_header) return {"clients", "tps"};
  for (std::string& column : columns) column = ColumnNamed(column);
  const auto has = [&](const char* name) {
    return std::count(columns.begin(), columns.end(), name) > 0;
  };
  // sysbench's word for clients is pgbench's for jobs.
  std::replace(columns.begin(), columns.end(), std::string("threads"),
               std::string(has("clients") ? "jobs" : "clients"));
  return has("clients") && has("tps") ? columns : TableCells();
}

absl::StatusOr<double> ReadFigureCell(const std::string& column,
                                      std::string cell, char separator) {
  const std::string given = cell;
  const size_t comma = cell.rfind(',');
  if (comma != cell.npos &&
      std::min(cell.find('.'), cell.size()) == comma + 4) {
    if (separator == ';' && cell.size() <= std::string_view("123,456").size()) {
      return absl::InvalidArgumentError(
          absl::StrCat(column, " ", Quoted(given),
                       " is ambiguous: its comma could mark thousands or "
                       "decimals"));
    }
    std::erase(cell, ',');
  }
  std::replace(cell.begin(), cell.end(), ',', '.');
  if (double number = 0; absl::SimpleAtod(cell, &number) && number > 0 &&
                         number <= 1e9 &&
                         (column == "tps" || number == std::floor(number))) {
    return number;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(column, " must be a ", column == "tps" ? "" : "whole ",
                   "number above 0, not ", Quoted(given)));
}

// A name that is no setting, such as "host=a", only tells curves apart.
void ReadSettingsCell(const std::string& cell, CurveRow& row,
                      CurveRun& measurement) {
  for (const auto part :
       absl::StrSplit(cell, absl::ByAnyChar("; "), absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair =
        absl::StrSplit(part, absl::MaxSplits('=', 1));
    if (pair.first == "jobs") {
      row["jobs"] = pair.second;
    } else if (KindOfSetting(pair.first) == SettingKind::kModelled) {
      measurement.options.settings[CanonicalSetting(pair.first)] = pair.second;
    } else {
      absl::StrAppend(&measurement.label, " ", part);
    }
  }
}

absl::StatusOr<CurveRun> ReadCurveRow(CurveRow row, char separator,
                                      CurveRun measurement) {
  RunOptions& options = measurement.options;
  ReadSettingsCell(row["settings"], row, measurement);
  const auto number = [&](const char* column, auto& value) -> absl::Status {
    LWSIM_ASSIGN_OR_RETURN(const double read,
                           ReadFigureCell(column, row[column], separator));
    value = static_cast<std::remove_reference_t<decltype(value)>>(read);
    return absl::OkStatus();
  };
  LWSIM_RETURN_IF_ERROR(number("clients", measurement.point.clients));
  LWSIM_RETURN_IF_ERROR(number("tps", measurement.point.tps));
  if (!row["jobs"].empty())
    LWSIM_RETURN_IF_ERROR(number("jobs", measurement.point.jobs));
  if (!row["scale"].empty())
    LWSIM_RETURN_IF_ERROR(number("scale", options.scale));
  if (!row["protocol"].empty()) options.protocol = row["protocol"];
  if (!row["server"].empty()) options.server = row["server"];
  if (!row["curve"].empty()) measurement.label += " " + row["curve"];
  if (const std::string& workload = row["workload"];
      workload.ends_with(".sql")) {
    options.files = {workload};
    options.scripts = RunOptions().scripts;
  } else if (!workload.empty()) {
    options.files.clear();
    options.scripts = {workload};
  }
  return measurement;
}

// A few lines of title may stand above a header, and may have its words too. A
// table with no header must come first.
std::optional<size_t> FirstLineOfTable(const std::vector<std::string>& lines) {
  constexpr size_t kMostTitleLines = 10;
  std::optional<size_t> first;
  for (size_t i = 0, rows = 0; i < lines.size() && rows <= kMostTitleLines;
       ++i) {
    const std::string line = WithPlainBorders(lines[i]);
    if (!IsRowOfTable(line)) continue;
    bool is_header = false;
    if (!ColumnsOf(line, is_header).empty() && (is_header || rows == 0)) {
      if (!is_header) return i;
      first = i;
    } else if (first && line.find_first_of("0123456789") ==
                            line.find_first_not_of(" |\"")) {
      break;
    }
    ++rows;
  }
  return first;
}

}  // namespace

bool LooksLikeCurveTable(std::string_view text) {
  return FirstLineOfTable(absl::StrSplit(std::string(text), '\n')).has_value();
}

absl::StatusOr<std::vector<CurveRun>> ReadCurveTable(std::string_view text,
                                                     const std::string& file,
                                                     const RunOptions& usual) {
  std::vector<CurveRun> measurements;
  TableCells columns;
  std::string header;
  char separator = ',';
  size_t line_number = 0;
  const std::vector<std::string> lines =
      absl::StrSplit(std::string(text), '\n');
  const size_t first = FirstLineOfTable(lines).value_or(0);
  for (const std::string& raw : lines) {
    const std::string line = WithPlainBorders(raw);
    const std::string place =
        absl::StrCat(Quoted(file), ", line ", ++line_number, ": ");
    if (line_number <= first || !IsRowOfTable(line) || line == header) continue;
    if (bool is_header = false; columns.empty()) {
      columns = ColumnsOf(line, is_header);
      separator = FirstSeparatorIn(line);
      for (const char* name : {"clients", "tps"}) {
        if (std::count(columns.begin(), columns.end(), name) == 1) continue;
        return absl::InvalidArgumentError(
            absl::StrCat(place, "exactly one column must give the ", name));
      }
      if (is_header) header = line;
      if (is_header) continue;
    }
    const TableCells cells = SplitCells(line, separator);
    CurveRow row;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      if (i < columns.size()) {
        row[columns[i]] = cells[i];
        continue;
      }
      return absl::InvalidArgumentError(absl::StrCat(
          place, "it has more than the first row's ", columns.size(),
          " columns; is there a comma in a number?"));
    }
    const std::string unit = row["unit"];
    if (row.size() == 1 ||
        !(unit.empty() || SameName(unit, "tps") || SameName(unit, "qps"))) {
      continue;
    }
    absl::StatusOr<CurveRun> one =
        ReadCurveRow(row, separator, {file, usual, {}});
    if (!one.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(place, one.status().message()));
    }
    measurements.push_back(*std::move(one));
  }
  if (!measurements.empty()) return measurements;
  return absl::InvalidArgumentError(Quoted(file) + " has no rows of tps");
}

absl::StatusOr<std::vector<Curve>> GatherCurves(
    const std::vector<CurveRun>& measurements) {
  std::vector<Curve> curves;
  std::map<std::string, size_t> places;
  // By curve, and then by clients and jobs.
  std::vector<std::map<std::pair<int, int>, std::vector<double>>> rates;
  for (const auto& [label, options, point] : measurements) {
    const auto [place, is_new] =
        places.emplace(label + "\n" + CommandLineFor(options), curves.size());
    if (is_new) {
      const auto& scripts =
          options.files.empty() ? options.scripts : options.files;
      curves.push_back(
          {Printable(absl::StrCat(label, label.empty() ? "" : ": ",
                                  absl::StrJoin(scripts, " + "), ", ",
                                  options.protocol, ", ", options.server),
                     200),
           options,
           {}});
      rates.emplace_back();
    }
    const int jobs = point.jobs < point.clients ? point.jobs : 0;
    rates[place->second][{point.clients, jobs}].push_back(point.tps);
  }
  for (size_t i = 0; i < curves.size(); ++i) {
    for (const auto& [key, all] : rates[i])
      curves[i].points.push_back({key.first, Median(all), key.second});
    if (curves[i].points.size() > 1) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the curve ", Quoted(curves[i].name),
                     " has only one number of clients, and needs two or more"));
  }
  return curves;
}

}  // namespace lwsim::internal
