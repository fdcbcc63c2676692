// libFuzzer's entry to the readers of logs and tables. Beside crashes, it looks
// for a breakdown that does not add up to the sums that it breaks down.

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "logs/log_support.h"
#include "machine/latency_table.h"
#include "stats/totals.h"

namespace {

using lwsim::internal::Breakdown;
using lwsim::internal::SumOf;

void Require(bool holds) {
  if (!holds) std::abort();
}

bool SameCounts(const lwsim::LockCounts& a, const lwsim::LockCounts& b) {
  return a.shacq == b.shacq && a.exacq == b.exacq && a.blk == b.blk &&
         a.spindelay == b.spindelay && a.dequeue_self == b.dequeue_self;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto tables = lwsim::internal::ReadLatencyTables(bytes);
  Require(tables.ok() ? tables->at(0).size() > 1
                      : absl::IsInvalidArgument(tables.status()));

  // The length picks the options, so that any file can be a seed.
  const auto releases = lwsim::internal::Releases();
  lwsim::internal::LogOptions options;
  if (size % 3 == 0) options.server = releases[size % releases.size()];
  if (size % 5 == 0) options.shared_buffers = static_cast<int64_t>(size);
  options.merge = size % 7 == 0;

  const lwsim::test::Reading plain = lwsim::test::ReadLog(bytes, options);
  Require(plain.status.ok() ? !plain.results.empty()
                            : absl::IsInvalidArgument(plain.status));

  options.breakdown = size % 4 < 2 ? Breakdown::kByLock : Breakdown::kByProcess;
  const lwsim::test::Reading detailed = lwsim::test::ReadLog(bytes, options);
  Require(detailed.results.size() == plain.results.size());
  for (size_t i = 0; i < plain.results.size(); ++i) {
    const lwsim::Result& result = detailed.results[i];
    Require(!result.tps || std::isfinite(*result.tps));
    Require(SameCounts(SumOf(result.locks), SumOf(plain.results[i].locks)));
    Require(SameCounts(SumOf(result.locks), SumOf(result.breakdown)) ||
            (options.breakdown == Breakdown::kByProcess &&
             lwsim::internal::IsExcerpt(result)));
  }
  return 0;
}
