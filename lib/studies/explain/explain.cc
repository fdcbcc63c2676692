#include "studies/explain/explain.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "run/one_client.h"
#include "run/parallel.h"
#include "run/run_resolved.h"
#include "studies/explain/remedies.h"

namespace lwsim::internal {
namespace {

constexpr size_t kMostCeilings = 3;
constexpr size_t kMostSettings = 4;
constexpr double kLeastNoise = 0.02;  // What --steady aims for.
constexpr double kWorthHaving = 0.05;

struct Attempt {
  Alternative trial;
  Limit limit = {};
};

double NoiseIn(const Result& run) {
  return run.settling.value_or(Settling()).margin.value_or(kLeastNoise);
}

Finding Judge(const Attempt& attempt, std::vector<Result> runs,
              const std::vector<Result>& baseline) {
  Finding finding = {attempt.trial.name, attempt.limit, std::move(runs)};
  Change& gain = finding.gain = {.least = HUGE_VAL, .greatest = -HUGE_VAL};
  const auto pairs = static_cast<double>(baseline.size());
  double noise = 0;
  for (size_t i = 0; i < baseline.size(); ++i) {
    const Result& run = finding.runs[i];
    const double one =
        run.tps.value_or(0) / std::max(baseline[i].tps.value_or(0), 1e-9) - 1;
    gain.of_means += one / pairs;
    gain.least = std::min(gain.least, one);
    gain.greatest = std::max(gain.greatest, one);
    noise += std::hypot(NoiseIn(run), NoiseIn(baseline[i])) / pairs;
    for (const Result* side : {&run, &baseline[i]})
      finding.is_settled &= side->settling.value_or(Settling()).is_settled;
  }
  finding.is_noise = (gain.least <= 0 && gain.greatest >= 0) ||
                     std::abs(gain.of_means) <= std::max(noise, kLeastNoise);
  return finding;
}

bool IsWorthHaving(const Finding& finding) {
  return !finding.is_noise && finding.gain.of_means >= kWorthHaving;
}

class Explainer {
 public:
  Explainer(const ResolvedRun& run, RunOptions options,
            const ExplainOptions& how)
      : how_(how), options_(std::move(options)), spelled_(run.config) {
    const int fits =
        how.varies_fits && run.machine
            ? std::max(1, static_cast<int>(run.machine->fits.size()))
            : 1;
    for (int i = 0; i < how.repeats; ++i) {
      repeats_.push_back({options_.random_seed + static_cast<uint64_t>(i),
                          how.varies_fits ? 1 + i % fits : options_.fit});
    }
    // A run may keep a page of the host's for each of the workload's.
    limits_ = {how.jobs,
               (size_t{512} << 20) + 3 * BytesNeeded(run.workload, 1e6)};
  }

  absl::StatusOr<Explanation> Run() {
    if (options_.one_client_tps) LWSIM_RETURN_IF_ERROR(FitStatementCosts());
    LWSIM_ASSIGN_OR_RETURN(auto baseline,
                           RunAll("the baseline", {{{"", options_}}}));
    explanation_.baseline = std::move(baseline.front());
    const std::vector<Limit> suspects = Suspects(explanation_.baseline.front());
    explanation_.limit = suspects.front();
    LWSIM_ASSIGN_OR_RETURN(explanation_.ceilings,
                           Try("ceilings", CeilingsOf(suspects)));
    std::vector<Limit> worth_mending;
    for (const Finding& ceiling : explanation_.ceilings) {
      if (IsWorthHaving(ceiling)) worth_mending.push_back(ceiling.limit);
    }
    ChooseLimit(worth_mending);
    if (worth_mending.empty() || !explanation_.limit.CanBeFreed())
      worth_mending.insert(worth_mending.begin(), explanation_.limit);
    LWSIM_ASSIGN_OR_RETURN(explanation_.remedies,
                           Try("remedies", RemediesOf(worth_mending)));
    return std::move(explanation_);
  }

 private:
  struct Repeat {
    uint64_t seed;
    int fit;
    std::string statement_cost = {};  // If it was fitted.
  };

  // A remedy must not be fitted again, or it would lose what it gains one
  // client.
  absl::Status FitStatementCosts() {
    for (Repeat& repeat : repeats_) {
      const Repeat& first =
          *std::find_if(repeats_.begin(), repeats_.end(),
                        [&](auto& one) { return one.fit == repeat.fit; });
      repeat.statement_cost = first.statement_cost;
      if (&first != &repeat) continue;
      RunOptions options = options_;
      options.fit = repeat.fit;
      LWSIM_ASSIGN_OR_RETURN(ResolvedRun run, Resolve(options));
      LWSIM_ASSIGN_OR_RETURN(
          run, WithOneClientCost(
                   run, HooksFor([] { return "Fitting one client's rate"; })));
      repeat.statement_cost = run.config.settings.at("statement_cost");
      if (explanation_.notes.empty())
        explanation_.notes.push_back(run.notes.back());
    }
    options_.one_client_tps.reset();
    spelled_.one_client_tps.reset();
    return absl::OkStatus();
  }

  RunHooks HooksFor(std::function<std::string()> describe) const {
    return {.on_progress = [this, describe = std::move(describe)](
                               const Progress& /*now*/) {
      return !how_.on_progress || how_.on_progress(describe());
    }};
  }

  // By attempt, and then by repeat.
  absl::StatusOr<std::vector<std::vector<Result>>> RunAll(
      const char* stage, const std::vector<Attempt>& attempts) const {
    std::vector<absl::StatusOr<Result>> outcomes(attempts.size() *
                                                 repeats_.size());
    std::atomic<size_t> done{0};
    const RunHooks hooks = HooksFor([&] {
      return absl::StrCat("Running ", stage, ": ", done.load(), " of ",
                          outcomes.size(), " done");
    });
    InParallel(
        outcomes.size(),
        [&](size_t i) {
          const Repeat& repeat = repeats_[i % repeats_.size()];
          RunOptions options = attempts[i / repeats_.size()].trial.options;
          options.random_seed = repeat.seed;
          options.fit = repeat.fit;
          if (!repeat.statement_cost.empty())
            options.settings["statement_cost"] = repeat.statement_cost;
          outcomes[i] = RunWhole(options, hooks);
          ++done;
        },
        limits_);
    std::vector<std::vector<Result>> results(attempts.size());
    for (size_t i = 0; i < outcomes.size(); ++i) {
      LWSIM_ASSIGN_OR_RETURN(Result result, std::move(outcomes[i]));
      results[i / repeats_.size()].push_back(std::move(result));
    }
    return results;
  }

  absl::StatusOr<std::vector<Finding>> Try(
      const char* stage, const std::vector<Attempt>& attempts) const {
    LWSIM_ASSIGN_OR_RETURN(auto results, RunAll(stage, attempts));
    std::vector<Finding> findings;
    findings.reserve(attempts.size());
    for (size_t i = 0; i < attempts.size(); ++i)
      findings.push_back(
          Judge(attempts[i], std::move(results[i]), explanation_.baseline));
    std::stable_sort(findings.begin(), findings.end(), [](auto& a, auto& b) {
      return a.gain.of_means > b.gain.of_means;
    });
    return findings;
  }

  std::vector<Attempt> CeilingsOf(const std::vector<Limit>& suspects) const {
    constexpr double kLeastWait = 0.05;  // But for the first.
    std::vector<Attempt> attempts;
    for (const Limit& limit : suspects) {
      if (attempts.size() == kMostCeilings ||
          (limit.share < kLeastWait && !attempts.empty()))
        continue;
      Alternative trial = {"free:" + limit.subject, options_};
      if (limit.CanBeFreed()) {
        trial.options.what_if.push_back(trial.name);
      } else if (limit.kind == Limit::Kind::kCpus &&
                 options_.clients > explanation_.baseline.front().cores) {
        trial.options.cores = 2 * explanation_.baseline.front().cores;
        trial.options.settings.erase("cores");
        trial.name = absl::StrCat("--cores ", trial.options.cores.value_or(0));
      } else {
        continue;
      }
      const absl::StatusOr<ResolvedRun> run = Resolve(trial.options);
      // The user's own what-if may have this subject already.
      if (run.ok() &&
          (run->config.what_if != spelled_.what_if || !limit.CanBeFreed()))
        attempts.push_back({std::move(trial), limit});
    }
    return attempts;
  }

  // The symptoms name it, unless another's ceiling is clearly higher.
  void ChooseLimit(const std::vector<Limit>& worth_mending) {
    if (worth_mending.empty()) return;
    const Finding& best = explanation_.ceilings.front();
    const Limit& suspect = explanation_.limit;
    for (const Finding& ceiling : explanation_.ceilings) {
      if (ceiling.limit.Name() == suspect.Name() && IsWorthHaving(ceiling) &&
          ceiling.gain.greatest >= best.gain.least) {
        return;
      }
    }
    // Its ceiling is unknown, so only a great gain can outweigh it.
    if (suspect.kind == Limit::Kind::kHeavyweight && !suspect.CanBeFreed() &&
        best.gain.of_means < suspect.share) {
      return;
    }
    explanation_.limit = worth_mending.front();
  }

  std::vector<Attempt> RemediesOf(const std::vector<Limit>& limits) const {
    std::vector<Attempt> attempts;
    std::set<std::string> names;
    for (const Limit& limit : limits) {
      for (Alternative& trial : RemediesFor(limit, options_, spelled_)) {
        if (attempts.size() < kMostSettings && names.insert(trial.name).second)
          attempts.push_back({std::move(trial), limit});
      }
    }
    for (Alternative& trial :
         VersionsAndDesignsFor(explanation_.limit, options_, spelled_))
      attempts.push_back({std::move(trial), explanation_.limit});
    return attempts;
  }

  const ExplainOptions& how_;
  RunOptions options_;
  RunOptions spelled_;
  std::vector<Repeat> repeats_;
  ParallelLimits limits_;
  Explanation explanation_;
};

}  // namespace

std::vector<const Result*> Explanation::Results() const {
  std::vector<const Result*> results;
  const auto add = [&](const std::vector<Result>& runs) {
    for (const Result& run : runs) results.push_back(&run);
  };
  add(baseline);
  for (const Finding& finding : ceilings) add(finding.runs);
  for (const Finding& finding : remedies) add(finding.runs);
  return results;
}

absl::StatusOr<Explanation> Explain(RunOptions options,
                                    const ExplainOptions& how) {
  options.steady = true;
  LWSIM_ASSIGN_OR_RETURN(const ResolvedRun run, Resolve(options));
  if (!run.machine) {
    return absl::InvalidArgumentError(
        "explain needs a simulated machine, such as --on epyc-96, since only "
        "there "
        "can a lock be made free; `lwsim calibrate --host` makes a model of "
        "this one");
  }
  options.texts = run.config.texts;  // A pipe can be read only once.
  return Explainer(run, std::move(options), how).Run();
}

}  // namespace lwsim::internal
