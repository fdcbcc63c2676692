#ifndef LWSIM_LIB_REPORT_HTML_CHART_PALETTE_H_
#define LWSIM_LIB_REPORT_HTML_CHART_PALETTE_H_

#include <cstddef>
#include <map>
#include <string>

namespace lwsim::internal {

// A chart asks for a colour by what it is to stand for.
struct Colour {
  std::string meaning;   // The name of a series, a lock or a percentile.
  double lightness = 0;  // From -1, which is black, to 1, which is white.
};

// One page's colours: each meaning has its own, in every chart.
class Palette {
 public:
  // "#rrggbb". The meanings that are asked for first get the clearest colours.
  std::string HexOf(const Colour& colour);

 private:
  std::map<std::string, size_t> numbers_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_HTML_CHART_PALETTE_H_
