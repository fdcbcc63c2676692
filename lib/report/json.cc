// A result as one line of JSON, in the format of docs/results.md.

#include <nlohmann/json.hpp>

#include "lwsim/result.h"

namespace lwsim {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

template <class T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json JsonOf(const RunOptions& config) {
  return {{"on", config.on},
          {"cores", OrNull(config.cores)},
          {"fit", config.fit},
          {"server", config.server},
          {"clients", config.clients},
          {"scale", config.scale},
          {"seconds", OrNull(config.seconds)},
          {"transactions", OrNull(config.transactions)},
          {"scripts", config.scripts},
          {"protocol", config.protocol},
          {"rate", OrNull(config.rate)},
          {"unlogged_tables", config.unlogged_tables},
          {"random_seed", config.random_seed},
          {"settings", config.settings},
          {"locks", config.locks}};
}

Json JsonOf(const TimeSummary& times) {
  return {{"count", times.count},   {"mean_ns", times.mean_ns},
          {"p50_ns", times.p50_ns}, {"p90_ns", times.p90_ns},
          {"p99_ns", times.p99_ns}, {"p999_ns", times.p999_ns},
          {"max_ns", times.max_ns}};
}

Json JsonOf(const LockCounts& lock) {
  Json json = {{"lock", lock.lock},
               {"label", lock.label},
               {"shacq", lock.shacq},
               {"exacq", lock.exacq},
               {"blk", lock.blk},
               {"spindelay", lock.spindelay},
               {"dequeue_self", lock.dequeue_self},
               {"wait_ns", lock.wait_ns}};
  if (lock.times) {
    json["times"] = {{"shared_wait", JsonOf(lock.times->shared_wait)},
                     {"exclusive_wait", JsonOf(lock.times->exclusive_wait)},
                     {"shared_hold", JsonOf(lock.times->shared_hold)},
                     {"exclusive_hold", JsonOf(lock.times->exclusive_hold)}};
  }
  return json;
}

Json JsonOf(const MachineUsage& usage) {
  Json transfers = Json::array();
  for (const LineTransfers& one : usage.transfers) {
    transfers.push_back({{"name", one.name},
                         {"transfers", one.transfers},
                         {"stall_ns", one.stall_ns}});
  }
  return {
      {"elapsed_ns", usage.elapsed_ns},   {"busy_ns", usage.busy_ns},
      {"spinning_ns", usage.spinning_ns}, {"idle_ns", usage.idle_ns},
      {"sleeps", usage.sleeps},           {"preemptions", usage.preemptions},
      {"migrations", usage.migrations},   {"transfers", transfers}};
}

}  // namespace

std::string ToJson(const Result& result) {
  Json locks = Json::array();
  for (const LockCounts& lock : result.locks) locks.push_back(JsonOf(lock));
  Json json = {{"format", kFormat},
               {"source", result.source},
               {"config", JsonOf(result.config)},
               {"cores", result.cores},
               {"interrupted", result.interrupted},
               {"seconds", OrNull(result.seconds)},
               {"transactions", OrNull(result.transactions)},
               {"tps", OrNull(result.tps)},
               {"locks", locks},
               {"activity", result.activity},
               {"checks", result.checks},
               {"notes", result.notes}};
  if (result.usage) json["usage"] = JsonOf(*result.usage);
  for (const auto& [figure, values] : result.machine) {
    json["machine"][figure] =
        values.size() == 1 ? Json(values[0]) : Json(values);
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lwsim
