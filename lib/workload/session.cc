#include "workload/session.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "platform/instantiate.h"
#include "stats/client_clock.h"

namespace lwsim::internal {
namespace {

bool IsBatchGoingOn(const Script& script, size_t next) {
  while (next < script.commands.size() &&
         script.commands[next].kind != ScriptCommand::Kind::kSql)
    ++next;
  return next < script.commands.size() && script.commands[next].is_batched;
}

}  // namespace

template <Platform P>
Session<P>::Session(const Workload& workload, Server<P>& server,
                    Database<P>& database, int number, Client client)
    : client_(std::move(client)),
      utility_stats_(workload.settings.pg_stat_statements_track_utility
                         ? server.statement_stats.get()
                         : nullptr),
      state_(workload, server, database, number, client_.sleep),
      backend_(state_.backend),
      executor_(workload, server, state_),
      runner_(*workload.program, workload.seed, number) {}

template <Platform P>
absl::StatusOr<bool> Session<P>::RunScript(const Script& script,
                                           bool may_stay_open) {
  for (size_t next = 0;;) {
    LWSIM_ASSIGN_OR_RETURN(const ScriptCommand* command,
                           runner_.Advance(script, next));
    if (command == nullptr) break;
    const absl::Status status = command->kind == ScriptCommand::Kind::kSleep
                                    ? Sleep(runner_.sleep())
                                    : RunCommand(*command);
    if (status.ok()) [[likely]] {
      if (is_in_transaction_ && !is_in_block_ && !IsBatchGoingOn(script, next))
        EndTransaction(/*commits=*/true);
      continue;
    }
    if (absl::IsCancelled(status) || absl::IsInternal(status) ||
        absl::StrContains(status.message(), command->place))
      return status;
    if (!IsTransactionError(status) || may_stay_open) {
      return absl::Status(IsTransactionError(status)
                              ? absl::StatusCode::kInvalidArgument
                              : status.code(),
                          absl::StrCat(command->place, ": ", status.message()));
    }
    ++failures_["failed_" +
                absl::StrReplaceAll(status.message(), {{" ", "_"}})];
    const bool needs_rollback = is_in_block_;
    EndTransaction(/*commits=*/false);
    if (needs_rollback) RoundTrip();
    return false;
  }
  if (!is_in_block_ && is_in_transaction_) EndTransaction(/*commits=*/true);
  if (!is_in_block_ || may_stay_open) return true;
  return absl::InvalidArgumentError(absl::StrCat(
      "the script \"", script.name,
      "\" ends inside a transaction, which pgbench does not allow either"));
}

template <Platform P>
void Session<P>::RoundTrip() {
  if (state_.is_fast_forward || state_.holds.PutsOffRoundTrip()) return;
  InState<P>(WaitEvent::kClientRead, [&] { client_.round_trip(); });
}

template <Platform P>
absl::Status Session<P>::Sleep(Duration time) {
  if (state_.holds.PutsOffSleep(time)) return absl::OkStatus();
  return InState<P>(WaitEvent::kClientRead,
                    [&] { return client_.sleep(time); });
}

template <Platform P>
absl::Status Session<P>::RunCommand(const ScriptCommand& command) {
  backend_.activity().steps += 2;
  const Statement& statement = command.statement;
  if (!command.is_batched) RoundTrip();
  if (!std::exchange(is_in_transaction_, true)) backend_.Begin();
  if (statement.kind != Statement::Kind::kQuery) return RunUtility(statement);
  if (slots_.size() < statement.slots) slots_.resize(statement.slots);
  runner_.Bind(command, slots_.data());
  LWSIM_RETURN_IF_ERROR(
      executor_.Run(statement, std::span(slots_).first(statement.slots)));
  if (command.outputs.empty() && !command.needs_one_row)
    return absl::OkStatus();
  return runner_.Store(command, executor_.last_row(), executor_.row_count());
}

// ProcessUtility.
template <Platform P>
absl::Status Session<P>::RunUtility(const Statement& statement) {
  using Kind = Statement::Kind;
  const Kind kind = statement.kind;
  if (const Duration cost = backend_.settings().utility_cost; cost > Duration())
    state_.Work(cost);
  if (utility_stats_ != nullptr)
    utility_stats_->Store(statement.query_id, /*is_counted=*/true);
  if (kind == Kind::kBegin) {
    is_in_block_ = true;
    state_.is_repeatable_read |= statement.is_repeatable_read;
  } else if (kind == Kind::kCommit || kind == Kind::kRollback) {
    EndTransaction(kind == Kind::kCommit);
  } else if (kind == Kind::kNothing) {
    state_.is_repeatable_read |= statement.is_repeatable_read;
  } else if (!is_in_block_) {
    return absl::InvalidArgumentError(
        "this statement can only be used after BEGIN");
  } else if (kind == Kind::kSavepoint) {
    savepoints_.push_back({statement.savepoint, state_.pending.size()});
    backend_.BeginSubtransaction();
  } else if (kind == Kind::kLockTable) {
    for (const Statement::NamedTable& named : statement.tables) {
      std::vector<TableId> tree;
      ExpandPartitions(state_.catalog, named.table, {}, tree);
      if (!state_.what_ifs.rows.empty())
        state_.holds.Begin(state_.what_ifs.rows[named.table]);
      for (const TableId table : tree) {
        // For standbys, such a lock is logged, under an XID.
        const bool is_logged = named.mode == HeavyMode::kAccessExclusive &&
                               backend_.settings().log_subxid_assignment;
        if (is_logged) LWSIM_RETURN_IF_ERROR(backend_.AssignXid());
        LWSIM_RETURN_IF_ERROR(StatusOf(
            backend_.LockRelation(state_.catalog.tables[table].relation,
                                  named.mode, !statement.is_nowait)));
        if (is_logged) backend_.Log(kAssignmentRecord);
      }
    }
  } else {
    return LeaveSavepoints(statement);
  }
  return absl::OkStatus();
}

// RELEASE and ROLLBACK TO also end the savepoints that came later.
template <Platform P>
absl::Status Session<P>::LeaveSavepoints(const Statement& statement) {
  const auto found = std::find_if(
      savepoints_.rbegin(), savepoints_.rend(),
      [&](const Savepoint& one) { return one.name == statement.savepoint; });
  if (found == savepoints_.rend())
    return absl::InvalidArgumentError("there is no such savepoint");
  const int depth = static_cast<int>(savepoints_.rend() - found);
  const bool rolls_back = statement.kind == Statement::Kind::kRollbackTo;
  while (backend_.depth() >= depth)
    rolls_back ? backend_.AbortSubtransaction()
               : backend_.CommitSubtransaction();
  if (rolls_back) {
    state_.pending.resize(found->pending_changes);
    backend_.BeginSubtransaction();
  }
  savepoints_.resize(static_cast<size_t>(backend_.depth()));
  return absl::OkStatus();
}

template <Platform P>
void Session<P>::EndTransaction(bool commits) {
  commits ? backend_.Commit() : backend_.Abort();
  for (size_t i = 0; commits && i < state_.pending.size(); ++i)
    state_.ledger.changes[state_.pending[i].first] += state_.pending[i].second;
  state_.pending.clear();
  savepoints_.clear();
  executor_.EndTransaction();
  is_in_transaction_ = is_in_block_ = state_.is_repeatable_read = false;
  const auto put_off = state_.holds.End();
  for (int i = 0; i < put_off.round_trips; ++i) RoundTrip();
  if (put_off.sleep > Duration()) Sleep(put_off.sleep).IgnoreError();
}

template <Platform P>
void Session<P>::Close() {
  if (is_in_transaction_) EndTransaction(/*commits=*/false);
  backend_.locks().ReleaseSession();
}

template <Platform P>
absl::Status Session<P>::CommitAlone(const Statement& statement,
                                     std::span<Datum> slots) {
  backend_.TakeSnapshot();
  state_.BeginCharging();
  EndTransaction(executor_.Execute(statement, slots));
  return state_.TakeError();
}

template <Platform P>
Ledger Session<P>::ledger() const {
  Ledger ledger = state_.ledger;
  ledger.committed = backend_.committed();
  ledger.aborted = backend_.aborted();
  return ledger;
}

template class Session<ThisPlatform>;

}  // namespace lwsim::internal
