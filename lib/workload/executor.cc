#include "workload/executor.h"

#include "plan/pruning.h"
#include "platform/instantiate.h"
#include "workload/self_check.h"

namespace lwsim::internal {

// GetTransactionSnapshot.
template <Platform P>
bool Executor<P>::TakeSnapshot() {
  if (has_transaction_snapshot_) return state_.ok();
  has_transaction_snapshot_ = state_.is_repeatable_read;
  backend_.ReleaseSnapshots();
  ++state_.ledger.snapshots;
  return state_.Check(CheckSnapshot(backend_.TakeSnapshot(), backend_.top_xid(),
                                    backend_.subxids(),
                                    static_cast<Xid>(settings_.first_xid)));
}

// The planner studies each relation as it opens it. Paid all at the end, the
// locks would come in a burst, and backends would form convoys.
template <Platform P>
void Executor<P>::PayForRelation() {
  constexpr int64_t kInStatementCost = 2;  // A table and its index.
  if (++relations_ > kInStatementCost) state_.Work(relation_cost_);
}

template <Platform P>
void Executor<P>::LockIndexesOf(TableId table, HeavyMode mode) {
  for (const IndexId index : state_.catalog.tables[table].indexes) {
    if (state_.ok()) state_.Lock(state_.catalog.indexes[index].relation, mode);
    PayForRelation();
  }
}

// The source's own table is locked already. With `slots`, it prunes.
template <Platform P>
void Executor<P>::LockTree(const Source& source, const Datum* slots,
                           bool with_indexes) {
  if (slots != nullptr && !source.partition_bounds.empty()) {
    PrunePartitions(state_.catalog, source, slots, state_,
                    /*is_for_scan=*/false, tree_);
  } else {
    tree_.clear();
    ExpandPartitions(state_.catalog, source.table, {}, tree_);
  }
  for (const TableId table : tree_) {
    if (!state_.ok() || !state_.Lock(state_.catalog.tables[table].relation,
                                     source.relation_lock))
      break;
    if (table != source.table) PayForRelation();
    if (with_indexes) LockIndexesOf(table, source.relation_lock);
  }
}

// get_relation_info. `slots` is null for a generic plan.
template <Platform P>
void Executor<P>::LockForPlanning(const Statement& statement,
                                  const Datum* slots) {
  ForEachTableSource(statement.query, [&](const Source& source) {
    LockTree(source, source.prunes_in_planning ? slots : nullptr,
             /*with_indexes=*/true);
  });
  if (const auto& change = statement.modification;
      change && change->on_conflict != Modification::OnConflict::kFail) {
    LockIndexesOf(change->table,
                  HeavyMode::kRowExclusive);  // infer_arbiter_indexes.
  }
  for (const Statement::Probe& probe : statement.probes) {
    if (state_.ok())
      runner_.scanner().Probe(state_.database.index(probe.index),
                              probe.is_backward);
  }
}

// AcquireExecutorLocks.
template <Platform P>
void Executor<P>::LockForGenericPlan(const Statement& statement) {
  ForEachTableSource(statement.query, [&](const Source& source) {
    if (state_.catalog.tables[source.table].is_partitioned())
      LockTree(source, nullptr, /*with_indexes=*/false);
  });
}

// GetCachedPlan, or pg_plan_query.
template <Platform P>
Duration Executor<P>::Plan(const Statement& statement, const Datum* slots,
                           bool is_prepared, bool is_tracked) {
  constexpr uint8_t kCustomPlansFirst = 5;
  constexpr uint8_t kHasGenericPlan = 255;
  for (const Statement::NamedTable& named : statement.tables) {
    if (!state_.Lock(state_.catalog.tables[named.table].relation, named.mode))
      return {};
  }
  uint8_t& times = times_planned_[statement.number];
  const PlanCacheMode mode = settings_.plan_cache_mode;
  // choose_custom_plan.
  state_.is_generic_plan =
      is_prepared &&
      (statement.parameters == 0 || mode == PlanCacheMode::kForceGenericPlan ||
       (mode == PlanCacheMode::kAuto && times >= kCustomPlansFirst &&
        !statement.prefers_custom_plans));
  const bool is_cached = state_.is_generic_plan && times == kHasGenericPlan;
  relation_cost_ =
      settings_.statement_cost *
      (is_cached ? settings_.row_cost_share : settings_.relation_cost_share) /
      1000;
  relations_ = 0;
  for (size_t i = 0; i < statement.tables.size(); ++i) PayForRelation();
  if (is_cached) {
    LockForGenericPlan(statement);
    return {};
  }
  times = state_.is_generic_plan
              ? kHasGenericPlan
              : std::min<uint8_t>(times + 1, kCustomPlansFirst);
  LockForPlanning(statement, state_.is_generic_plan ? nullptr : slots);
  if (is_tracked && settings_.pg_stat_statements_track_planning)
    stats_->Store(statement.query_id, /*is_counted=*/true);
  return settings_.statement_cost / 2;
}

template <Platform P>
bool Executor<P>::Execute(const Statement& statement, std::span<Datum> slots) {
  const std::optional<Modification>& modification = statement.modification;
  const std::vector<Expression>& outputs =
      modification ? modification->returning : statement.query.outputs;
  const std::optional<TableId> locked = TableOfRowLocks(statement);
  if (locked && !state_.what_ifs.rows.empty())
    state_.holds.Begin(state_.what_ifs.rows[*locked]);
  const uint64_t waited = backend_.activity().row_wait_ns;
  backend_.NextCommand();
  row_count_ = 0;
  last_row_.resize(outputs.size());
  runner_.Run(statement.query, slots, [&](std::span<RowId> rows) {
    if (modification && !modifier_.Apply(statement, slots.data(), rows))
      return state_.ok();
    ++row_count_;
    for (size_t i = 0; i < outputs.size(); ++i)
      last_row_[i] = outputs[i].Evaluate(slots.data(), state_);
    return state_.ok();
  });
  modifier_.CloseIndexes();
  if (const uint64_t ns = backend_.activity().row_wait_ns - waited;
      locked && ns > 0)
    state_.row_wait_ns[*locked] += ns;
  return state_.ok();
}

// AfterTriggerEndQuery. A cascade adds to the queue.
template <Platform P>
void Executor<P>::FireTriggers() {
  std::vector<AfterTrigger>& queue = modifier_.triggers();
  const typename ExecutionState<P>::Scratch slots(state_);
  const typename ExecutionState<P>::Scratch own_row(state_);
  own_row->swap(last_row_);
  const uint64_t own_count = row_count_;
  const bool is_tracked =
      stats_ != nullptr &&
      settings_.pg_stat_statements_track == StatementTracking::kAll;
  for (size_t next = 0; next < queue.size() && state_.ok(); ++next) {
    const AfterTrigger trigger = queue[next];
    const ForeignKeyStep& step = *trigger.step;
    {
      // The trigger fetches its row, and a check asks whether that is still
      // live.
      const Buffer<P> buffer =
          state_.database.table(trigger.row.table)
              ->heap->Read(backend_, trigger.row.tid.block);
      for (int looks = step.is_of_old_row ? 1 : 2; looks > 0; --looks)
        const Hold hold(buffer.content(), kShared);
    }
    slots->assign(trigger.values.begin(), trigger.values.end());
    slots->resize(std::max(slots->size(), step.statement->slots));
    state_.Work(
        Plan(*step.statement, slots->data(), /*is_prepared=*/true, is_tracked) +
        settings_.statement_cost / 4);
    if (!TakeSnapshot() || !Execute(*step.statement, *slots)) break;
    if (is_tracked)
      stats_->Store(step.statement->query_id, /*is_counted=*/true);
    if (step.expect == (row_count_ == 0 ? ForeignKeyStep::Expect::kSomeRow
                                        : ForeignKeyStep::Expect::kNoRow))
      state_.Fail("foreign_key");
  }
  queue.clear();
  own_row->swap(last_row_);
  row_count_ = own_count;
}

// Parsing and planning have a snapshot of their own; the extended protocol
// gives them one each.
template <Platform P>
absl::Status Executor<P>::Run(const Statement& statement,
                              std::span<Datum> slots) {
  const Protocol protocol = workload_.protocol;
  state_.BeginCharging();
  TakeSnapshot();
  // It makes a text without the constants, unless they came as parameters.
  if (stats_ != nullptr && protocol == Protocol::kSimple)
    stats_->Store(statement.query_id, /*is_counted=*/false);
  const Duration planning =
      Plan(statement, slots.data(), protocol == Protocol::kPrepared,
           stats_ != nullptr);
  if (protocol == Protocol::kExtended) TakeSnapshot();
  state_.Work(planning);
  if (!state_.is_fast_forward &&
      (statement.modification || !settings_.select_reuses_snapshot))
    TakeSnapshot();
  if (state_.ok()) Execute(statement, slots);
  if (!modifier_.triggers().empty()) FireTriggers();
  if (!state_.ok()) return state_.TakeError();
  if (stats_ != nullptr) stats_->Store(statement.query_id, /*is_counted=*/true);
  if (!has_transaction_snapshot_) backend_.ReleaseSnapshots();
  state_.Work(settings_.statement_cost - settings_.statement_cost / 2 +
              state_.TakeOwed());
  return absl::OkStatus();
}

template class Executor<ThisPlatform>;

}  // namespace lwsim::internal
