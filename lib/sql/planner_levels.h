// A query between its two steps: its names are bound to slots, but its joins
// have no order and its tables no paths.

#ifndef LWSIM_SQL_PLANNER_LEVELS_H_
#define LWSIM_SQL_PLANNER_LEVELS_H_

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "plan/statement.h"
#include "sql/parse_tree.h"

namespace lwsim::internal::planner {

struct Level;

// A source to be.
struct Relation {
  bool Owns(size_t slot) const {
    return slot >= source.first_slot && slot < source.first_slot + reserved;
  }
  bool Owns(const Expression& expression) const {
    return expression.op == Expression::Op::kSlot &&
           Owns(static_cast<size_t>(expression.value));
  }
  // Of a slot that it owns, counted from its first.
  int SlotOf(const Expression& slot) const {
    return static_cast<int>(static_cast<size_t>(slot.value) -
                            source.first_slot);
  }
  bool is_table() const { return source.kind == Source::Kind::kTable; }

  size_t number = 0;  // Within its statement.
  Source source;
  size_t reserved = 0;  // Slots.
  Node node;
  std::vector<Expression> on;  // Of a left join.

  const Level* inner = nullptr;  // Of a subquery.
  bool is_single = false;        // It gives one row, perhaps of nulls.
  bool is_distinct = false;      // After IN, a row that repeats counts once.
  bool is_last = false;          // It has effects, for each row of the rest.

  bool is_target = false;
  std::set<int> mentioned;  // The table's columns, whether stored or not.
  size_t mentions = 0;
  std::vector<size_t> mentioned_by_on;  // The numbers of relations.
  // Of each partial index, over its slots.
  std::map<IndexId, std::vector<Expression>> predicates;
};

// One SELECT, with the simple subqueries of its FROM merged into it.
struct Level {
  bool is_grouped() const {
    return !query.group_by.empty() || !query.aggregates.empty();
  }

  std::deque<Relation> relations;
  std::vector<Expression> conditions;  // All must hold.
  Query query;                         // But for its sources.
  // A condition on its outputs may not be moved inside it.
  bool is_fenced = false;
};

// Appends the parts of an AND, each in one spelling of those that it has.
void AppendConjuncts(Expression condition, std::vector<Expression>& conjuncts);

// With those that have effects last.
Expression AllOf(std::vector<Expression> conjuncts);

// It may give another value each time, and so cannot drive an index.
bool IsVolatile(const Expression& expression);

bool Reads(const Expression& expression, const Relation& relation);

// The slots that it reads and does not fill itself, parameters included.
std::set<size_t> FreeSlots(const Level& level);
std::set<size_t> FreeSlots(const Relation& relation);

// What a relation's conditions say about one of its slots, in terms of others.
struct Restriction {
  std::optional<Expression> equal;
  std::optional<Expression> least;  // Inclusive.
  std::optional<Expression> most;
  std::vector<Expression> list;  // IN
  bool is_null = false;
};

struct Restrictions {
  Restrictions(const Relation& relation,
               const std::vector<Expression>& conjuncts);

  // Null if nothing is said.
  const Restriction* Find(int slot) const;

  std::map<int, Restriction> by_slot;  // From the relation's first.
  std::vector<Expression> others;
};

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_LEVELS_H_
