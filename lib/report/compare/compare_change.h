// How one figure changed from A to B, over their seeds and fits.

#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_CHANGE_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_CHANGE_H_

#include <optional>
#include <string>
#include <vector>

#include "report/case_order.h"

namespace lwsim::internal {

// The runs whose changes make up a range. Each fit is another guess at the
// machine, so it meets only itself wherever both sides have it; seeds likewise.
struct RunPairs {
  RunPairs(const Case& a, const Case& b);

  // Each of a group's runs of A meets each of its runs of B.
  std::vector<CasePair> groups;
  size_t count = 0;
  std::string method;  // A sentence for the reader.
};

// kSlight is a change too small to print.
enum class Direction { kSame, kSlight, kUp, kDown, kUndecided };

// As fractions of A, and infinite for a rise from zero.
struct Change {
  double of_means = 0;
  double least = 0;
  double greatest = 0;
  Direction direction = Direction::kSame;
};

// Empty if either side lacks the figure, which is never negative.
std::optional<Change> ChangeOf(const Case& a, const Case& b,
                               const RunPairs& pairs,
                               const Case::Figure& figure);

// "+12.3%", "-100%", "x25" or "from 0": at most 7 letters.
std::string FormatChange(double change);

// "-1.0% to +2.5%", or one change if both ends print alike.
std::string FormatRange(const Change& change);

// Three digits or more, in at most 9 letters.
std::string FormatFigure(double value);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_CHANGE_H_
