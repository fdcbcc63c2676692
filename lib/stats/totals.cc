#include "stats/totals.h"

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

}  // namespace lwsim::internal
