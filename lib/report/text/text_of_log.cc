#include "report/text/text_of_log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "report/figures.h"
#include "report/text/text_table.h"
#include "stats/timeline_rates.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

struct Column {
  const char* name;
  Count count;
  int decimals;  // For each transaction.
};

constexpr Column kBlk{"blk", &LockCounts::blk, 3};
constexpr Column kShacq{"shacq", &LockCounts::shacq, 2};
constexpr Column kExacq{"exacq", &LockCounts::exacq, 2};
constexpr Column kSpinDelay{"spindelay", &LockCounts::spindelay, 3};
constexpr Column kDequeueSelf{"dequeue self", &LockCounts::dequeue_self, 3};

std::string Counted(uint64_t number, const char* one, const char* many) {
  return absl::StrCat(WithCommas(number), " ", number == 1 ? one : many);
}

// `locks` ends with their total. The first column also has its share.
std::string Table(const std::string& title,
                  const std::vector<LockCounts>& locks,
                  const std::vector<Column>& columns, uint64_t transactions) {
  TextRows rows = {{title}};
  for (const Column& column : columns) {
    rows[0].emplace_back(column.name);
    if (&column == columns.data()) rows[0].emplace_back("share");
    if (transactions > 0) rows[0].push_back(absl::StrCat(column.name, "/txn"));
  }
  for (const LockCounts& lock : locks) {
    std::vector<std::string> row = {lock.label};
    for (const Column& column : columns) {
      const uint64_t count = lock.*column.count;
      row.push_back(WithCommas(count));
      if (&column == columns.data()) {
        row.push_back(Share(count, locks.back().*column.count));
      }
      if (transactions > 0) {
        row.push_back(Ratio(count, transactions, column.decimals));
      }
    }
    rows.push_back(std::move(row));
  }
  return "\n" + FormatForMail(std::move(rows));
}

// Those with any of the columns' counts, what a grand total adds, and the
// total.
std::vector<LockCounts> Rows(const Result& result,
                             const std::vector<Column>& columns) {
  std::vector<LockCounts> locks = Ranked(result, columns[0].count);
  if (result.grand_total) {
    const LockCounts listed = SumOf(result.locks);
    LockCounts rest;
    rest.label = "not listed";
    for (const Column& column : columns) {
      const uint64_t total = locks.back().*column.count;
      rest.*column.count = total - std::min(total, listed.*column.count);
    }
    locks.back().label = "grand total";
    locks.insert(locks.end() - 1, rest);
  }
  std::erase_if(locks, [&](const LockCounts& lock) {
    return std::all_of(columns.begin(), columns.end(),
                       [&](const Column& one) { return lock.*one.count == 0; });
  });
  return locks;
}

std::string BreakdownTable(const Result& result) {
  std::vector<LockCounts> rows = result.breakdown;
  const bool is_one_class = rows.front().lock == rows.back().lock;
  const std::string title = absl::StrCat(
      is_one_class && rows[0].lock != "all" ? rows[0].lock + " by " : "By ",
      rows[0].label.starts_with("PID ") ? "process" : "lock");
  Rank(rows, &LockCounts::blk);
  rows.push_back(SumOf(rows));
  return Table(title, rows, {kBlk, kShacq, kExacq}, 0);
}

// Locks come first, and apart: an I/O event may have a lock's name.
std::string WaitTables(const std::vector<WaitSamples>& waits) {
  uint64_t total = 0;
  for (const WaitSamples& wait : waits) total += wait.samples;
  TextRows locks = {{"Waits for LWLocks", "samples", "share"}};
  TextRows others = {{"Other samples", "samples", "share"}};
  for (const WaitSamples& wait : waits) {
    const bool is_lock = wait.type == "LWLock";
    (is_lock ? locks : others)
        .push_back({is_lock ? wait.event : NameOfWait(wait),
                    WithCommas(wait.samples), Share(wait.samples, total)});
  }
  std::string text;
  for (const TextRows* rows : {&locks, &others}) {
    if (rows->size() > 1) text += "\n" + FormatForMail(*rows);
  }
  return text;
}

std::string CourseOfLog(const Result& result) {
  if (!result.timeline) return "";
  const TimeSummary& latency = result.timeline->latency;
  std::string text;
  for (const auto& [name, ns] :
       {std::pair("mean", latency.mean_ns), std::pair("p50", latency.p50_ns),
        std::pair("p99", latency.p99_ns), std::pair("max", latency.max_ns)}) {
    if (ns == 0) continue;
    absl::StrAppend(&text, text.empty() ? "latency: " : ", ", name, " ",
                    Ratio(ns, 1'000'000, 3), " ms");
  }
  if (!text.empty()) text += "\n";
  std::vector<double> rates = result.timeline->tps;
  if (rates.empty()) {
    for (const Rate& rate : RatesOf(result)) rates.push_back(rate.Tps());
  }
  if (rates.size() < 2) return text;
  const auto [least, most] = std::minmax_element(rates.begin(), rates.end());
  return text + absl::StrFormat("%d steps of %g s, from %.1f to %.1f tps\n",
                                rates.size(), result.timeline->step_seconds,
                                *least, *most);
}

std::string KindOfLog(const Result& result) {
  if (!result.wait_samples.empty()) return "samples of wait events";
  if (result.locks.empty() && result.tps) return "pgbench's figures";
  const std::string& server = result.config.server;
  return server.empty() ? "a log" : "a log of " + server;
}

}  // namespace

std::string NameOfWait(const WaitSamples& wait) {
  if (wait.event.empty()) return "not waiting";
  return wait.type.empty() ? wait.event : wait.type + ":" + wait.event;
}

std::string DescribeLog(const Result& result) {
  const RunOptions& config = result.config;
  std::vector<std::string> facts = {KindOfLog(result)};
  if (const auto one = result.activity.find("lines");
      one != result.activity.end()) {
    facts.push_back(IsExcerpt(result) ? Counted(one->second, "sum", "sums")
                                      : Counted(one->second, "line", "lines"));
  }
  if (!IsExcerpt(result)) {
    facts.back() += " from " + Counted(result.activity.at("processes"),
                                       "process", "processes");
  }
  if (!config.scripts.empty()) {
    facts.push_back(absl::StrJoin(config.scripts, " + "));
  }
  if (config.scale > 0) facts.push_back(absl::StrCat("scale ", config.scale));
  if (config.clients > 0) {
    facts.push_back(
        Counted(static_cast<uint64_t>(config.clients), "client", "clients"));
  }
  return absl::StrCat(result.title, result.title.empty() ? "" : ": ",
                      absl::StrJoin(facts, ", "));
}

std::string TextOfLog(const Result& result) {
  std::string text = Wrapped("", DescribeLog(result));
  const uint64_t transactions = result.transactions.value_or(0);
  if (result.transactions) {
    std::string work = Counted(transactions, "transaction", "transactions");
    if (result.seconds) absl::StrAppend(&work, " in ", *result.seconds, " s");
    text += result.tps ? absl::StrFormat("tps = %.1f (%s)\n", *result.tps, work)
                       : work + "\n";
  } else if (result.tps) {
    text += absl::StrFormat("tps = %.1f\n", *result.tps);
  }
  text += CourseOfLog(result) + WaitTables(result.wait_samples);
  const auto add = [&](const char* title, const std::vector<Column>& columns) {
    const std::vector<LockCounts> rows = Rows(result, columns);
    if (!rows.empty()) text += Table(title, rows, columns, transactions);
  };
  add("By blocking", {kBlk, kExacq});
  add("By shared acquisitions", {kShacq});
  add("By spin delays", {kSpinDelay});
  add("By second tries won", {kDequeueSelf});
  return result.breakdown.empty() ? text : text + BreakdownTable(result);
}

}  // namespace lwsim::internal
