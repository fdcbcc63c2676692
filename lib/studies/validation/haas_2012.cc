#include "studies/validation/haas_2012.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>

#include "base/status_macros.h"
#include "studies/validation/run_cache.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {
namespace {

// What has no target gets a shorter run, to save hours.
constexpr double kShortSeconds = 300;

bool HasTarget(const Patch& patch) {
  return std::none_of(
      patch.switches.begin(), patch.switches.end(),
      [](const auto& one) { return one.first.starts_with("buffer_"); });
}

// From the timeline, whose steps are seconds in runs of these lengths.
double TpsBetween(const Result& result, double from, double to) {
  if (!result.timeline) return 0;
  const std::vector<uint64_t>& counts = result.timeline->transactions;
  const size_t end = std::min(static_cast<size_t>(to), counts.size());
  const auto seconds = std::span(counts).first(end).subspan(
      std::min(static_cast<size_t>(from), end));
  return std::accumulate(seconds.begin(), seconds.end(), 0.0) /
         static_cast<double>(std::max<size_t>(seconds.size(), 1));
}

// The mail gives these in words.
std::vector<Comparison> ShapeOf(const Result& result, bool has_targets) {
  if (!result.timeline || !result.usage) return {};
  const Timeline& timeline = *result.timeline;
  const double length = result.config.seconds.value_or(0);
  const double first = timeline.checkpoints.empty()
                           ? length
                           : timeline.checkpoints.front().began;
  const double before = TpsBetween(result, 0, first);
  const auto bound = [&](double value) {
    return has_targets ? std::optional(value) : std::nullopt;
  };
  const auto whole_seconds =
      std::span(timeline.transactions).first(timeline.transactions.size() - 1);
  const double second =
      timeline.checkpoints.size() < 2 ? length : timeline.checkpoints[1].began;
  return {{.measure = "first checkpoint, at s", .ours = first},
          {.measure = "tps before it", .ours = before},
          {.measure = "tps until the next / that",
           .ours = TpsBetween(result, first, second) / before,
           .ceiling = bound(0.75)},
          {.measure = "tps until the end / that",
           .ours = TpsBetween(result, first, length) / before,
           .ceiling = bound(0.75)},
          {.measure = "seconds with no commit",
           .ours = static_cast<double>(
               std::count(whole_seconds.begin(), whole_seconds.end(), 0)),
           .floor = bound(0)},
          {.measure = "% of CPU in use",
           .ours = PercentOfCpuInUse(*result.usage),
           .ceiling = bound(50)}};
}

class PatchStudy {
 public:
  absl::StatusOr<CaseOutcome> Unpatched(const ValidationOptions& options) {
    const Patch& master = Haas2012Patches().front();
    const RunOptions run = Variant(master, {}, options);
    const auto& result = cache_.ResultOf(run, options.hooks);
    LWSIM_RETURN_IF_ERROR(result.status());
    CaseOutcome outcome = {CommandLineFor(run),
                           ShapeOf(*result, /*has_targets=*/true)};
    outcome.comparisons.insert(
        outcome.comparisons.begin(),
        {"tps", master.tps, result->tps.value_or(0), "fitted", 0.10});
    return outcome;
  }

  absl::StatusOr<CaseOutcome> Patched(const Patch& patch,
                                      const SettingTexts& more,
                                      const ValidationOptions& options) {
    LWSIM_ASSIGN_OR_RETURN(const double gain, Gain(patch, more, options));
    Comparison comparison = {
        "gain in %", 100 * (patch.tps / Haas2012Patches().front().tps - 1),
        gain};
    if (patch.switches.contains("wal_insert")) {
      comparison.floor = 30;
    } else if (HasTarget(patch)) {  // "About nothing", in single noisy runs.
      comparison.floor = -10;
      comparison.ceiling = 10;
    }
    return CaseOutcome{CommandLineFor(Variant(patch, more, options)),
                       {comparison}};
  }

  absl::StatusOr<CaseOutcome> Ranking(const ValidationOptions& options) {
    const std::span patches = std::span(Haas2012Patches()).subspan(1);
    Comparison lead = {.measure = "its lead in points",
                       .recorded = HUGE_VAL,
                       .ours = HUGE_VAL,
                       .floor = 10};  // As much as "about nothing" may be.
    LWSIM_ASSIGN_OR_RETURN(const double parallel,
                           Gain(patches.front(), {}, options));
    for (const Patch& other : patches.subspan(1)) {
      LWSIM_ASSIGN_OR_RETURN(const double gain, Gain(other, {}, options));
      lead.ours = std::min(lead.ours, parallel - gain);
      lead.recorded = std::min(lead.recorded.value_or(0),
                               100 * (patches.front().tps - other.tps) /
                                   Haas2012Patches().front().tps);
    }
    return CaseOutcome{"parallel WAL insertion must gain the most", {lead}};
  }

  // One of the mail's two suspects for the drop is taken away.
  absl::StatusOr<CaseOutcome> Without(const SettingTexts& suspect,
                                      const ValidationOptions& options) {
    const RunOptions run = Variant(Haas2012Patches().front(), suspect, options);
    const auto& result = cache_.ResultOf(run, options.hooks);
    LWSIM_RETURN_IF_ERROR(result.status());
    CaseOutcome outcome = {CommandLineFor(run),
                           ShapeOf(*result, /*has_targets=*/false)};
    outcome.comparisons.push_back(
        {.measure = "tps", .ours = result->tps.value_or(0)});
    return outcome;
  }

 private:
  static RunOptions Variant(const Patch& patch, const SettingTexts& more,
                            const ValidationOptions& options) {
    RunOptions run = Haas2012Run(patch);
    run.fit = options.fit;
    run.settings.insert(more.begin(), more.end());
    options.ApplyTo(run);
    if (!HasTarget(patch) || !more.empty()) run.seconds = kShortSeconds;
    return run;
  }

  // In percent, over the same seconds of the unpatched run.
  absl::StatusOr<double> Gain(const Patch& patch, const SettingTexts& more,
                              const ValidationOptions& options) {
    const auto& ours =
        cache_.ResultOf(Variant(patch, more, options), options.hooks);
    LWSIM_RETURN_IF_ERROR(ours.status());
    const auto& base = cache_.ResultOf(
        Variant(Haas2012Patches().front(), more, options), options.hooks);
    LWSIM_RETURN_IF_ERROR(base.status());
    const double seconds = ours->config.seconds.value_or(0);
    return 100 *
           (TpsBetween(*ours, 0, seconds) / TpsBetween(*base, 0, seconds) - 1);
  }

  RunCache cache_;
};

}  // namespace

const std::vector<Patch>& Haas2012Patches() {
  // clang-format off
  static const auto* const patches = new std::vector<Patch>{
      {"master", 2200.8, {}},
      {"xloginsert-scale", 3675.3, {{"wal_insert", "parallel"}}},
      {"group-commit", 2205.1, {{"group_commit", "on"}}},
      {"background-clean-slru", 2027.3, {{"slru_background_clean", "on"}}},
      {"buffreelistlock-reduction", 2625.2, {{"buffer_sweep", "spinlock"}}},
      {"freelist-ok", 2467.1, {{"buffer_unlocked_look", "on"}}},
      {"reduction-and-freelist-ok", 2468.6, {{"buffer_sweep", "spinlock"}, {"buffer_unlocked_look", "on"}}},
      {"removebufmgrfreelist", 2679.5, {{"buffer_sweep", "atomic"}, {"buffer_free_list", "off"}}}};
  // clang-format on
  return *patches;
}

RunOptions Haas2012Run(const Patch& patch) {
  return {.clients = 32,
          .scale = 300,
          .seconds = 1800,
          .on = "opteron-32",
          .server = "pg2012",
          .settings = patch.switches};
}

std::vector<ValidationCase> Haas2012Cases() {
  const auto study = std::make_shared<PatchStudy>();
  std::vector<ValidationCase> cases;
  const auto add = [&](const std::string& name, auto member,
                       auto... arguments) {
    cases.push_back(
        {"haas-2012", "haas-2012-" + name,
         [=](const ValidationOptions& options) -> absl::StatusOr<CaseOutcome> {
           if (options.quick) return CaseOutcome();
           return (*study.*member)(arguments..., options);
         },
         /*is_simulated=*/true});
  };
  add("master", &PatchStudy::Unpatched);
  const std::span patches = std::span(Haas2012Patches()).subspan(1);
  for (const Patch& patch : patches)
    add(patch.name, &PatchStudy::Patched, patch, SettingTexts());
  add("ranking", &PatchStudy::Ranking);
  for (const Patch& patch : patches) {
    if (!HasTarget(patch))
      add(patch.name + "-2GB", &PatchStudy::Patched, patch,
          SettingTexts{{"shared_buffers", "2GB"}});
  }
  // Without images WAL would take the whole run to call for a checkpoint.
  add("no-images", &PatchStudy::Without,
      SettingTexts{{"full_page_writes", "off"},
                   {"checkpoint_timeout", "100s"}});
  add("no-checkpoint-io", &PatchStudy::Without,
      SettingTexts{{"data_device_seek", "0"},
                   {"data_device_bandwidth", "1TB"}});
  return cases;
}

}  // namespace lwsim::internal
