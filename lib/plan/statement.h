// A planned statement: nested loops, and what is done with each row that they
// give. Its expressions share one array of slots. The parameters come first,
// and each source puts its present row at its own `first_slot`.

#ifndef LWSIM_PLAN_STATEMENT_H_
#define LWSIM_PLAN_STATEMENT_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/catalog.h"
#include "plan/expression.h"
#include "plan/lock_modes.h"

namespace lwsim::internal {

// How one table, or one partition, is read.
struct AccessPath {
  std::optional<IndexId> index;  // Empty for a sequential scan.
  // The index's leading columns equal these, and the next is within the bounds,
  // which are inclusive. A null among them matches nothing.
  std::vector<Expression> equal;
  std::optional<Expression> least;
  std::optional<Expression> most;
  bool is_backward = false;
  bool is_declared_descending = false;  // So EXPLAIN says the opposite.
  // The index has every column that is needed, so an all-visible page is not
  // visited.
  bool is_index_only = false;
  // Entries are gathered first, and each page is visited once, in order.
  bool is_bitmap = false;
  // In the planner's units. If the table, at its length when the statement is
  // planned, costs less to read in full, it is. 0 if the index's order is
  // relied on.
  double index_cost = 0;
  bool starts_sequential = false;  // That is so of the table as it is loaded.
};

struct Query;

struct Source {
  enum class Kind : uint8_t {
    kTable,     // Its slots are the table's stored columns.
    kValues,    // `rows`.
    kSeries,    // From rows[0][0] to rows[0][1], by rows[0][2]: one slot.
    kSubquery,  // Its slots are the subquery's outputs.
  };
  struct Bounds {
    int column;
    std::optional<Expression> least;  // Inclusive.
    std::optional<Expression> most;
    // Of an IN list, whose ends the bounds are: a partition that could hold
    // none of these is pruned too.
    std::vector<Expression> among = {};
    // An earlier source puts each of them here in turn, so that one scan needs
    // only that value's partition.
    std::optional<size_t> present_slot = {};
  };

  const AccessPath& PathFor(const TableDefinition& leaf) const {
    return paths[paths.size() == 1 ? 0 : leaf.leaf_number];
  }

  Kind kind = Kind::kTable;
  size_t first_slot = 0;
  size_t width = 0;
  // All that a row must satisfy, the index's conditions too: it is tested
  // again if the row is updated while we wait for it.
  Expression condition;
  // A left join: if no row does, there is one of nulls.
  bool is_outer = false;
  Expression after_join;  // Tested on that row too.

  TableId table = 0;
  HeavyMode relation_lock = HeavyMode::kAccessShare;
  std::vector<AccessPath> paths;  // One, or one for each leaf partition.
  std::vector<Bounds> partition_bounds;
  // Those bounds read nothing but parameters, so a custom plan can prune.
  bool prunes_in_planning = false;
  bool visits_partitions_backward = false;
  // Merge Append under a LIMIT: each partition's scan is in order, and may stop
  // after so many rows have passed `condition`. The query still sorts them.
  std::optional<Expression> rows_per_partition;
  // FOR UPDATE and the like. Rows are locked after sorting, and before LIMIT.
  std::optional<RowLockMode> row_lock;
  WaitPolicy wait = WaitPolicy::kWait;

  std::vector<std::vector<Expression>> rows;
  std::shared_ptr<const Query> subquery;
  // It reads no outer row, and so is run once, as a hash join's inner side is.
  bool is_run_once = false;
  // Of such a one: `condition` holds only of rows whose output `hashed_output`
  // equals this, so they may be found by hashing.
  std::optional<Expression> hash_key;
  size_t hashed_output = 0;
  bool is_subplan =
      false;  // It stands for a value, and was no join as written.
  bool is_indexed_or = false;  // Its subquery has a scan for each arm of an OR.
};

struct Query {
  struct Aggregate {
    enum class Kind : uint8_t { kCount, kSum, kMin, kMax, kAverage };
    Kind kind;
    Expression argument;  // Nulls are passed over.
    size_t slot;          // For the result.
  };
  struct SortKey {
    Expression value;
    bool is_descending = false;
  };

  // The outermost first. With none, there is one row.
  std::vector<Source> sources;
  // Then, in this order. A group's other slots are those of its first row.
  std::vector<Expression> group_by;
  std::vector<Aggregate> aggregates;
  Expression having;
  std::vector<SortKey> sort;  // Empty if the scans give the order.
  std::optional<Expression> offset;
  std::optional<Expression> limit;
  std::vector<Expression> outputs;
};

struct Assignment {
  int column;
  Expression value;
};

struct Statement;

// A foreign key's check or action. It runs after the statement, for each row
// that was inserted or deleted or in which one of `columns` changed, unless one
// of them is null. Those columns are its parameters.
struct ForeignKeyStep {
  enum class Expect : uint8_t { kAnything, kSomeRow, kNoRow };

  std::string name;
  std::vector<int> columns;
  bool is_of_old_row = false;  // Of the referenced side.
  std::shared_ptr<const Statement> statement;
  Expect expect = Expect::kAnything;
};

// INSERT, UPDATE or DELETE, for each row of the query.
struct Modification {
  enum class Kind : uint8_t { kInsert, kUpdate, kDelete };
  enum class OnConflict : uint8_t { kFail, kDoNothing, kDoUpdate };

  Kind kind = Kind::kInsert;
  TableId table = 0;
  size_t source = 0;  // For an update or a deletion: which one is the target.
  // The new row, or the deleted one, is put here. It is also `excluded`.
  size_t new_slot = 0;
  // An insertion assigns every stored column.
  std::vector<Assignment> assignments;

  OnConflict on_conflict = OnConflict::kFail;
  // The arbiter is the unique index on these. If empty, every unique one is.
  std::vector<int> conflict_columns;
  size_t conflict_slot = 0;  // The row that is in the way is put here.
  Expression conflict_condition;
  std::vector<Assignment> conflict_assignments;

  std::vector<Expression> returning;  // In place of the query's outputs.
  std::vector<ForeignKeyStep> foreign_keys;
};

struct Statement {
  enum class Kind : uint8_t {
    kQuery,
    kBegin,
    kCommit,
    kRollback,
    kSavepoint,
    kRelease,
    kRollbackTo,
    kLockTable,
    kNothing,  // SET and the like: only a round trip.
  };
  struct NamedTable {
    TableId table;
    HeavyMode mode;
  };
  // get_actual_variable_range: the planner reads one end of an index.
  struct Probe {
    IndexId index;
    bool is_backward;
  };

  Kind kind = Kind::kQuery;
  std::string text;
  std::string place;  // "checkout.sql", line 3
  // Dense from 0 over the whole workload, with the foreign keys' statements.
  size_t number = 0;
  // The same for those that pg_stat_statements takes for one. Dense from 0.
  size_t query_id = 0;

  // Each that it names, subqueries' too: what parsing locks, or LOCK TABLE.
  std::vector<NamedTable> tables;
  bool is_nowait = false;           // Of LOCK TABLE.
  bool is_repeatable_read = false;  // Of BEGIN.
  int savepoint = 0;                // Those of one name have one number.

  size_t parameters = 0;
  std::vector<Datum> likely_parameters;  // To show what pruning leaves.
  size_t slots = 0;
  Query query;
  std::optional<Modification> modification;
  std::vector<Probe> probes;
  // A generic plan would cost more, so plan_cache_mode=auto never settles on
  // it.
  bool prefers_custom_plans = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_STATEMENT_H_
