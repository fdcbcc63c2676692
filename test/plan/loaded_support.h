// Expressions of the kind that loads have, drawn at random.

#ifndef LWSIM_TEST_PLAN_LOADED_SUPPORT_H_
#define LWSIM_TEST_PLAN_LOADED_SUPPORT_H_

#include <bit>
#include <utility>

#include "lwsim/internal/random.h"
#include "plan/loaded_column.h"

namespace lwsim::internal {

inline Expression By(Expression::Op op, Expression left, Datum right,
                     Datum detail = 0) {
  return Expression::Of(op, {std::move(left), Expression::Constant(right)},
                        detail);
}

// With no help from its shape.
inline Datum ValueOfRow(const Expression& expression, uint64_t n) {
  const Expression number = Expression::Constant(static_cast<Datum>(n));
  return LoadedColumn(WithSlots(expression, {number}), 1).At(0);
}

inline Expression AnyLoadExpression(Random& random, int depth) {
  using Op = Expression::Op;
  using Real = Expression::RealFunction;
  const Datum small = 1 + random.Below(13);
  const Datum any = Datum{random.Below(41)} - 12;
  if (depth == 0) {
    return random.Below(8) == 0
               ? Expression::Constant(any)
               : By(Op::kAdd,
                    By(Op::kMultiply, Expression::Slot(0), any / 4 | 1),
                    random.Below(2) == 0 ? small : any * 20);
  }
  Expression inner = AnyLoadExpression(random, depth - 1);
  switch (random.Below(20)) {
    case 0:
    case 1:
      return By(Op::kMultiply, inner, any);
    case 2:
    case 3:
      return By(Op::kDivide, inner, small);
    case 4:
    case 5:
    case 6:
      return By(Op::kModulo, inner, small);
    case 7:
    case 8:
      return By(Op::kModulo, inner, small * 29);
    case 9:
      return By(Op::kFloorTo, inner, small);
    case 10: {
      constexpr Op kOps[] = {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kLess};
      return Expression::Of(kOps[random.Below(4)],
                            {inner, AnyLoadExpression(random, depth - 1)});
    }
    case 11: {
      constexpr Op kOps[] = {Op::kEqual, Op::kNotEqual, Op::kGreater,
                             Op::kNullIf};
      return By(kOps[random.Below(4)], inner, any % 3);
    }
    case 12:
      return Expression::Of(Op::kCase, {inner, Expression::Constant(any),
                                        Expression::Constant(small)});
    case 13: {
      constexpr Op kOps[] = {Op::kAbs, Op::kNot, Op::kIsNull};
      return Expression::Of(kOps[random.Below(3)], {inner});
    }
    case 14:
      return By(Op::kModulo, RowHash(inner, any), small);
    case 15:
      return Expression::Of(
          Op::kReal,
          {By(Op::kReal, Expression::Of(Op::kToReal, {inner}),
              std::bit_cast<Datum>(static_cast<double>(any) + 0.5),
              random.Below(4))},
          static_cast<Datum>(Real::kCeiling));
    default:
      return inner;
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_TEST_PLAN_LOADED_SUPPORT_H_
