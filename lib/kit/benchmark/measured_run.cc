#include "kit/benchmark/measured_run.h"

#include <map>
#include <string>
#include <utility>

#include "base/status_macros.h"
#include "kit/benchmark/allocation.h"
#include "lwsim/run.h"
#include "stats/dialect.h"

namespace lwsim::internal {
namespace {

struct alignas(128) ClientTally {
  uint64_t transactions = 0;
  uint64_t bytes_at_first = 0;
  uint64_t bytes_at_last = 0;
};

std::string SummedLines(const Result& result, std::string_view lock) {
  std::map<std::pair<std::string_view, int64_t>, LockLine> sums;
  for (const std::vector<LockLine>& lines : result.lines_by_client) {
    for (const LockLine& line : lines) {
      if (!lock.empty() && line.lock != lock) continue;
      const auto [at, is_new] =
          sums.emplace(std::pair(line.tranche, line.id), line);
      if (is_new) continue;
      for (const auto counter :
           {&LockLine::shacq, &LockLine::exacq, &LockLine::blk,
            &LockLine::spindelay, &LockLine::dequeue_self}) {
        at->second.*counter += line.*counter;
      }
    }
  }
  const LineFormat format = ReleaseOrDefault(result.config.server).Format();
  std::string text;
  for (const auto& [name, line] : sums) text += FormatLockLine(line, format);
  return text;
}

}  // namespace

absl::StatusOr<MeasuredRun> MeasuredRun::Make(const RunOptions& options) {
  const bool is_native = options.on == "native";
  std::vector<ClientTally> tallies(static_cast<size_t>(options.clients));
  absl::StatusOr<Result> result =
      Run(options, {.on_transaction = [&](const CompletedTransaction& done) {
            ClientTally& tally = tallies[static_cast<size_t>(done.client)];
            if (is_native) tally.bytes_at_last = BytesAllocated();
            if (tally.transactions++ == 0)
              tally.bytes_at_first = tally.bytes_at_last;
          }});
  LWSIM_RETURN_IF_ERROR(result.status());
  MeasuredRun run = {*std::move(result)};
  for (const ClientTally& tally : tallies) {
    run.transactions_by_client.push_back(tally.transactions);
    run.bytes_allocated += tally.bytes_at_last - tally.bytes_at_first;
  }
  return run;
}

Outcome MeasuredRun::ToOutcome(std::string_view lock) const {
  return {{transactions_by_client, result.seconds.value_or(0)},
          lock.empty() ? result.locks : std::vector{result.Lock(lock)},
          SummedLines(result, lock),
          bytes_allocated};
}

absl::StatusOr<Outcome> MeasureRun(RunOptions options, int clients) {
  options.clients = clients;
  LWSIM_ASSIGN_OR_RETURN(const MeasuredRun run, MeasuredRun::Make(options));
  return run.ToOutcome();
}

}  // namespace lwsim::internal
