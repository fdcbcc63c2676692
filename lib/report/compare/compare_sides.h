// Decides what is compared with what, when a file holds more than one case.

#ifndef LWSIM_LIB_REPORT_COMPARE_COMPARE_SIDES_H_
#define LWSIM_LIB_REPORT_COMPARE_COMPARE_SIDES_H_

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "report/case_order.h"

namespace lwsim::internal {

struct Side {
  std::string file;
  std::span<const Result> results;
  // A case's number, from 1, or phrases of its name parted by commas.
  std::optional<std::string> choice = {};
};

struct Pairing {
  std::vector<CasePair> pairs;
  std::vector<std::string> notes;  // About the cases that have no partner.
};

// One case meets each of the other side's, and several meet those that have the
// same names. If both sides are one file, and no choice is made, its first
// series meets each of the others. With `pool`, all that a side has left is one
// case. `chosen` is as for GroupIntoCases. An error lists the cases.
absl::StatusOr<Pairing> PairCases(const Side& a, const Side& b,
                                  const std::set<std::string>& chosen,
                                  bool pool);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_COMPARE_COMPARE_SIDES_H_
