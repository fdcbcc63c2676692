#include "kit/mix_text.h"

#include <cmath>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/units.h"

namespace lwsim::internal {

using std::chrono::nanoseconds;

absl::Status ReadPause(const std::string& text,
                       std::optional<nanoseconds>& time) {
  const absl::StatusOr<int64_t> ns = ParseQuantity(text, kTimeUnits, 0);
  if (!ns.ok() || *ns < 0 || nanoseconds(*ns) > std::chrono::seconds(1)) {
    return absl::InvalidArgumentError(
        "must be 0 or a time of up to 1s, such as 200ns or 2us, not " +
        Quoted(text));
  }
  time = nanoseconds(*ns);
  return absl::OkStatus();
}

absl::Status ReadShare(const std::string& text, std::optional<Share>& share) {
  const std::vector<std::string> parts = absl::StrSplit(
      text.ends_with('%') ? text.substr(0, text.size() - 1) + "/100" : text,
      absl::MaxSplits('/', 1));
  double part = 0;
  double whole = 1;
  if (!absl::SimpleAtod(parts[0], &part) ||
      (parts.size() == 2 && !absl::SimpleAtod(parts[1], &whole)) ||
      !(part >= 0 && part <= whole && whole >= 1 && whole <= 1e6)) {
    return absl::InvalidArgumentError(
        "must be a share from 0 to 1, such as 0.25, 25% or 1/4, not " +
        Quoted(text));
  }
  // Scaled so that a fraction of whole numbers stays exact.
  const double scale = std::floor(1e9 / whole);
  share = {static_cast<uint32_t>(std::llround(part * scale)),
           static_cast<uint32_t>(std::llround(whole * scale))};
  return absl::OkStatus();
}

}  // namespace lwsim::internal
