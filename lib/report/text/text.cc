// A result as text for people, and as the server's own lines.

#include <algorithm>
#include <span>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "lwsim/result.h"
#include "report/figures.h"
#include "report/limits.h"
#include "report/text/run_summary.h"
#include "report/text/text_of_log.h"
#include "report/text/text_table.h"
#include "stats/dialect.h"
#include "stats/totals.h"

namespace lwsim {
namespace internal {
namespace {

// The JSON has the rest.
template <class T>
std::span<const T> First(size_t count, const std::vector<T>& all) {
  return {all.data(), std::min(count, all.size())};
}

std::string HowSteady(const Result& result) {
  if (!result.config.steady || !result.settling || !result.settling->is_settled)
    return "";
  const Settling& settling = *result.settling;
  std::string text = absl::StrCat(
      "measured in ", settling.windows, " windows among ",
      WithCommas(settling.unmeasured_transactions), " more transactions");
  if (const uint64_t cycles = settling.checkpoint_cycles; cycles > 0)
    absl::StrAppend(&text, ", over ", cycles, " whole checkpoint cycle",
                    cycles > 1 ? "s" : "");
  if (settling.margin)
    absl::StrAppendFormat(&text, "; known to %.1f%%", 100 * *settling.margin);
  return Wrapped("steady: ", text);
}

std::string Limits(const Result& result) {
  const std::string table = TimeTable(result, 8);
  if (table.empty()) return "";
  return absl::StrCat(
      table, Wrapped("Likely limit: ", Suspects(result).front().Describe()),
      "\n");
}

std::string Heading(const Result& result) {
  std::string text = Wrapped("", DescribeRunOf(result));
  if (result.tps && result.transactions && result.seconds) {
    absl::StrAppendFormat(&text, "tps = %.1f (%s transactions in %.3f s%s)\n",
                          *result.tps, WithCommas(*result.transactions),
                          *result.seconds,
                          result.interrupted ? "; interrupted" : "");
  }
  return text + HowSteady(result) + UnlikeInstalled(result.config);
}

// Only if the heading does not say it all.
std::string ScriptTable(const Result& result) {
  const std::vector<ScriptResult>& scripts = result.scripts;
  if (scripts.empty() || (scripts.size() == 1 && scripts[0].failures == 0))
    return "";
  TextRows rows = {
      {"By script", "weight", "txns", "failed", "tps", "mean ms", "p99 ms"}};
  for (const ScriptResult& script : scripts) {
    rows.push_back({script.name, absl::StrCat(script.weight),
                    WithCommas(script.transactions),
                    WithCommas(script.failures),
                    absl::StrFormat("%.1f", script.tps),
                    Ratio(script.latency.mean_ns, 1'000'000, 2),
                    Ratio(script.latency.p99_ns, 1'000'000, 2)});
  }
  return FormatForMail(std::move(rows)) + "\n";
}

std::string BlockingTable(const Result& result) {
  const uint64_t transactions = result.transactions.value_or(0);
  const std::vector<LockCounts> locks = Ranked(result, &LockCounts::blk);
  TextRows rows = {
      {"By blocking", "blk", "share", "blk/txn", "exacq/txn", "wait us/txn"}};
  for (const LockCounts& lock : locks) {
    rows.push_back(
        {lock.label, WithCommas(lock.blk), Share(lock.blk, locks.back().blk),
         Ratio(lock.blk, transactions, 3), Ratio(lock.exacq, transactions, 2),
         Ratio(lock.wait_ns, transactions * 1000, 1)});
  }
  return FormatTable(rows);
}

std::string SharedTable(const Result& result) {
  const std::vector<LockCounts> locks = Ranked(result, &LockCounts::shacq);
  TextRows rows = {{"By shared acquisitions", "shacq", "share", "shacq/txn"}};
  for (const LockCounts& lock : locks) {
    if (lock.shacq == 0) continue;
    rows.push_back({lock.label, WithCommas(lock.shacq),
                    Share(lock.shacq, locks.back().shacq),
                    Ratio(lock.shacq, result.transactions.value_or(0), 2)});
  }
  return FormatTable(rows);
}

// Only the locks on which LWLOCK_STATS misses something.
std::string TrueTotalsTable(const Result& result) {
  const uint64_t transactions = result.transactions.value_or(0);
  TextRows rows = {{"True totals per txn", "shacq", "true", "exacq", "true",
                    "as followers"}};
  for (const LockCounts& lock : Ranked(result, &LockCounts::blk)) {
    if (TrueShacq(lock) == lock.shacq && TrueExacq(lock) == lock.exacq) {
      continue;
    }
    rows.push_back({lock.label});
    for (const uint64_t count : {lock.shacq, TrueShacq(lock), lock.exacq,
                                 TrueExacq(lock), lock.followers}) {
      rows.back().push_back(Ratio(count, transactions, 3));
    }
  }
  return rows.size() > 1 ? "\n" + FormatTable(rows) : "";
}

// Only those on which anyone had to spin.
std::string SpinlockTable(const Result& result) {
  const uint64_t transactions = result.transactions.value_or(0);
  TextRows rows = {{"Bare spinlocks", "acq/txn", "spun/txn", "wait us/txn"}};
  for (const LockCounts& lock : result.spinlocks) {
    if (lock.blk == 0) continue;
    rows.push_back({lock.label, Ratio(lock.exacq, transactions, 2),
                    Ratio(lock.blk, transactions, 3),
                    Ratio(lock.wait_ns, transactions * 1000, 1)});
  }
  return rows.size() > 1 ? "\n" + FormatTable(rows) : "";
}

// The last step is left out unless the run covered all of it.
std::string Throughput(const Timeline& timeline, double seconds) {
  std::span<const uint64_t> steps = timeline.transactions;
  const double step = timeline.step_seconds;
  while (!steps.empty() && static_cast<double>(steps.size()) * step > seconds) {
    steps = steps.first(steps.size() - 1);
  }
  if (steps.size() < 2) return "";
  const auto [slowest, fastest] =
      std::minmax_element(steps.begin(), steps.end());
  return Wrapped(
      "",
      absl::StrFormat(
          "tps in each %s: slowest %.0f, fastest %.0f; %d of %d had no commit",
          step == 1 ? "second" : absl::StrCat(step, " seconds"),
          static_cast<double>(*slowest) / step,
          static_cast<double>(*fastest) / step,
          std::count(steps.begin(), steps.end(), uint64_t{0}), steps.size()));
}

std::string Checkpoints(const std::vector<CheckpointTimes>& checkpoints) {
  if (checkpoints.empty()) return "";
  std::vector<std::string> spans;
  for (const CheckpointTimes& one : First(4, checkpoints)) {
    spans.push_back(
        one.ended ? absl::StrFormat("%.0f to %.0f s", one.began, *one.ended)
                  : absl::StrFormat("from %.0f s (unfinished)", one.began));
  }
  if (checkpoints.size() > spans.size()) {
    spans.push_back(
        absl::StrCat("and ", checkpoints.size() - spans.size(), " more"));
  }
  return Wrapped("checkpoints: ", absl::StrJoin(spans, ", "));
}

std::string Course(const Result& result) {
  if (!result.timeline || result.timeline->latency.count == 0) return "";
  const TimeSummary& latency = result.timeline->latency;
  const auto ms = [](uint64_t ns) { return Ratio(ns, 1'000'000, 2); };
  return absl::StrCat(
      Wrapped("latency in ms: ",
              absl::StrCat("mean ", ms(latency.mean_ns), ", p50 ",
                           ms(latency.p50_ns), ", p99 ", ms(latency.p99_ns),
                           ", p99.9 ", ms(latency.p999_ns), ", max ",
                           ms(latency.max_ns))),
      result.config.steady
          ? ""
          : Throughput(*result.timeline, result.seconds.value_or(0)) +
                Checkpoints(result.timeline->checkpoints));
}

std::string TimesTable(const Result& result) {
  TextRows rows = {{"Times in us", "", "count", "p50", "p99", "p99.9", "max"}};
  const std::vector<LockCounts> locks = Ranked(result, &LockCounts::blk);
  for (const LockCounts& lock : First(4, locks)) {
    if (!lock.times) continue;
    for (const auto& [name, times] :
         {std::pair("S wait", lock.times->shared_wait),
          std::pair("X wait", lock.times->exclusive_wait),
          std::pair("S hold", lock.times->shared_hold),
          std::pair("X hold", lock.times->exclusive_hold)}) {
      if (times.count == 0) continue;
      rows.push_back(
          {lock.label, name, WithCommas(times.count),
           Ratio(times.p50_ns, 1000, 2), Ratio(times.p99_ns, 1000, 1),
           Ratio(times.p999_ns, 1000, 1), Ratio(times.max_ns, 1000, 0)});
    }
  }
  return rows.size() > 1 ? "\n" + FormatTable(rows, 2) : "";
}

std::string MachineTable(const Result& result) {
  if (!result.usage) return "";
  const MachineUsage& usage = *result.usage;
  const uint64_t transactions = result.transactions.value_or(0);
  TextRows rows = {{"Cache-line transfers", "per txn", "stall us/txn"}};
  for (const LineTransfers& one : First(10, usage.transfers)) {
    rows.push_back({one.name, Ratio(one.transfers, transactions, 1),
                    Ratio(one.stall_ns, transactions * 1000, 1)});
  }
  const uint64_t total = usage.busy_ns + usage.spinning_ns + usage.idle_ns;
  return absl::StrCat(
      "\n", FormatTable(rows), "\nCPUs: ", Share(usage.busy_ns, total),
      " busy, ", Share(usage.spinning_ns, total), " spinning, ",
      Share(usage.idle_ns, total), " idle; per txn ",
      Ratio(usage.sleeps, transactions, 1), " sleeps, ",
      Ratio(usage.preemptions, transactions, 2), " preemptions\n");
}

std::string Footer(const Result& result) {
  std::vector<std::string> checks;
  checks.reserve(result.checks.size());
  for (const auto& [name, items] : result.checks) {
    checks.push_back(absl::StrCat(WithCommas(items), " ", name));
  }
  std::string text;
  if (!checks.empty()) text = Wrapped("Checked: ", absl::StrJoin(checks, ", "));
  for (const std::string& note : result.notes) text += Wrapped("Note: ", note);
  return text;
}

}  // namespace
}  // namespace internal

std::string ToText(const Result& result) {
  if (internal::IsLog(result)) {
    return internal::TextOfLog(result) + "\n" + internal::Footer(result);
  }
  return absl::StrCat(
      internal::Heading(result), internal::Course(result), "\n",
      internal::ScriptTable(result), internal::Limits(result),
      internal::BlockingTable(result), "\n", internal::SharedTable(result),
      internal::TrueTotalsTable(result), internal::SpinlockTable(result),
      internal::TimesTable(result), internal::MachineTable(result), "\n",
      internal::Footer(result));
}

std::string ToLwlockStats(const Result& result) {
  std::string text;
  const internal::LineFormat format =
      internal::ReleaseOrDefault(result.config.server).Format();
  int pid = 0;
  for (const std::vector<LockLine>& lines : result.lines_by_client) {
    ++pid;
    for (const LockLine& line : lines) {
      absl::StrAppend(&text, "PID ", pid, " ",
                      internal::FormatLockLine(line, format));
    }
  }
  return text;
}

}  // namespace lwsim
