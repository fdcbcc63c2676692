#include "studies/validation/published.h"

#include "config/command_line.h"
#include "run/options.h"
#include "studies/validation/haas_2011.h"
#include "studies/validation/haas_2012.h"

namespace lwsim::internal {
namespace {

// Equal for two runs of the same experiment, and "" for one that cannot be run.
std::string ExperimentOf(RunOptions options) {
  options.seconds.reset();
  options.transactions.reset();
  options.random_seed = 0;
  options.settings.erase("aged_transactions");
  const absl::StatusOr<ResolvedRun> run = Resolve(options);
  return run.ok() ? CommandLineFor(run->config) : "";
}

}  // namespace

std::vector<PublishedPoint> PublishedPointsFor(const RunOptions& config) {
  std::vector<PublishedPoint> points;
  const auto consider = [&](RunOptions theirs, const char* study, double tps) {
    if (theirs.on != config.on || theirs.clients != config.clients) return;
    theirs.fit = config.fit;
    // Only the fit has it off; the study's server did not.
    theirs.settings.erase("autovacuum");
    const std::string experiment = ExperimentOf(theirs);
    if (!experiment.empty() && experiment == ExperimentOf(config))
      points.push_back({study, tps});
  };
  for (const StudyCell& cell : kStudyCells)
    consider(StudyRun(cell), "Haas 2011", cell.tps);
  for (const Patch& patch : Haas2012Patches())
    consider(Haas2012Run(patch), "Haas 2012", patch.tps);
  return points;
}

}  // namespace lwsim::internal
