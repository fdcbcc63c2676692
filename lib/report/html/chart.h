// A chart, with all that must go with it, as a plain value.

#ifndef LWSIM_LIB_REPORT_HTML_CHART_H_
#define LWSIM_LIB_REPORT_HTML_CHART_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "report/cases.h"
#include "report/html/chart_palette.h"
#include "report/text/text_table.h"

namespace lwsim::internal {

struct Chart {
  // The last four have a row for each category, and their values run across.
  // In kBars the series stand side by side; in kRows each row is one series'.
  enum class Kind : uint8_t {
    kCurves,
    kSteps,
    kScatter,
    kBars,
    kRows,
    kStacks,
    kDots
  };
  enum class Mark : uint8_t { kPlain, kSimulated, kPublished, kRemainder };

  struct Axis {
    std::string title;  // With its unit.
    bool is_log = false;
    std::vector<double> ticks = {};  // Empty: round numbers.
    bool is_percent = false;
  };
  struct Point {
    double x = 0;  // Or the index of its category.
    Spread value;
  };
  struct Series {
    std::string name;
    Colour colour = {};
    Mark mark = Mark::kPlain;
    std::vector<Point> points = {};
  };
  // A shaded stretch of x.
  struct Span {
    std::string name;
    double from = 0;
    double to = 0;
  };

  bool HasRows() const { return kind >= Kind::kBars; }

  std::string topic;  // A fixed word, by which a script can find it.
  std::string title;
  std::string caption = {};
  Kind kind = Kind::kCurves;
  Axis x = {};
  Axis value = {};
  std::vector<std::string> categories = {};
  std::vector<Series> series = {};
  std::vector<Span> spans = {};
  bool is_wide = false;

  TextRows table = {};  // With a heading.
  size_t text_columns = 1;
  std::vector<const Result*> results = {};  // Those that it shows.
};

// "Simulated", "Measured" or "Simulated and measured".
std::string OriginOf(const Chart& chart);

// The argument of Chart.js's constructor, as JSON that is safe within <script>.
// page.js draws what it has under "marks".
std::string ChartJsConfig(const Chart& chart, Palette& palette);

int HeightInPixels(const Chart& chart);

// For a table: with commas, and at least three significant figures.
std::string Rounded(double number);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_HTML_CHART_H_
