#include "run/validation/validation.h"

#include <algorithm>
#include <cmath>

#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim::internal {

std::optional<double> Comparison::Error() const {
  if (recorded == 0) return std::nullopt;
  return ours / recorded - 1;
}

bool Comparison::Misses() const {
  const bool is_near =
      std::abs(ours - recorded) <= std::max(slack, tolerance * recorded);
  return HasTarget() && !is_near;
}

absl::StatusOr<std::vector<ValidationCase>> SelectCases(
    const std::vector<std::string>& names) {
  std::vector<ValidationCase> cases = RealServerCases();
  std::vector<std::string> known;
  for (const ValidationCase& one : cases) {
    known.insert(known.end(), {one.suite, one.name});
  }
  for (const std::string& name : names) {
    LWSIM_RETURN_IF_ERROR(FindName("case", name, known).status());
  }
  std::erase_if(cases, [&](const ValidationCase& one) {
    return !names.empty() &&
           std::none_of(names.begin(), names.end(), [&](const std::string& name) {
             return SameName(name, one.suite) || SameName(name, one.name);
           });
  });
  return cases;
}

}  // namespace lwsim::internal
