#include "run/sweep/sweep.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "config/command_line.h"
#include "config/machine_settings.h"
#include "config/option_table.h"
#include "machine/machine_file.h"
#include "run/options.h"
#include "run/parallel.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

// A guess, if a simulated run is timed.
double TransactionsOf(const ResolvedRun& run) {
  const RunOptions& config = run.config;
  const double busy_cores =
      run.machine ? std::min(config.clients, run.machine->Cores()) : 0;
  if (config.steady) return 300'000;
  const double tps = std::min(400 * busy_cores, config.rate.value_or(1e9));
  return static_cast<double>(config.transactions.value_or(0)) * config.clients +
         config.seconds.value_or(0) * tps;
}

// For a native run, its length. For a simulation, its transactions, with ageing
// as so many as take the same time.
double WeightOf(const ResolvedRun& run) {
  if (!run.machine) return run.config.seconds.value_or(TransactionsOf(run));
  const auto aged =
      static_cast<double>(run.workload.settings.aged_transactions);
  return TransactionsOf(run) + std::min(aged, 1e4) + aged / 20;
}

// The tables take 24 bytes for each of pgbench's rows.
size_t BytesFor(const ResolvedRun& run) {
  size_t bytes = static_cast<size_t>(256 + run.config.clients) << 20;
  for (const TableDefinition& table : run.workload.program->catalog.tables) {
    if (table.loaded != nullptr) bytes += table.loaded->size() * 30;
  }
  return bytes;
}

std::string KeyOfConfig(RunOptions config) {
  // A result has the cost that was found, and a point has not yet.
  if (config.one_client_tps) config.settings.erase("statement_cost");
  std::string key = CommandLineFor(config);
  for (const auto& [name, text] : config.texts)
    absl::StrAppend(&key, " #", DigestOfFile(text));
  return key;
}

// What it had no figure for, it had no mechanism for.
std::optional<Machine> MachineOf(const Result& result) {
  if (result.machine.empty()) return std::nullopt;
  Machine machine;
  machine.name = result.config.on;
  for (const Figure& figure : Figures()) {
    const auto then = result.machine.find(figure.name);
    if (then == result.machine.end() && figure.is_optional) continue;
    const std::span<double> values = figure.In(machine);
    if (then == result.machine.end() || then->second.size() != values.size())
      return std::nullopt;
    std::copy(then->second.begin(), then->second.end(), values.begin());
    for (const double value : values) {
      if (!figure.Check(value).ok()) return std::nullopt;
    }
  }
  return machine;
}

// Null unless it is a built-in machine whose figures have since changed.
std::shared_ptr<const Machine> EarlierMachineOf(const Result& result) {
  const std::vector<Machine>& all = BuiltInMachines();
  const auto built_in = std::find_if(all.begin(), all.end(), [&](auto& one) {
    return one.name == result.config.on;
  });
  std::optional<Machine> then = MachineOf(result);
  RunOptions config = result.config;
  if (built_in == all.end() || !then) return nullptr;
  const Machine now = MachineFor(config).value_or(Machine());
  if (std::all_of(Figures().begin(), Figures().end(), [&](const Figure& one) {
        return std::ranges::equal(one.In(now), one.In(*then));
      })) {
    return nullptr;
  }
  then->cores = built_in->cores;
  then->fits.resize(static_cast<size_t>(std::clamp(config.fit, 1, 1000)));
  return std::make_shared<const Machine>(*std::move(then));
}

}  // namespace

std::optional<Machine> SweepPoint::machine() const {
  return earlier_machine ? std::optional(*earlier_machine) : std::nullopt;
}

RunOptions SweepPoint::OptionsWithTexts() const {
  RunOptions whole = options;
  if (texts != nullptr) whole.texts.insert(texts->begin(), texts->end());
  return whole;
}

std::string KeyOf(const Result& result) {
  return KeyOfConfig(WithDefaults(result.config, MachineOf(result)));
}

absl::StatusOr<std::vector<SweepPoint>> PlanSweep(
    std::span<const RunOptions> options) {
  std::vector<SweepPoint> points;
  points.reserve(options.size());  // `keys` points into it.
  std::unordered_set<std::string_view> keys;
  const auto texts = std::make_shared<std::map<std::string, std::string>>();
  for (const RunOptions& one : options) {
    SweepPoint point = {.options = one, .key = "", .texts = texts};
    // No seed is a bad one, and with the same one the points share a program.
    RunOptions checked = point.OptionsWithTexts();
    checked.random_seed = options.front().random_seed;
    absl::StatusOr<ResolvedRun> run = Resolve(checked);
    if (!run.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          run.status().message(), "\n  in the point: ", CommandLineFor(one)));
    }
    run->config.random_seed = one.random_seed;
    texts->insert(run->config.texts.begin(), run->config.texts.end());
    point.key = KeyOfConfig(run->config);
    point.is_simulated = run->machine.has_value();
    point.weight = WeightOf(*run);
    point.bytes = BytesFor(*run);
    points.push_back(std::move(point));
    if (!keys.insert(points.back().key).second) points.pop_back();
  }
  return points;
}

std::set<std::string> KeepEarlierMachines(std::span<const Result> stored,
                                          std::vector<SweepPoint>& points) {
  std::map<std::pair<std::string, int>, std::shared_ptr<const Machine>> earlier;
  std::unordered_set<std::string> keys[2];  // Of today's machines, and others.
  for (const Result& result : stored) {
    const auto machine = EarlierMachineOf(result);
    keys[machine != nullptr ? 1 : 0].insert(KeyOf(result));
    if (machine != nullptr)
      earlier.emplace(std::pair(machine->name, result.config.fit), machine);
  }
  if (earlier.empty()) return {};
  std::vector<SweepPoint> moved = points;
  std::set<std::string> names;
  for (SweepPoint& point : moved) {
    const auto found = earlier.find(
        {absl::AsciiStrToLower(point.options.on), point.options.fit});
    if (found == earlier.end()) continue;
    if (keys[0].contains(point.key)) return {};
    RunOptions options = point.OptionsWithTexts();
    options.random_seed = 1;
    absl::StatusOr<ResolvedRun> run = Resolve(options, *found->second);
    if (!run.ok()) continue;
    run->config.random_seed = point.options.random_seed;
    point.key = KeyOfConfig(run->config);
    point.earlier_machine = found->second;
    if (keys[1].contains(point.key)) names.insert(found->first.first);
  }
  for (size_t i = 0; i < points.size(); ++i) {
    if (moved[i].earlier_machine &&
        names.contains(moved[i].earlier_machine->name))
      points[i] = moved[i];
  }
  return names;
}

absl::Status CheckSameMachine(const SweepPoint& point, const Result& result) {
  if (!point.is_simulated) return absl::OkStatus();
  RunOptions options = point.OptionsWithTexts();
  options.random_seed = 1;
  const absl::StatusOr<ResolvedRun> run = Resolve(options, point.machine());
  if (!run.ok()) return run.status();
  for (const Figure& figure : Figures()) {
    const std::span<const double> now = figure.In(*run->machine);
    const auto then = result.machine.find(figure.name);
    if (then != result.machine.end() &&
        !std::equal(now.begin(), now.end(), then->second.begin(),
                    then->second.end())) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the ", figure.name, " of ", Quoted(point.options.on),
          " has changed since this result was made; sweep into another file"));
    }
  }
  return absl::OkStatus();
}

void ForEachPoint(std::span<const SweepPoint> points,
                  std::vector<size_t> chosen, size_t jobs,
                  const std::function<void(size_t)>& job) {
  const auto order = [&](size_t i) {
    return std::tuple(!points[i].is_simulated, points[i].options.random_seed,
                      points[i].options.fit, i);
  };
  std::sort(chosen.begin(), chosen.end(),
            [&](size_t a, size_t b) { return order(a) < order(b); });
  size_t simulated = 0;
  ParallelLimits limits = {.jobs = jobs};
  for (; simulated < chosen.size() && points[chosen[simulated]].is_simulated;
       ++simulated) {
    limits.bytes_each =
        std::max(limits.bytes_each, points[chosen[simulated]].bytes);
  }
  InParallel(
      simulated, [&](size_t i) { job(chosen[i]); }, limits);
  for (size_t i = simulated; i < chosen.size(); ++i) job(chosen[i]);
}

}  // namespace lwsim::internal
