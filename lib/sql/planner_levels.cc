#include "sql/planner_levels.h"

#include <algorithm>
#include <utility>

#include "sql/translate.h"

namespace lwsim::internal::planner {
namespace {

using Op = Expression::Op;

bool IsComparison(Op op) {
  return op >= Op::kEqual && op <= Op::kGreaterOrEqual;
}

Op Commuted(Op op) {
  switch (op) {
    case Op::kLess:
      return Op::kGreater;
    case Op::kLessOrEqual:
      return Op::kGreaterOrEqual;
    case Op::kGreater:
      return Op::kLess;
    case Op::kGreaterOrEqual:
      return Op::kLessOrEqual;
    default:
      return op;
  }
}

Op Negated(Op op) {
  if (op == Op::kEqual) return Op::kNotEqual;
  if (op == Op::kNotEqual) return Op::kEqual;
  if (op == Op::kLess) return Op::kGreaterOrEqual;
  if (op == Op::kGreaterOrEqual) return Op::kLess;
  return op == Op::kGreater ? Op::kLessOrEqual : Op::kGreater;
}

// a = 1 OR a = 2, as a IN (1, 2).
std::optional<Expression> AsList(const Expression& either) {
  std::vector<Expression> members;
  for (const Expression& arm : either.arguments) {
    std::vector<Expression> parts;
    AppendConjuncts(arm, parts);
    if (parts.size() != 1) return std::nullopt;
    const Expression& test = parts[0];
    if (test.op != Op::kEqual && test.op != Op::kIn) return std::nullopt;
    if (members.empty()) members.push_back(test.arguments[0]);
    if (test.arguments[0] != members[0] || members[0].op != Op::kSlot) {
      return std::nullopt;
    }
    members.insert(members.end(), test.arguments.begin() + 1,
                   test.arguments.end());
  }
  return Expression::Of(Op::kIn, std::move(members));
}

void AddSlots(const Expression& expression, std::set<size_t>& slots) {
  expression.ForEachPart([&](const Expression& part) {
    if (part.op == Op::kSlot) slots.insert(static_cast<size_t>(part.value));
  });
}

// False if the comparison is of no use to an index.
bool Restrict(Restriction& restriction, Op op, Expression bound) {
  if (op == Op::kNotEqual) return false;
  if (op == Op::kEqual) {
    // The one that is known sooner, and so can prune in planning.
    if (!restriction.equal || bound.op != Op::kSlot ||
        (restriction.equal->op == Op::kSlot &&
         bound.value < restriction.equal->value)) {
      restriction.equal = std::move(bound);
    }
    return true;
  }
  if (op == Op::kLess || op == Op::kGreater) {
    bound = Expression::Of(
        Op::kAdd, {bound, Expression::Constant(op == Op::kLess ? -1 : 1)});
  }
  const bool is_upper = op == Op::kLess || op == Op::kLessOrEqual;
  std::optional<Expression>& end =
      is_upper ? restriction.most : restriction.least;
  end = !end ? bound
             : Expression::Of(is_upper ? Op::kLeast : Op::kGreatest,
                              {*end, bound});
  return true;
}

}  // namespace

void AppendConjuncts(Expression condition, std::vector<Expression>& conjuncts) {
  std::vector<Expression>& parts = condition.arguments;
  const Expression no = Expression::Constant(0);
  if (condition.always_holds()) return;
  if (condition.op == Op::kAnd) {
    for (Expression& part : parts) AppendConjuncts(std::move(part), conjuncts);
    return;
  }
  if (condition.op == Op::kCoalesce && parts.size() == 2 && parts[1] == no) {
    AppendConjuncts(std::move(parts[0]), conjuncts);  // IS TRUE
    return;
  }
  if (condition.op == Op::kSlot) {
    condition =
        Expression::Of(Op::kEqual, {condition, Expression::Constant(1)});
  } else if (condition.op == Op::kNot && parts[0].op == Op::kSlot) {
    condition = Expression::Of(Op::kEqual, {parts[0], no});
  } else if (condition.op == Op::kNot && IsComparison(parts[0].op)) {
    condition = Expression::Of(Negated(parts[0].op), parts[0].arguments);
  } else if (condition.op == Op::kOr) {
    condition = AsList(condition).value_or(condition);
  }
  // A column's slot is above a parameter's, and comes first.
  if (IsComparison(condition.op) && parts[1].op == Op::kSlot &&
      (parts[0].op != Op::kSlot || parts[0].value < parts[1].value)) {
    std::swap(parts[0], parts[1]);
    condition.op = Commuted(condition.op);
  }
  conjuncts.push_back(std::move(condition));
}

Expression AllOf(std::vector<Expression> conjuncts) {
  if (conjuncts.size() == 1) return std::move(conjuncts[0]);
  std::stable_partition(conjuncts.begin(), conjuncts.end(),
                        [](const Expression& one) { return !HasEffects(one); });
  return Expression::Of(Op::kAnd, std::move(conjuncts));
}

bool IsVolatile(const Expression& expression) {
  bool is_volatile = false;
  expression.ForEachPart([&](const Expression& part) {
    is_volatile |= part.op == Op::kCall &&
                   part.function() != ServerFunction::kNow &&
                   part.function() != ServerFunction::kBackendPid &&
                   part.function() != ServerFunction::kTxidCurrent;
  });
  return is_volatile;
}

bool Reads(const Expression& expression, const Relation& relation) {
  bool reads = false;
  expression.ForEachPart(
      [&](const Expression& part) { reads |= relation.Owns(part); });
  return reads;
}

std::set<size_t> FreeSlots(const Relation& relation) {
  std::set<size_t> slots;
  if (relation.inner != nullptr) slots = FreeSlots(*relation.inner);
  for (const Expression& one : relation.on) AddSlots(one, slots);
  for (const std::vector<Expression>& row : relation.source.rows) {
    for (const Expression& one : row) AddSlots(one, slots);
  }
  std::erase_if(slots, [&](size_t slot) { return relation.Owns(slot); });
  return slots;
}

std::set<size_t> FreeSlots(const Level& level) {
  const Query& query = level.query;
  std::set<size_t> slots;
  for (const Relation& one : level.relations) slots.merge(FreeSlots(one));
  for (const auto* list :
       {&level.conditions, &query.group_by, &query.outputs}) {
    for (const Expression& one : *list) AddSlots(one, slots);
  }
  for (const Query::SortKey& key : query.sort) AddSlots(key.value, slots);
  for (const Query::Aggregate& one : query.aggregates) {
    AddSlots(one.argument, slots);
  }
  AddSlots(query.having, slots);
  if (query.offset) AddSlots(*query.offset, slots);
  if (query.limit) AddSlots(*query.limit, slots);
  for (const Query::Aggregate& one : query.aggregates) slots.erase(one.slot);
  for (const Relation& one : level.relations) {
    std::erase_if(slots, [&](size_t slot) { return one.Owns(slot); });
  }
  return slots;
}

Restrictions::Restrictions(const Relation& relation,
                           const std::vector<Expression>& conjuncts) {
  const auto is_known = [&](const Expression& bound) {
    return !Reads(bound, relation) && !IsVolatile(bound);
  };
  const auto of = [&](const Expression& slot) -> Restriction& {
    return by_slot[relation.SlotOf(slot)];
  };
  for (const Expression& conjunct : conjuncts) {
    const std::vector<Expression>& parts = conjunct.arguments;
    bool is_taken = false;
    if (IsComparison(conjunct.op)) {
      if (relation.Owns(parts[0]) && is_known(parts[1])) {
        is_taken = Restrict(of(parts[0]), conjunct.op, parts[1]);
      } else if (relation.Owns(parts[1]) && is_known(parts[0])) {
        is_taken = Restrict(of(parts[1]), Commuted(conjunct.op), parts[0]);
      }
    } else if (conjunct.op == Op::kIn && relation.Owns(parts[0]) &&
               std::all_of(parts.begin() + 1, parts.end(), is_known)) {
      of(parts[0]).list.assign(parts.begin() + 1, parts.end());
      is_taken = true;
    } else if (conjunct.op == Op::kIsNull && relation.Owns(parts[0])) {
      is_taken = of(parts[0]).is_null = true;
    }
    if (!is_taken) others.push_back(conjunct);
  }
  std::erase_if(by_slot, [](const auto& entry) {
    const Restriction& one = entry.second;
    return !one.equal && !one.least && !one.most && one.list.empty() &&
           !one.is_null;
  });
}

const Restriction* Restrictions::Find(int slot) const {
  const auto found = by_slot.find(slot);
  return found == by_slot.end() ? nullptr : &found->second;
}

}  // namespace lwsim::internal::planner
