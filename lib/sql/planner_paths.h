// How to read one table, by a simplified form of PostgreSQL's costsize.c.

#ifndef LWSIM_SQL_PLANNER_PATHS_H_
#define LWSIM_SQL_PLANNER_PATHS_H_

#include <optional>
#include <vector>

#include "sql/planner.h"
#include "sql/planner_levels.h"

namespace lwsim::internal::planner {

inline constexpr double kTupleCost = 0.01;
inline constexpr double kOperatorCost = 0.0025;
inline constexpr double kDisabledCost = 1e10;

// What the planner knows.
class Estimator {
 public:
  // A generic plan knows no parameter's value.
  Estimator(const Request& request, const Context& context, bool is_generic)
      : request_(request), context_(context), is_generic_(is_generic) {}

  const Context& context() const { return context_; }
  const SchemaTable& Table(TableId id) const {
    return context_.schema.tables[id];
  }
  double Rows(const SchemaTable& table) const;
  double Pages(const SchemaTable& table) const;
  ColumnEstimate Column(TableId table, int slot) const;
  // Of one of the table's columns; -1 if it is not stored.
  int SlotOf(TableId table, int column) const;

  // Whether it reads nothing but parameters.
  bool IsKnownInPlanning(const Expression& expression) const;
  // For each sample of the parameters. Empty if it is not known.
  std::vector<double> Values(const Expression& expression) const;
  std::optional<double> Mean(const Expression& expression) const;

  // The fraction of the table's rows that pass.
  double Selectivity(TableId table, int slot, const Restriction& by) const;
  double Selectivity(const Relation& relation, const Restrictions& by) const;

 private:
  double ShareOf(TableId table, int slot, const Expression& value) const;
  double RangeSelectivity(const ColumnEstimate& column,
                          const Restriction& by) const;

  const Request& request_;
  const Context& context_;
  const bool is_generic_;
};

struct Scan {
  AccessPath path;
  double cost = 0;  // Of reading it once, to the end.
  double startup = 0;
  double rows = 0;
  bool is_unique = false;   // It gives one row at the most.
  bool is_ordered = false;  // As was asked.
  // The index has that order only in its first columns.
  bool is_roughly_ordered = false;
  std::optional<int>
      list_slot;  // It is repeated for each of this one's IN list.
  double partitions = 1;
};

struct ScanRequest {
  const Relation& relation;
  const std::vector<Expression>& conjuncts;
  double loops = 1;
  // How many of its rows a LIMIT will let through.
  std::optional<double> wanted = {};
  const std::vector<Query::SortKey>* order = nullptr;
};

class PathChooser {
 public:
  PathChooser(const Estimator& estimator, const ScanRequest& request);

  const Restrictions& restrictions() const { return restrictions_; }
  // Of the whole table. The path is that of its largest partition.
  Scan ForTable() const;
  // With no use of an IN list, which must by now be a source of its own.
  Scan ForLeaf(TableId leaf) const { return Best(leaf, {}); }
  // Whether reading the partitions in turn keeps the order, and which way.
  std::optional<bool> PartitionsKeepOrder() const;

 private:
  struct OrderKey {
    int slot;
    bool is_descending;
  };

  double ShareOfPartitions(const SchemaTable& table) const;
  double LeafSelectivity(const SchemaTable& leaf, int slot,
                         const Restriction& by) const;
  Scan Best(TableId leaf, const std::vector<int>& lists) const;
  std::optional<Scan> ByIndex(const SchemaTable& leaf, IndexId id,
                              const std::vector<int>& lists) const;
  bool Implies(const Expression& predicate) const;
  void MatchOrder(const SchemaIndex& index, Scan& scan) const;
  bool Covers(const SchemaIndex& index) const;
  void Price(const SchemaTable& leaf, const SchemaIndex& index,
             double selectivity, double probes, Scan& scan) const;
  double Weigh(const Scan& scan) const;

  const Estimator& estimator_;
  const ScanRequest request_;
  const Relation& relation_;
  const TableId table_;
  const Restrictions restrictions_;
  // Without the keys that are fixed. Empty if no index could give it.
  std::optional<std::vector<OrderKey>> order_;
};

// The query with its joins in order and its paths chosen.
struct Finished {
  Query query;
  double cost = 0;
  double rows = 1;
  size_t target = 0;  // Which source UPDATE or DELETE changes.
  bool prunes_in_planning = false;
  std::vector<Statement::Probe> probes;
  std::vector<std::string> notes;
};

// `slots` is the count of those in use, to which it may add.
absl::StatusOr<Finished> Finish(const Level& level, const Estimator& estimator,
                                size_t& slots);

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_PATHS_H_
