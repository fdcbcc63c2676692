#include "stats/release.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

// clang-format off
constexpr Release kReleases[] = {
    {"pg7.2", kJuly2011.number}, {"pg8.2", 820}, {"pg8.3", 830}, {"pg8.4", 840},
    {"pg9.0", 900}, {"pg9.1", 910}, kJuly2011, kJanuary2012, {"pg9.2", 920},
    {"pg9.3", 930}, {"pg9.4", 940}, {"pg9.5", 950}, {"pg9.6", 960},
    {"pg10", 1000}, {"pg11", 1100}, {"pg12", 1200}, {"pg13", 1300},
    {"pg14", 1400}, {"pg15", 1500}, {"pg16", 1600}, {"pg17", 1700},
    {"pg18", 1800}};
// clang-format on

// Whether `rest`, after a major version, only narrows it down.
bool IsMinorVersion(std::string_view rest) {
  for (const char* start : {".", "alpha", "beta", "rc", "devel"}) {
    if (rest.starts_with(start)) return true;
  }
  return rest.empty();
}

}  // namespace

LineFormat Release::Format() const {
  if (number < 930) return LineFormat::kIds;
  if (number < 940) return LineFormat::kSpinDelay;
  if (number < 950) return LineFormat::kTranches;
  return number < 1000 ? LineFormat::kDequeueSelf : LineFormat::kAddresses;
}

std::span<const Release> Releases() { return kReleases; }

absl::StatusOr<Release> FindRelease(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(std::string(Trimmed(name)));
  std::string_view number = lower;
  for (const std::string_view word :
       {"postgresql", "postgres", "pg", "-", "v"}) {
    if (number.starts_with(word)) number = Trimmed(number.substr(word.size()));
  }
  const std::string text = "pg" + std::string(number);
  std::vector<std::string> names;
  for (const Release& release : kReleases) {
    if (text.starts_with(release.name) &&
        IsMinorVersion(std::string_view(text).substr(release.name.size()))) {
      return release;
    }
    names.emplace_back(release.name);
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown server ", Quoted(name), DidYouMean(text, names),
      " Give a release from pg8.2 to pg18, or pg7.2, pg2011 or pg2012"));
}

}  // namespace lwsim::internal
