#ifndef LWSIM_LIB_WORKLOAD_MODIFIER_H_
#define LWSIM_LIB_WORKLOAD_MODIFIER_H_

#include <array>
#include <span>
#include <vector>

#include "engine/access/btree_inserter.h"
#include "workload/query_runner.h"

namespace lwsim::internal {

// A foreign key's step that one changed row has made due.
struct AfterTrigger {
  const ForeignKeyStep* step;
  RowId row;
  std::array<Datum, kMaxKeyColumns> values;
};

// nodeModifyTable.c: changes rows, and keeps up their indexes and the ledger.
template <Platform P>
class Modifier {
 public:
  Modifier(ExecutionState<P>& state, QueryRunner<P>& runner)
      : state_(state), backend_(state.backend), runner_(runner) {}

  // For one row of the statement's query. Returns whether it changed a row,
  // which is then at the modification's new_slot.
  bool Apply(const Statement& statement, Datum* slots, std::span<RowId> rows);

  // ExecCloseIndices: an index that only this statement's changes had locked is
  // unlocked as it ends.
  void CloseIndexes();

  std::vector<AfterTrigger>& triggers() { return triggers_; }

 private:
  using Purpose = typename BTreeInserter<P>::Purpose;
  using Changed = typename HeapWriter<P>::Changed;

  bool Update(const Statement& statement, RowId row);
  bool Delete(const Statement& statement, RowId row);
  bool InsertOrResolve(const Modification& modification, TableId table);
  bool UpdateConflicting(const Modification& modification, RowId row);
  // These three are the primitive changes.
  std::optional<RowId> Insert(TableId table, const Datum* row,
                              const Modification* speculative = nullptr);
  TupleOutcome Replace(RowId& place, const Datum* old, const Datum* row);
  TupleOutcome Remove(RowId place, const Datum* old);

  // Empty after a failure.
  std::optional<TableId> Route(TableId table, const Datum* row);
  bool OpenIndexes(TableId table);
  bool InsertIndexEntries(RowId place, const Datum* old, const Datum* row,
                          const Modification* speculative);
  bool Covers(const IndexDefinition& index, const Datum* row) {
    return !index.predicate || index.predicate->Holds(row, state_);
  }
  Changed Difference(TableId table, const Datum* old, const Datum* row) const;
  void Assign(const std::vector<Assignment>& assignments, Datum* row);
  void QueueTriggers(const Modification& modification, RowId place,
                     const Datum* old, const Datum* row);
  Heap<P>& HeapOf(TableId table) const {
    return *state_.database.table(table)->heap;
  }

  ExecutionState<P>& state_;
  Backend<P>& backend_;
  QueryRunner<P>& runner_;
  Datum* slots_ = nullptr;
  std::vector<RelationId> opened_;
  std::vector<AfterTrigger> triggers_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_MODIFIER_H_
