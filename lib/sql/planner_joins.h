// The order of a level's joins, and the sources that carry it out.

#ifndef LWSIM_SQL_PLANNER_JOINS_H_
#define LWSIM_SQL_PLANNER_JOINS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sql/planner_paths.h"

namespace lwsim::internal::planner {

// One relation, joined to those before it.
struct Step {
  size_t relation = 0;
  std::vector<Expression> conjuncts;
  std::vector<Expression> after_join;
  double cost = 0;  // Over all its loops.
  double loops = 1;
  double rows = 1;  // After it.
  bool is_unique = false;
  bool is_ordered = false;  // Its rows come as ORDER BY wants them.
  bool is_merged = false;   // Only within each partition, under a LIMIT.
  bool needs_order = false;
  std::optional<double> wanted = {};
  // It is read once, and kept, as a hash join's inner side is.
  bool is_hashed = false;
  bool needs_first_row_only = false;  // Of IN, with its value pushed inside.
  std::shared_ptr<const Finished> subquery = {};
};

// Plans the levels of one statement.
class Finisher {
 public:
  Finisher(const Estimator& estimator, size_t& slots)
      : estimator_(estimator), slots_(slots) {}

  const Estimator& estimator() const { return estimator_; }
  size_t TakeSlots(size_t count) { return (slots_ += count) - count; }
  // With these conditions too.
  absl::StatusOr<std::shared_ptr<const Finished>> Of(
      const Level& level, const std::vector<Expression>& pushed);

 private:
  struct Memo {
    const Level* level;
    std::vector<Expression> pushed;
    std::shared_ptr<const Finished> finished;
  };

  std::optional<Finished> FromIndexEnds(const Level& level);

  const Estimator& estimator_;
  size_t& slots_;
  std::vector<Memo> memos_;
};

class JoinOrder {
 public:
  // It keeps its own copy of the level, which it simplifies.
  JoinOrder(Finisher& finisher, const Level& level,
            const std::vector<Expression>& pushed);

  absl::StatusOr<Finished> Finish();

 private:
  using Mask = uint64_t;
  struct Order {
    std::vector<Step> steps;
    double cost = 0;
    double rows = 1;
    bool needs_sort = false;
    double startup = 0;  // The part of the cost that a LIMIT does not save.
    double share = 1;    // Of the rest, what it leaves.
  };

  // planner_rewrites.cc
  void ReduceOuterJoins();
  void SpreadConstants();
  bool IsUnusedJoin(const Relation& relation) const;
  void RemoveUnusedJoins();
  std::optional<IndexId> IndexToProbe(const Relation& relation, int slot) const;
  void AddRangeProbes(const Relation& relation,
                      std::vector<Statement::Probe>& probes) const;
  void AddProbes(std::vector<Statement::Probe>& probes) const;

  // planner_steps.cc
  std::optional<double> RowsWanted() const;
  absl::StatusOr<Step> Join(size_t relation, Mask placed, const Order& before,
                            bool wants_order);
  void PriceTable(Step& step, Mask placed, double share) const;
  absl::Status PriceSubquery(Step& step, Mask placed);

  // planner_joins.cc
  Mask NeedsOf(const Expression& expression) const;
  absl::StatusOr<Order> OrderFrom(std::optional<size_t> first,
                                  bool wants_order);
  void PriceOrder(Order& order) const;

  // planner_sources.cc
  absl::Status AppendTable(const Step& step, Finished& made) const;
  void AppendOther(const Step& step, Finished& made) const;
  absl::Status ChoosePaths(const Step& step, const PathChooser& chooser,
                           Source& source, Finished& made) const;
  void AddPartitionBounds(const Restrictions& by, Source& source) const;

  // planner_or.cc
  const Expression* FindIndexedOr(const Relation& relation,
                                  const PathChooser& chooser,
                                  const Scan& scan) const;
  absl::Status AppendIndexedOr(const Step& step, const Expression& either,
                               Finished& made) const;

  Finisher& finisher_;
  const Estimator& estimator_;
  Level level_;
  Mask all_ = 0;
  std::vector<Mask> needs_;            // By relation.
  std::vector<Mask> condition_needs_;  // By condition.
  bool is_correlated_ = false;
};

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_JOINS_H_
