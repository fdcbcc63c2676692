// The setting aged_transactions: a past, run from one backend in no time.

#ifndef LWSIM_LIB_WORKLOAD_AGING_H_
#define LWSIM_LIB_WORKLOAD_AGING_H_

#include <functional>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "workload/checkpointer.h"
#include "workload/schedule.h"
#include "workload/session.h"

namespace lwsim::internal {

// An update of one account that changes nothing, if the scripts are pgbench's.
// The accounts and CLOG are what remember their long past; the small tables
// reach their steady state in seconds.
inline std::optional<Statement> AccountUpdateFor(const Program& program) {
  for (const Script& script : program.scripts) {
    if (script.name != "tpcb-like" && script.name != "simple-update" &&
        script.name != "select-only")
      return std::nullopt;
  }
  for (const IndexDefinition& index : program.catalog.indexes) {
    const TableDefinition& table = program.catalog.tables[index.table];
    if (table.name != "pgbench_accounts" || index.loaded == nullptr ||
        index.loaded->size() == 0)
      continue;
    Statement update;
    Source& source = update.query.sources.emplace_back();
    source.table = index.table;
    source.first_slot = 1;
    source.width = table.columns.size();
    source.relation_lock = HeavyMode::kRowExclusive;
    source.paths.emplace_back().index =
        static_cast<IndexId>(&index - program.catalog.indexes.data());
    source.paths[0].equal = {Expression::Slot(0)};
    Modification& modification = update.modification.emplace();
    modification.kind = Modification::Kind::kUpdate;
    modification.table = index.table;
    modification.new_slot = 1 + source.width;
    update.slots = 1 + 2 * source.width;
    return update;
  }
  return std::nullopt;
}

// Runs `count` transactions: such updates, or else the workload's own scripts.
// Stops early if `go_on` returns false.
template <Platform P>
absl::StatusOr<Ledger> Age(Server<P>& server, Database<P>& database,
                           const Workload& workload, uint64_t count,
                           const std::function<bool()>& go_on) {
  Workload past = workload;
  past.settings.statement_cost = {};
  past.seed = ~workload.seed;  // Or the run would insert the same keys again.
  Session<P> session(
      past, server, database, 0,
      {[] {}, [](Duration /*time*/) { return absl::OkStatus(); }});
  Schedule schedule(past, 0);
  const std::optional<Statement> update = AccountUpdateFor(*workload.program);
  std::vector<Datum> slots(update ? update->slots : 0);
  const uint64_t accounts = update ? database.catalog()
                                         .tables[update->query.sources[0].table]
                                         .loaded->size()
                                   : 0;
  Random random(workload.seed, ~uint64_t{0});
  for (uint64_t done = 0; done < count; ++done) {
    if (done % 1024 == 0) {
      server.wal->Connect().FlushInBackground();
      if (FilledFraction(server, workload.settings) >= 1) server.Checkpoint();
      if (done % 32'768 == 0 && !go_on()) break;
    }
    if (update) slots[0] = static_cast<Datum>(1 + random.Next() % accounts);
    LWSIM_RETURN_IF_ERROR(
        update
            ? session.CommitAlone(*update, slots)
            : session
                  .RunScript(workload.program->scripts[schedule.NextScript()])
                  .status());
  }
  session.Close();
  return session.ledger();
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_AGING_H_
