// The rows of a comparison: a figure on each side, its change and a verdict.

#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_TABLE_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_TABLE_H_

#include <string>
#include <vector>

#include "report/compare/compare_change.h"
#include "report/text/text_table.h"

namespace lwsim::internal {

// What a rise and a fall are called.
struct Verdicts {
  const char* up;
  const char* down;
};
inline constexpr Verdicts kGain{"better", "worse"};
inline constexpr Verdicts kCost{"worse", "better"};
inline constexpr Verdicts kNeutral{"more", "less"};

class ComparisonTable {
 public:
  struct Row {
    std::string name;
    Case::Figure figure;
    Verdicts verdicts = kNeutral;
    bool is_count = false;  // A small one needs no decimals.
    // The sides may not have counted the same things, so there is no change.
    bool is_partial = false;
  };

  // The cases must outlive it.
  ComparisonTable(const Case& a, const Case& b) : a_(a), b_(b), pairs_(a, b) {}

  const Case& a() const { return a_; }
  const Case& b() const { return b_; }
  const RunPairs& pairs() const { return pairs_; }
  const TextRows& rows() const { return rows_; }

  void AddHeading(const std::string& title);
  void Add(const Row& row);

  // The parts of `total` that are not 0, largest first. Unless `all` are
  // wanted, those under a thousandth of it on both sides share a row.
  void AddParts(const std::vector<Row>& parts, const Case::Figure& total,
                bool all);

 private:
  const Case& a_;
  const Case& b_;
  const RunPairs pairs_;
  TextRows rows_;
};

// 0 if the side lacks the figure.
double MeanOf(const Case& side, const Case::Figure& figure);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_TABLE_H_
