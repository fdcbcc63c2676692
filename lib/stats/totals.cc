#include "stats/totals.h"

#include <algorithm>
#include <utility>

namespace lwsim::internal {

RunOptions UnknownConfig() {
  return {.clients = 0,
          .scale = 0,
          .scripts = {},
          .protocol = "",
          .on = "",
          .server = ""};
}

void AddCounts(const LockCounts& from, LockCounts& to) {
  for (const auto counter :
       {&LockCounts::shacq, &LockCounts::exacq, &LockCounts::blk,
        &LockCounts::spindelay, &LockCounts::dequeue_self, &LockCounts::wait_ns,
        &LockCounts::uncounted_shacq, &LockCounts::uncounted_exacq,
        &LockCounts::followers}) {
    to.*counter += from.*counter;
  }
}

LockCounts SumOf(std::span<const LockCounts> locks) {
  LockCounts sum;
  sum.label = "total";
  for (const LockCounts& lock : locks) AddCounts(lock, sum);
  return sum;
}

LockCounts TotalOf(const Result& result) {
  return result.grand_total.value_or(SumOf(result.locks));
}

void Rank(std::vector<LockCounts>& locks, Count count) {
  std::stable_sort(locks.begin(), locks.end(),
                   [count](const LockCounts& a, const LockCounts& b) {
                     return std::pair(a.*count, a.shacq + a.exacq) >
                            std::pair(b.*count, b.shacq + b.exacq);
                   });
}

std::vector<LockCounts> Ranked(const Result& result, Count count) {
  std::vector<LockCounts> locks;
  for (const LockCounts& lock : result.locks) {
    if (TrueShacq(lock) + TrueExacq(lock) + lock.blk > 0) locks.push_back(lock);
  }
  Rank(locks, count);
  locks.push_back(TotalOf(result));
  return locks;
}

}  // namespace lwsim::internal
