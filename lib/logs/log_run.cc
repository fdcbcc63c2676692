#include "logs/log_run.h"

#include <algorithm>

#include "stats/totals.h"

namespace lwsim::internal {
namespace {

LockCounts CountsOf(const LogRun::Row& row) {
  LockCounts counts;
  counts.lock = row.lock;
  counts.label = row.label;
  counts.shacq = row.counters[0];
  counts.exacq = row.counters[1];
  counts.blk = row.counters[2];
  counts.spindelay = row.counters[3];
  counts.dequeue_self = row.counters[4];
  return counts;
}

}  // namespace

Result LogRun::ToResult() const {
  Result result;
  result.source = "log";
  result.title = place.title;
  result.config = pgbench ? pgbench->config : UnknownConfig();
  result.config.server = server;
  if (pgbench) {
    result.seconds = pgbench->seconds;
    result.transactions = pgbench->transactions;
    result.tps = pgbench->tps;
    result.timeline = pgbench->timeline;
    result.interrupted = pgbench->was_aborted;
  }
  result.wait_samples = waits;
  result.notes = notes;
  if (pgbench) {
    result.notes.insert(result.notes.end(), pgbench->notes.begin(),
                        pgbench->notes.end());
  }
  if (!transactions_note.empty()) result.notes.push_back(transactions_note);
  if (locks.empty()) return result;

  for (const Row& row : locks) result.locks.push_back(CountsOf(row));
  for (const Row& row : breakdown) result.breakdown.push_back(CountsOf(row));
  result.activity = {{"lines", lines}};
  if (processes > 0) result.activity["processes"] = processes;
  if (!grand_total) {
    if (processes > 0) return result;
    result.notes.emplace_back(
        "These sums have no grand total, so shares are of the listed locks "
        "alone.");
    return result;
  }
  const LockCounts listed = SumOf(result.locks);
  LockCounts total = CountsOf({"total", "total", *grand_total});
  if (total.shacq < listed.shacq || total.exacq < listed.exacq ||
      total.blk < listed.blk) {
    result.notes.emplace_back(
        "The grand total is less than the listed locks' sum, so it is "
        "ignored.");
    return result;
  }
  // It may have fewer counters than the other lines.
  total.spindelay = std::max(total.spindelay, listed.spindelay);
  total.dequeue_self = std::max(total.dequeue_self, listed.dequeue_self);
  result.grand_total = std::move(total);
  return result;
}

}  // namespace lwsim::internal
