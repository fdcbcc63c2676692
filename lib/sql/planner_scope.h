// Binding: from a statement's parse tree to Levels. A value is translated only
// when something asks for it, so that a column that decides nothing is never
// stored.

#ifndef LWSIM_SQL_PLANNER_SCOPE_H_
#define LWSIM_SQL_PLANNER_SCOPE_H_

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/planner.h"
#include "sql/planner_levels.h"

namespace lwsim::internal::planner {

class Scope;

// What all the scopes of one statement share.
struct Binding {
  size_t TakeSlots(size_t count) { return (slots += count) - count; }
  // Slots for one row of the table.
  size_t SlotsFor(TableId table) const;
  Scope& NewScope(Scope* parent, Level* level);
  absl::StatusOr<Relation*> NewRelation(Level& level, Node node,
                                        Source::Kind kind, size_t width);

  const Request& request;
  Context& context;
  Planned& planned;
  size_t slots = 0;
  size_t relations = 0;  // And subqueries.
  int depth = 0;         // Of the subquery that is being bound.
  std::deque<Level> levels = {};
  std::vector<std::unique_ptr<Scope>> scopes = {};
  std::vector<Relation*> tables = {};  // In the order of parsing.
  std::vector<size_t> mentions = {};   // A relation for each use of a column.
};

// A name in FROM.
struct Item {
  std::string alias;
  std::vector<std::string> columns;
  std::set<size_t> merged;  // By USING, into an earlier item's.
  bool needs_alias = false;
  bool is_cte = false;

  std::optional<TableId> table;
  size_t first_slot = 0;
  std::vector<ValueType> types;  // Of VALUES and functions.
  // Null for a merged subquery, and for a row that is being written.
  Relation* relation = nullptr;
  Scope* inner = nullptr;
  // In place of all that: the new row, as a generated column sees it.
  std::function<absl::StatusOr<Value>(size_t column)> compute;
};

// The names of one SELECT, or of one clause of another statement.
class Scope final : public Resolver {
 public:
  // Without a level, it can have no subqueries.
  Scope(Binding& binding, Scope* parent, Level* level)
      : binding_(binding), parent_(parent), level_(level) {}

  absl::StatusOr<Value> Column(const Node& node,
                               std::span<const std::string> name) override;
  absl::Status Mention(const Node& node,
                       std::span<const std::string> name) override;
  absl::StatusOr<size_t> Sequence(const Node& node,
                                  const std::string& name) override;
  absl::StatusOr<size_t> SequenceOfColumn(const Node& node,
                                          const std::string& table,
                                          const std::string& column) override;
  absl::StatusOr<size_t> LastSequence(const Node& node) override;
  bool IsUserFunction(const std::string& name) override;
  absl::StatusOr<Value> Parameter(const Node& node, size_t number) override;
  absl::StatusOr<Value> Subquery(const Node& link, bool is_needed) override;
  absl::StatusOr<Value> Aggregate(const Node& call, bool is_needed) override;

  // planner_scope.cc
  // A row of the table that no source gives.
  Item& AddRow(TableId table, std::string alias, size_t first_slot);
  // RETURNING sees the new row in place of the target's, and the rest as it is.
  void AddItemsAfterFirst(const Scope& other) {
    items_.insert(items_.end(), other.items_.begin() + 1, other.items_.end());
  }
  absl::StatusOr<Value> ValueOf(Item& item, size_t column);
  absl::Status BindTargets(Node list);
  Node TargetNode(size_t target) const { return targets_[target].node; }
  absl::StatusOr<Value> TargetValue(size_t target);
  absl::StatusOr<Expression> TargetEffects(size_t target);
  // What the request asks of the targets, and then their other effects.
  absl::StatusOr<std::vector<Expression>> Results();

  // planner_from.cc
  absl::Status BindWith(Node with);
  // Parsing locks the tables even of a query that nothing reads.
  absl::Status BindUnusedCtes();
  absl::Status BindFrom(Node list);
  absl::StatusOr<Item*> AddTable(Node range_var, Unmodelled::Reach reach);
  absl::StatusOr<Item*> AddSubquery(Node select, Scope& parent, bool may_merge);

  // planner_join_syntax.cc
  absl::Status BindCondition(Node condition, std::vector<Expression>& into);

  // planner_select.cc. If it is not observed, nothing reads its rows.
  absl::Status BindSelect(Node select, bool is_observed);

 private:
  struct Target {
    std::string name;
    Node node;
    Item* item = nullptr;  // Of one that "*" stands for.
    size_t column = 0;
  };
  struct Cte {
    Node node;
    int uses = 0;
  };
  struct Place {
    Item* item;
    size_t column;
  };
  // What tells one node from another.
  using NodeKey = const std::vector<Node>*;

  // planner_scope.cc
  absl::StatusOr<Place> Find(Node node, std::span<const std::string> name);
  absl::Status MentionColumn(Item& item, size_t column);
  // Whether it is a column that is stored already, and so costs nothing to
  // read.
  bool IsStored(const Target& target);

  // planner_from.cc
  absl::Status BindFromItem(Node node, bool is_nullable);
  absl::StatusOr<Item*> AddNamed(Node range_var, bool is_nullable);
  absl::Status AddPredicates(Relation& relation);
  // planner_values.cc
  absl::StatusOr<Item*> AddFunction(Node call, Node range);
  absl::Status BindSeriesTarget();
  absl::Status BindValues(Node select);
  absl::Status AddValues(Node node, std::vector<std::vector<Value>> rows);

  // planner_join_syntax.cc
  absl::Status BindJoin(Node join, bool is_nullable);
  absl::Status BindUsing(Node join, size_t first_left, size_t first_right,
                         std::vector<Expression>& into);

  // planner_select.cc
  absl::Status BindLocking(Node clause);
  absl::Status LockItem(Item& item, Node clause);
  absl::Status BindGrouping(Node select, bool is_observed);
  absl::Status BindOrder(Node select, bool is_observed);
  absl::StatusOr<Value> KeyOf(const Target& key, bool is_observed);
  absl::StatusOr<Target> TargetFor(Node key, bool prefers_outputs);

  // planner_subqueries.cc
  absl::StatusOr<bool> BindSemiJoin(Node condition);
  absl::Status BindExists(Node link);
  absl::StatusOr<Item*> AddSublink(Node link);
  absl::StatusOr<Value> Quantified(Node link);
  absl::StatusOr<Expression> MatchOf(Node link, Node tested, Item& item);

  Binding& binding_;
  Scope* const parent_;
  Level* const level_;
  std::deque<Item> items_;
  std::vector<Target> targets_;
  std::vector<Cte> ctes_;
  size_t visible_ctes_ = 0;
  bool takes_aggregates_ = false;
  std::deque<Item> sublink_items_;
  // A node may be met twice: for its effects, and then for its value.
  std::map<NodeKey, Item*> sublinks_;
  std::map<NodeKey, Value> quantified_;
  std::map<NodeKey, size_t> aggregates_;
};

// Refuses what the table has that such a use would reach.
absl::Status CheckReach(const SchemaTable& table, Node use, unsigned reach,
                        const std::vector<int>& assigned = {});

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_SCOPE_H_
