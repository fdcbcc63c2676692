#include "studies/validation/comparison_text.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace lwsim::internal {
namespace {

std::string FigureText(double value) {
  const double size = std::abs(value);
  return absl::StrFormat("%.*f", size >= 1000 ? 0 : size >= 10 ? 2 : 3, value);
}

std::string TargetOf(const Comparison& one) {
  if (one.floor && one.ceiling)
    return absl::StrFormat("%.3g to %.3g", *one.floor, *one.ceiling);
  if (one.ceiling) return absl::StrFormat("< %.3g", *one.ceiling);
  if (one.floor) return absl::StrFormat("> %.3g", *one.floor);
  return one.tolerance > 0 ? absl::StrCat(100 * one.tolerance, "%")
                           : absl::StrCat(one.slack, " pts");
}

std::string ErrorOf(const Comparison& one) {
  if (one.recorded && one.measure.find('%') != std::string::npos) {
    return absl::StrFormat("%+.1f pts", one.ours - *one.recorded);
  }
  const std::optional<double> error = one.Error();
  return error ? absl::StrFormat("%+.1f%%", 100 * *error) : "-";
}

}  // namespace

void AppendComparison(const Comparison& one, std::vector<std::string>& row) {
  row.insert(row.end(),
             {one.basis, one.recorded ? FigureText(*one.recorded) : "-",
              FigureText(one.ours), ErrorOf(one)});
  if (one.HasTarget()) {
    row.insert(row.end(), {TargetOf(one), one.Misses() ? "MISS" : "ok"});
  }
}

}  // namespace lwsim::internal
