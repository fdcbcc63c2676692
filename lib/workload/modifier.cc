#include "workload/modifier.h"

#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

bool DiffersIn(const std::vector<int>& columns, const Datum* a,
               const Datum* b) {
  return std::any_of(columns.begin(), columns.end(),
                     [&](int column) { return a[column] != b[column]; });
}

bool IsArbiter(const Modification& modification, const IndexDefinition& index) {
  const std::vector<int>& columns = modification.conflict_columns;
  return index.is_unique &&
         (columns.empty() ||
          std::is_permutation(columns.begin(), columns.end(),
                              index.columns.begin(), index.columns.end()));
}

}  // namespace

template <Platform P>
void Modifier<P>::Assign(const std::vector<Assignment>& assignments,
                         Datum* row) {
  for (const Assignment& one : assignments)
    row[one.column] = one.value.Evaluate(slots_, state_);
}

template <Platform P>
bool Modifier<P>::Apply(const Statement& statement, Datum* slots,
                        std::span<RowId> rows) {
  const Modification& modification = *statement.modification;
  slots_ = slots;
  state_.ChargeChange();
  if (modification.kind == Modification::Kind::kUpdate)
    return Update(statement, rows[modification.source]);
  if (modification.kind == Modification::Kind::kDelete)
    return Delete(statement, rows[modification.source]);
  Datum* const row = slots + modification.new_slot;
  Assign(modification.assignments, row);
  const std::optional<TableId> table = Route(modification.table, row);
  if (!table) return false;
  if (modification.on_conflict != Modification::OnConflict::kFail)
    return InsertOrResolve(modification, *table);
  const std::optional<RowId> added = Insert(*table, row);
  if (added) QueueTriggers(modification, *added, nullptr, row);
  return added.has_value();
}

// ExecFindPartition.
template <Platform P>
std::optional<TableId> Modifier<P>::Route(TableId table, const Datum* row) {
  while (state_.ok() && state_.catalog.tables[table].is_partitioned()) {
    const std::optional<TableId> child =
        state_.catalog.tables[table].partitions->Route(row);
    if (!child) {
      state_.Fail("no partition");
      break;
    }
    table = *child;
    state_.Lock(state_.catalog.tables[table].relation,
                HeavyMode::kRowExclusive);
  }
  return state_.ok() && OpenIndexes(table) ? std::optional(table)
                                           : std::nullopt;
}

template <Platform P>
bool Modifier<P>::OpenIndexes(TableId table) {
  for (const IndexId index : state_.catalog.tables[table].indexes) {
    const RelationId relation = state_.catalog.indexes[index].relation;
    const LockOutcome outcome =
        backend_.LockRelation(relation, HeavyMode::kRowExclusive);
    if (outcome == LockOutcome::kAlreadyHeld) continue;
    if (!state_.Check(StatusOf(outcome))) return false;
    opened_.push_back(relation);
  }
  return true;
}

template <Platform P>
void Modifier<P>::CloseIndexes() {
  for (const RelationId relation : opened_) {
    backend_.locks().Release(TagOf(LockTagType::kRelation, relation),
                             HeavyMode::kRowExclusive);
  }
  opened_.clear();
}

template <Platform P>
typename Modifier<P>::Changed Modifier<P>::Difference(TableId table,
                                                      const Datum* old,
                                                      const Datum* row) const {
  const TableDefinition& definition = state_.catalog.tables[table];
  Changed changed;
  for (size_t i = 0; i < definition.columns.size(); ++i) {
    if (old[i] == row[i]) continue;
    changed.indexed |= definition.is_indexed[i];
    changed.key |= definition.is_key[i];
  }
  return changed;
}

// ExecInsertIndexTuples. False after a failure, or a speculation's conflict.
template <Platform P>
bool Modifier<P>::InsertIndexEntries(RowId place, const Datum* old,
                                     const Datum* row,
                                     const Modification* speculative) {
  bool is_first = true;
  for (const auto& tree : state_.database.table(place.table)->indexes) {
    const IndexDefinition& index = tree->index();
    if (!Covers(index, row)) continue;
    if (!std::exchange(is_first, false)) state_.ChargeScan();
    const Purpose purpose =
        speculative != nullptr && IsArbiter(*speculative, index)
            ? Purpose::kSpeculative
        : old != nullptr && Covers(index, old) &&
                !DiffersIn(index.columns, old, row)
            ? Purpose::kSameKey
            : Purpose::kNewKey;
    const absl::StatusOr<bool> is_in =
        BTreeInserter<P>(backend_, *tree).Insert(row, place.tid, purpose);
    if (!state_.Check(is_in.status()) || !*is_in) return false;
  }
  return true;
}

template <Platform P>
std::optional<RowId> Modifier<P>::Insert(TableId table, const Datum* row,
                                         const Modification* speculative) {
  Heap<P>& heap = HeapOf(table);
  const absl::StatusOr<Tid> tid =
      state_.writer.Insert(heap, row, speculative != nullptr);
  if (!state_.Check(tid.status())) return std::nullopt;
  const bool is_in =
      InsertIndexEntries({table, *tid}, nullptr, row, speculative);
  if (speculative != nullptr) state_.writer.EndSpeculation(heap, *tid, is_in);
  if (!is_in) return std::nullopt;
  const RowTotals added = {1, ChecksumOf(row, heap.layout().columns)};
  // Without its rows, a table cannot tell which were rolled back.
  heap.layout().keeps_rows ? state_.NoteChange(table, added)
                           : void(state_.ledger.changes[table] += added);
  heap.counts().live.fetch_add(1, std::memory_order_relaxed);
  heap.counts().inserted.fetch_add(1, std::memory_order_relaxed);
  return RowId{table, *tid};
}

// After a failure, these two give kWouldBlock.
template <Platform P>
TupleOutcome Modifier<P>::Replace(RowId& place, const Datum* old,
                                  const Datum* row) {
  Heap<P>& heap = HeapOf(place.table);
  const auto updated = state_.writer.Update(heap, place.tid, row,
                                            Difference(place.table, old, row));
  if (!state_.Check(updated.status())) return {TupleOutcome::kWouldBlock};
  if (updated->outcome.kind != TupleOutcome::kOk) return updated->outcome;
  place.tid = updated->outcome.tid;
  const size_t columns = heap.layout().columns;
  state_.NoteChange(place.table,
                    {0, ChecksumOf(row, columns) - ChecksumOf(old, columns)});
  heap.counts().dead.fetch_add(1, std::memory_order_relaxed);
  if (!updated->is_hot && !InsertIndexEntries(place, old, row, nullptr))
    return {TupleOutcome::kWouldBlock};
  return updated->outcome;
}

template <Platform P>
TupleOutcome Modifier<P>::Remove(RowId place, const Datum* old) {
  Heap<P>& heap = HeapOf(place.table);
  const absl::StatusOr<TupleOutcome> outcome =
      state_.writer.Delete(heap, place.tid);
  if (!state_.Check(outcome.status())) return {TupleOutcome::kWouldBlock};
  if (outcome->kind == TupleOutcome::kOk) {
    state_.NoteChange(place.table,
                      -RowTotals{1, ChecksumOf(old, heap.layout().columns)});
    heap.counts().live.fetch_sub(1, std::memory_order_relaxed);
    heap.counts().dead.fetch_add(1, std::memory_order_relaxed);
  }
  return *outcome;
}

// ExecUpdate.
template <Platform P>
bool Modifier<P>::Update(const Statement& statement, RowId row) {
  const Modification& modification = *statement.modification;
  const Source& source = statement.query.sources[modification.source];
  const Datum* const old = slots_ + source.first_slot;
  Datum* const fresh = slots_ + modification.new_slot;
  // The scan's row has only what the query needs, and the new one needs it all.
  if (backend_.settings().refetch_for_update)
    HeapOf(row.table).Fetch(backend_, row.tid, nullptr);
  for (;;) {
    std::copy_n(old, source.width, fresh);
    Assign(modification.assignments, fresh);
    const std::optional<TableId> table = Route(modification.table, fresh);
    if (!table) return false;
    const bool stays = *table == row.table;
    const TupleOutcome outcome =
        stays ? Replace(row, old, fresh) : Remove(row, old);
    if (outcome.kind == TupleOutcome::kOk) {
      const std::optional<RowId> place = stays ? row : Insert(*table, fresh);
      if (place) QueueTriggers(modification, *place, old, fresh);
      return place.has_value();
    }
    const RowLockMode mode = !stays || Difference(row.table, old, fresh).key
                                 ? RowLockMode::kUpdate
                                 : RowLockMode::kNoKeyUpdate;
    if (!runner_.Recheck(statement.query, modification.source, outcome, mode,
                         row))
      return false;
  }
}

// ExecDelete.
template <Platform P>
bool Modifier<P>::Delete(const Statement& statement, RowId row) {
  const Modification& modification = *statement.modification;
  const Source& source = statement.query.sources[modification.source];
  const Datum* const old = slots_ + source.first_slot;
  for (TupleOutcome outcome;
       (outcome = Remove(row, old)).kind != TupleOutcome::kOk;) {
    if (!runner_.Recheck(statement.query, modification.source, outcome,
                         RowLockMode::kUpdate, row))
      return false;
  }
  if (!modification.returning.empty())
    HeapOf(row.table).Fetch(backend_, row.tid, nullptr);
  std::copy_n(old, source.width, slots_ + modification.new_slot);
  QueueTriggers(modification, row, old, nullptr);
  return true;
}

// ON CONFLICT looks first, and another may insert the key before we do. To wait
// for that one with our own tuple in place could deadlock. So the tuple is only
// speculative until its entries are in; after a conflict we take it back and
// look again. Others wait for that decision, and not for our transaction.
template <Platform P>
bool Modifier<P>::InsertOrResolve(const Modification& modification,
                                  TableId table) {
  const Datum* const row = slots_ + modification.new_slot;
  while (state_.ok()) {
    typename Heap<P>::ChainResult conflict;
    for (const auto& tree : state_.database.table(table)->indexes) {
      if (!conflict.tid && IsArbiter(modification, tree->index()) &&
          Covers(tree->index(), row)) {
        conflict = runner_.scanner().FindConflict(table, *tree, row);
      }
    }
    if (conflict.undecided != kInvalidXid) {
      state_.Check(WaitForInserter(backend_, conflict));
    } else if (conflict.tid && modification.on_conflict ==
                                   Modification::OnConflict::kDoNothing) {
      return false;
    } else if (conflict.tid) {
      const bool changes_key = std::any_of(
          modification.conflict_assignments.begin(),
          modification.conflict_assignments.end(), [&](const Assignment& one) {
            return state_.catalog.tables[table]
                .is_key[static_cast<size_t>(one.column)];
          });
      const absl::StatusOr<TupleOutcome> outcome = state_.writer.locker().Lock(
          HeapOf(table), *conflict.tid,
          changes_key ? RowLockMode::kUpdate : RowLockMode::kNoKeyUpdate,
          WaitPolicy::kWait);
      if (!state_.Check(outcome.status())) return false;
      if (outcome->kind == TupleOutcome::kOk)
        return UpdateConflicting(modification, {table, *conflict.tid});
      if (state_.is_repeatable_read) state_.Fail("serialization");
    } else if (state_.Check(backend_.AssignXid())) {
      const LockTag token = TagOf(LockTagType::kSpeculative, backend_.xid());
      state_.Check(StatusOf(backend_.locks().Acquire(
          token, HeavyMode::kExclusive, {backend_.depth()})));
      const std::optional<RowId> added =
          state_.ok() ? Insert(table, row, &modification) : std::nullopt;
      backend_.locks().Release(token, HeavyMode::kExclusive);
      if (!added) continue;
      QueueTriggers(modification, *added, nullptr, row);
      return true;
    }
  }
  return false;
}

// ExecOnConflictUpdate, with the row locked.
template <Platform P>
bool Modifier<P>::UpdateConflicting(const Modification& modification,
                                    RowId row) {
  const size_t columns = state_.catalog.tables[row.table].columns.size();
  Datum* const old = slots_ + modification.conflict_slot;
  HeapOf(row.table).CopyOwn(row.tid, old);
  if (!modification.conflict_condition.Holds(slots_, state_)) return false;
  // Apart, since the assignments may read `excluded`.
  std::array<Datum, kMaxStoredColumns> fresh;
  std::copy_n(old, columns, fresh.begin());
  Assign(modification.conflict_assignments, fresh.data());
  if (!state_.ok() || Replace(row, old, fresh.data()).kind != TupleOutcome::kOk)
    return false;
  std::copy_n(fresh.begin(), columns, slots_ + modification.new_slot);
  QueueTriggers(modification, row, old, fresh.data());
  return true;
}

template <Platform P>
void Modifier<P>::QueueTriggers(const Modification& modification, RowId place,
                                const Datum* old, const Datum* row) {
  for (const ForeignKeyStep& step : modification.foreign_keys) {
    const Datum* const subject = step.is_of_old_row ? old : row;
    if (subject == nullptr || (old != nullptr && row != nullptr &&
                               !DiffersIn(step.columns, old, row)))
      continue;
    AfterTrigger trigger = {&step, place, {}};
    const auto end = std::transform(
        step.columns.begin(), step.columns.end(), trigger.values.begin(),
        [&](int column) { return subject[column]; });
    if (std::find(trigger.values.begin(), end, kNull) == end)
      triggers_.push_back(trigger);
  }
}

template class Modifier<ThisPlatform>;

}  // namespace lwsim::internal
