#include "formats/csv.h"

#include <algorithm>
#include <optional>
#include <set>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "config/option_table.h"
#include "stats/timeline_rates.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

// A spreadsheet runs text that begins as a formula does, even in quotes, unless
// an apostrophe comes first. Some split at semicolons, so those are quoted too.
std::string Cell(const std::string& text) {
  std::string safe =
      Trimmed(text).find_first_of("=+-@") == 0 ? "'" + text : text;
  if (safe.find_first_of(",;\"\t\r\n") == std::string::npos) return safe;
  return absl::StrCat("\"", absl::StrReplaceAll(safe, {{"\"", "\"\""}}), "\"");
}

template <class T>
requires std::is_arithmetic_v<T> std::string Cell(T number) {
  if constexpr (std::is_same_v<T, bool>) {
    return number ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return absl::StrCat(number);
  } else {
    return absl::StrFormat("%.12g", number);
  }
}

template <class T>
std::string Cell(const std::optional<T>& value) {
  return value ? Cell(*value) : "";
}

template <class T>
std::string CellIf(bool is_known, const T& value) {
  return is_known ? Cell(value) : "";
}

// Each cell follows the name of its column, so that the two cannot drift apart.
using Row = std::vector<std::pair<std::string, std::string>>;

// Empty where a log does not say.
std::string OptionCell(const RunOption& option, const Result& result) {
  const RunOption::Texts values = option.ValuesIn(result.config);
  if (IsLog(result) && values == option.ValuesIn(UnknownConfig())) return "";
  return option.Is<bool>() ? Cell(!values.empty())
                           : Cell(absl::StrJoin(values, " "));
}

Row FirstOptionCells(const Result& result) {
  Row row;
  for (const RunOption& option : std::span(kRunOptions).first(kFirstOptions)) {
    const std::string key = option.key;
    // These have what the run did, or a column for each.
    if (key == "seconds" || key == "transactions" || key == "settings")
      continue;
    row.emplace_back(key == "locks" ? "designs" : key,
                     OptionCell(option, result));
    if (key == "cores")
      row.back().second = CellIf(!IsLog(result), result.cores);
    if (key == "fit" && result.source != "simulated") row.back().second = "";
  }
  return row;
}

Row ResultCells(size_t number, const Result& result) {
  const TimeSummary latency =
      result.timeline ? result.timeline->latency : TimeSummary();
  const bool is_timed = latency.count > 0;
  Row row = FirstOptionCells(result);
  row.insert(row.begin(), {{"result", Cell(number)},
                           {"title", Cell(result.title)},
                           {"source", Cell(result.source)}});
  row.insert(row.end(),
             {{"interrupted", Cell(result.interrupted)},
              {"seconds", Cell(result.seconds)},
              {"transactions", Cell(result.transactions)},
              {"tps", Cell(result.tps)},
              {"latency_mean_ns",
               CellIf(is_timed || latency.mean_ns > 0, latency.mean_ns)},
              {"latency_p50_ns", CellIf(is_timed, latency.p50_ns)},
              {"latency_p90_ns", CellIf(is_timed, latency.p90_ns)},
              {"latency_p99_ns", CellIf(is_timed, latency.p99_ns)},
              {"latency_p999_ns", CellIf(is_timed, latency.p999_ns)},
              {"latency_max_ns",
               CellIf(is_timed || latency.max_ns > 0, latency.max_ns)}});
  return row;
}

Row CellsOf(const LockCounts& lock, bool is_run = false) {
  const bool exists = !lock.lock.empty();
  return {{"lock", Cell(lock.lock)},
          {"label", Cell(lock.label)},
          {"shacq", CellIf(exists, lock.shacq)},
          {"exacq", CellIf(exists, lock.exacq)},
          {"blk", CellIf(exists, lock.blk)},
          {"spindelay", CellIf(exists, lock.spindelay)},
          {"dequeue_self", CellIf(exists, lock.dequeue_self)},
          {"wait_ns", CellIf(is_run, lock.wait_ns)},
          {"uncounted_shacq", CellIf(is_run, lock.uncounted_shacq)},
          {"uncounted_exacq", CellIf(is_run, lock.uncounted_exacq)},
          {"followers", CellIf(is_run, lock.followers)}};
}

Row CellsOf(const Rate& rate, double tps = 0, bool in_checkpoint = false) {
  return {{"step_from_s", Cell(rate.from)},
          {"step_to_s", Cell(rate.to)},
          {"step_transactions", Cell(rate.transactions)},
          {"step_tps", Cell(tps)},
          {"in_checkpoint", Cell(in_checkpoint)}};
}

Row CellsOf(const LatencySample& sample) {
  return {{"finished_s", Cell(sample.finished)},
          {"latency_ns", Cell(sample.latency_ns)}};
}

Row CellsOf(const LineTransfers& lines) {
  return {{"structure", Cell(lines.name)},
          {"transfers", Cell(lines.transfers)},
          {"stall_ns", Cell(lines.stall_ns)}};
}

Row CellsOf(const WaitSamples& wait) {
  return {{"wait_event_type", Cell(wait.type)},
          {"wait_event", Cell(wait.event)},
          {"label", Cell(wait.label)},
          {"samples", Cell(wait.samples)}};
}

Row CellsOf(const ScriptResult& script) {
  const bool is_timed = script.latency.count > 0;
  return {{"script", Cell(script.name)},
          {"weight", Cell(script.weight)},
          {"script_transactions", Cell(script.transactions)},
          {"script_failures", Cell(script.failures)},
          {"script_tps", Cell(script.tps)},
          {"script_latency_mean_ns", CellIf(is_timed, script.latency.mean_ns)},
          {"script_latency_p50_ns", CellIf(is_timed, script.latency.p50_ns)},
          {"script_latency_p99_ns", CellIf(is_timed, script.latency.p99_ns)},
          {"script_latency_max_ns", CellIf(is_timed, script.latency.max_ns)}};
}

// As pgbench printed it, if it did and the step is whole.
double TpsOfStep(size_t step, const Rate& rate, const Timeline& timeline) {
  return step < timeline.tps.size() &&
                 rate.to - rate.from == timeline.step_seconds
             ? timeline.tps[step]
             : rate.Tps();
}

bool IsInCheckpoint(const Rate& rate, const Timeline& timeline) {
  for (const CheckpointTimes& checkpoint : timeline.checkpoints) {
    if (checkpoint.began < rate.to &&
        checkpoint.ended.value_or(rate.to) >= rate.from) {
      return true;
    }
  }
  return false;
}

// A row of that kind, for the names of its columns.
Row BlankDetail(CsvRows rows) {
  if (rows == CsvRows::kLocks) return CellsOf(LockCounts());
  if (rows == CsvRows::kTimeline) return CellsOf(Rate{.to = 1});
  if (rows == CsvRows::kLatencies) return CellsOf(LatencySample());
  if (rows == CsvRows::kTransfers) return CellsOf(LineTransfers());
  if (rows == CsvRows::kWaits) return CellsOf(WaitSamples());
  if (rows == CsvRows::kScripts) return CellsOf(ScriptResult());
  return {};
}

std::vector<Row> Details(const Result& result, CsvRows rows) {
  std::vector<Row> details;
  if (rows == CsvRows::kTimeline) {
    for (const Rate& rate : RatesOf(result)) {
      details.push_back(
          CellsOf(rate, TpsOfStep(details.size(), rate, *result.timeline),
                  IsInCheckpoint(rate, *result.timeline)));
    }
  } else if (rows == CsvRows::kLatencies && result.timeline) {
    for (const LatencySample& sample : result.timeline->latency_samples) {
      details.push_back(CellsOf(sample));
    }
  } else if (rows == CsvRows::kTransfers && result.usage) {
    for (const LineTransfers& lines : result.usage->transfers) {
      details.push_back(CellsOf(lines));
    }
  } else if (rows == CsvRows::kWaits) {
    for (const WaitSamples& wait : result.wait_samples) {
      details.push_back(CellsOf(wait));
    }
  } else if (rows == CsvRows::kScripts) {
    for (const ScriptResult& script : result.scripts) {
      details.push_back(CellsOf(script));
    }
  } else if (rows == CsvRows::kLocks && !result.locks.empty()) {
    for (const LockCounts& lock : result.locks) {
      details.push_back(CellsOf(lock, !IsLog(result)));
    }
  } else if (rows == CsvRows::kLocks || rows == CsvRows::kResults) {
    details.push_back(BlankDetail(rows));
  }
  return details;
}

Row SettingCells(const std::vector<const RunOption*>& later,
                 const std::set<std::string>& names, const Result& result) {
  const RunOptions& config = result.config;
  Row row;
  for (const RunOption* option : later)
    row.emplace_back(option->key, OptionCell(*option, result));
  for (const std::string& name : names) {
    const auto found = config.settings.find(name);
    row.emplace_back(Cell(name),
                     found != config.settings.end() ? Cell(found->second) : "");
  }
  return row;
}

void AppendLine(std::initializer_list<const Row*> parts,
                std::string Row::value_type::*half, std::string& text) {
  for (const Row* part : parts) {
    for (const auto& column : *part) absl::StrAppend(&text, column.*half, ",");
  }
  text.back() = '\n';
}

}  // namespace

std::string CsvCell(const std::string& text) { return Cell(text); }

std::string ToCsv(std::span<const Result> results, CsvRows rows) {
  std::set<std::string> names;
  for (const Result& result : results) {
    for (const auto& [name, value] : result.config.settings) names.insert(name);
  }
  std::vector<const RunOption*> later;
  for (const RunOption& option :
       std::span(kRunOptions).subspan(kFirstOptions)) {
    if (std::any_of(results.begin(), results.end(), [&](const Result& result) {
          return option.IsChangedIn(result.config);
        }))
      later.push_back(&option);
  }
  std::string text;
  Row head = ResultCells(0, {});
  Row settings = SettingCells(later, names, {});
  const Row blank = BlankDetail(rows);
  AppendLine({&head, &blank, &settings}, &Row::value_type::first, text);
  for (size_t i = 0; i < results.size(); ++i) {
    head = ResultCells(i + 1, results[i]);
    settings = SettingCells(later, names, results[i]);
    for (const Row& detail : Details(results[i], rows)) {
      AppendLine({&head, &detail, &settings}, &Row::value_type::second, text);
    }
  }
  return text;
}

}  // namespace lwsim::internal
