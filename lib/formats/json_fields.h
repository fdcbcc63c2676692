// The keys of result format 1, listed once for the writer and the reader.
// docs/results.md describes them.

#ifndef LWSIM_LIB_FORMATS_JSON_FIELDS_H_
#define LWSIM_LIB_FORMATS_JSON_FIELDS_H_

#include <concepts>
#include <type_traits>

#include "config/option_table.h"
#include "lwsim/result.h"

namespace lwsim::internal {

inline constexpr int kResultFormat = 1;

template <class T, class Plain>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Plain>;

// Each calls `field(key, member)` for every member, in the order of writing.

void ForEachField(MaybeConst<RunOptions> auto& config, auto&& field) {
  for (const RunOption& option : kRunOptions) {
    std::visit([&](auto member) { field(option.key, config.*member); },
               option.member);
  }
  field("texts", config.texts);
}

void ForEachField(MaybeConst<TimeSummary> auto& times, auto&& field) {
  field("count", times.count);
  field("mean_ns", times.mean_ns);
  field("p50_ns", times.p50_ns);
  field("p90_ns", times.p90_ns);
  field("p99_ns", times.p99_ns);
  field("p999_ns", times.p999_ns);
  field("max_ns", times.max_ns);
}

void ForEachField(MaybeConst<LockTimes> auto& times, auto&& field) {
  field("shared_wait", times.shared_wait);
  field("exclusive_wait", times.exclusive_wait);
  field("shared_hold", times.shared_hold);
  field("exclusive_hold", times.exclusive_hold);
}

void ForEachField(MaybeConst<LockCounts> auto& lock, auto&& field) {
  field("lock", lock.lock);
  field("label", lock.label);
  field("shacq", lock.shacq);
  field("exacq", lock.exacq);
  field("blk", lock.blk);
  field("spindelay", lock.spindelay);
  field("dequeue_self", lock.dequeue_self);
  field("wait_ns", lock.wait_ns);
  field("uncounted_shacq", lock.uncounted_shacq);
  field("uncounted_exacq", lock.uncounted_exacq);
  field("followers", lock.followers);
  field("times", lock.times);
}

void ForEachField(MaybeConst<LineTransfers> auto& lines, auto&& field) {
  field("name", lines.name);
  field("transfers", lines.transfers);
  field("stall_ns", lines.stall_ns);
}

void ForEachField(MaybeConst<MachineUsage> auto& usage, auto&& field) {
  field("elapsed_ns", usage.elapsed_ns);
  field("busy_ns", usage.busy_ns);
  field("spinning_ns", usage.spinning_ns);
  field("idle_ns", usage.idle_ns);
  field("sleeps", usage.sleeps);
  field("preemptions", usage.preemptions);
  field("migrations", usage.migrations);
  field("transfers", usage.transfers);
}

void ForEachField(MaybeConst<CheckpointTimes> auto& checkpoint, auto&& field) {
  field("began", checkpoint.began);
  field("sync_began", checkpoint.sync_began);
  field("ended", checkpoint.ended);
  field("buffers_written", checkpoint.buffers_written);
}

void ForEachField(MaybeConst<LatencySample> auto& sample, auto&& field) {
  field("finished", sample.finished);
  field("latency_ns", sample.latency_ns);
}

void ForEachField(MaybeConst<Timeline> auto& timeline, auto&& field) {
  field("step_seconds", timeline.step_seconds);
  field("transactions", timeline.transactions);
  field("latency", timeline.latency);
  field("latency_samples", timeline.latency_samples);
  field("checkpoints", timeline.checkpoints);
  field("tps", timeline.tps);
}

void ForEachField(MaybeConst<WaitSamples> auto& wait, auto&& field) {
  field("type", wait.type);
  field("event", wait.event);
  field("label", wait.label);
  field("samples", wait.samples);
}

void ForEachField(MaybeConst<ScriptResult> auto& script, auto&& field) {
  field("name", script.name);
  field("weight", script.weight);
  field("transactions", script.transactions);
  field("failures", script.failures);
  field("tps", script.tps);
  field("latency", script.latency);
}

void ForEachField(MaybeConst<Settling> auto& settling, auto&& field) {
  field("settled", settling.is_settled);
  field("trend", settling.trend);
  field("margin", settling.margin);
  field("unmeasured_transactions", settling.unmeasured_transactions);
  field("windows", settling.windows);
  field("checkpoint_cycles", settling.checkpoint_cycles);
}

void ForEachField(MaybeConst<Result> auto& result, auto&& field) {
  field("source", result.source);
  field("title", result.title);
  field("config", result.config);
  field("cores", result.cores);
  field("interrupted", result.interrupted);
  field("seconds", result.seconds);
  field("transactions", result.transactions);
  field("tps", result.tps);
  field("locks", result.locks);
  field("grand_total", result.grand_total);
  field("breakdown", result.breakdown);
  field("wait_samples", result.wait_samples);
  field("activity", result.activity);
  field("checks", result.checks);
  field("notes", result.notes);
  field("usage", result.usage);
  field("machine", result.machine);
  field("timeline", result.timeline);
  field("spinlocks", result.spinlocks);
  field("scripts", result.scripts);
  field("client_time", result.client_time);
  field("row_wait_time", result.row_wait_time);
  field("device_time", result.device_time);
  field("settling", result.settling);
}

template <class T>
concept HasFields = requires(T& value) {
  ForEachField(value, [](const char*, auto&) {});
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_FORMATS_JSON_FIELDS_H_
