#include "report/case_facets.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "run/command_line.h"
#include "run/units.h"
#include "run/versions.h"
#include "stats/dialect.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

Facet WordFacet(std::string phrase, bool is_default) {
  return {std::move(phrase), is_default ? Facet::kDefault : 0};
}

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

Facet LengthFacet(const RunOptions& config) {
  if (config.seconds) {
    return {absl::StrFormat("%.9g s", *config.seconds), *config.seconds};
  }
  if (!config.transactions) return {};
  return {absl::StrCat(*config.transactions, " transactions a client"),
          static_cast<double>(*config.transactions)};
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

}  // namespace

std::vector<Facet> FacetsOf(const Result& result,
                            const std::set<std::string>& settings) {
  const RunOptions& config = result.config;
  const RunOptions usual;
  const bool is_log = IsLog(result);
  std::vector<Facet> facets = {
      {result.title},
      ServerFacet(config.server),
      MachineFacet(result),
      WordFacet(absl::StrJoin(config.scripts, " + "),
                config.scripts == usual.scripts),
      WordFacet(is_log                   ? ""
                : config.unlogged_tables ? "unlogged"
                                         : "permanent",
                !config.unlogged_tables),
      {config.scale > 0 ? absl::StrCat("scale ", config.scale) : "",
       static_cast<double>(config.scale)},
      WordFacet(config.protocol.empty() ? "" : config.protocol + " protocol",
                config.protocol == usual.protocol),
      {config.rate ? absl::StrFormat("rate %.9g", *config.rate) : "",
       config.rate.value_or(Facet::kDefault)},
      LengthFacet(config),
      DesignsFacet(config),
      WordFacet(result.interrupted ? "interrupted" : "", !result.interrupted)};
  if (is_log) return facets;
  for (const std::string& name : settings) {
    const std::string value = SettingOf(config, name);
    facets.push_back({value.empty() ? "" : absl::StrCat(name, "=", value),
                      MagnitudeOf(value), name});
  }
  return facets;
}

}  // namespace lwsim::internal
