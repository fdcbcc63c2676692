#include "report/case_facets.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/units.h"
#include "config/command_line.h"
#include "config/option_table.h"
#include "config/versions.h"
#include "stats/dialect.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

Facet ServerFacet(const std::string& server) {
  // 7.2 borrows the release number of a later server.
  const int number = server == "pg7.2" ? 0 : ReleaseOrDefault(server).number;
  return {server, static_cast<double>(number)};
}

Facet MachineFacet(const Result& result) {
  const RunOptions& config = result.config;
  if (!config.cores && result.source != "native") return {config.on};
  return {absl::StrCat(config.on, " (", result.cores, " cores)"),
          static_cast<double>(config.cores.value_or(0))};
}

// To name the server's own design of lock is to change nothing.
Facet DesignsFacet(const RunOptions& config) {
  const absl::StatusOr<const ServerVersion*> server =
      FindVersion(config.server);
  const auto others = std::count_if(
      config.locks.begin(), config.locks.end(), [&](const auto& choice) {
        return !server.ok() || choice.second != (*server)->lwlock;
      });
  return {absl::StrJoin(config.locks, ", ", absl::PairFormatter("=")),
          static_cast<double>(others)};
}

// A result that was stored before a setting existed ran with its default.
std::string SettingOf(const RunOptions& config, const std::string& name) {
  const auto stored = config.settings.find(name);
  if (stored != config.settings.end()) return stored->second;
  return WithDefaults(config).settings[name];
}

double MagnitudeOf(const std::string& value) {
  if (double number = 0;
      absl::SimpleAtod(value, &number) && std::isfinite(number)) {
    return number;
  }
  for (const Units units : {Units(kByteUnits), Units(kTimeUnits)}) {
    const absl::StatusOr<int64_t> quantity = ParseQuantity(value, units, 1);
    if (quantity.ok()) return static_cast<double>(*quantity);
  }
  return 0;
}

Facet OptionFacet(const RunOption& option, const Result& result) {
  const RunOptions& config = result.config;
  const RunOption::Texts values = option.ValuesIn(config);
  if (IsLog(result) && option.Is<bool>()) return {"", Facet::kDefault};
  double number = 0;
  const bool is_number = values.size() == 1 &&
                         absl::SimpleAtod(values[0], &number) &&
                         std::isfinite(number);
  return {option.PhraseIn(config), is_number ? number
                                   : option.IsChangedIn(config)
                                       ? 0
                                       : Facet::kDefault};
}

}  // namespace

std::vector<Facet> FacetsOf(const Result& result,
                            const std::set<std::string>& settings,
                            const std::set<std::string>& revised) {
  const RunOptions& config = result.config;
  std::vector<Facet> facets = {
      {result.title}, ServerFacet(config.server), MachineFacet(result)};
  for (const RunOption* option : RankedOptions()) {
    if (*option->phrase != '\0') facets.push_back(OptionFacet(*option, result));
  }
  for (const std::string& name : revised) {
    const auto text = config.texts.find(name);
    facets.push_back({text == config.texts.end()
                          ? ""
                          : name + " #" + DigestOfFile(text->second)});
  }
  facets.push_back(DesignsFacet(config));
  facets.push_back(result.interrupted ? Facet{"interrupted"}
                                      : Facet{"", Facet::kDefault});
  if (IsLog(result)) return facets;
  for (const std::string& name : settings) {
    const std::string value = SettingOf(config, name);
    facets.push_back({value.empty() ? "" : absl::StrCat(name, "=", value),
                      MagnitudeOf(value), name});
  }
  return facets;
}

}  // namespace lwsim::internal
