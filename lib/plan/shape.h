// What can be told about f(n), for row numbers n, without computing every one.
// This is what spares a load from being stored or sorted.

#ifndef LWSIM_PLAN_SHAPE_H_
#define LWSIM_PLAN_SHAPE_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "plan/expression.h"

namespace lwsim::internal {

// base + scale * ((first + step * n) / divisor % modulus)
struct Formula {
  bool is_affine() const { return divisor == 1 && modulus == 0; }
  Datum At(uint64_t n) const {
    uint64_t inner = first + step * n;
    if (divisor != 1) inner /= divisor;
    if (modulus != 0) inner %= modulus;
    return static_cast<Datum>(static_cast<uint64_t>(base) +
                              static_cast<uint64_t>(scale) * inner);
  }

  Datum base = 0;
  Datum scale = 0;
  uint64_t first = 0;  // If it is affine, these two are 0 and 1.
  uint64_t step = 1;
  uint64_t divisor = 1;
  uint64_t modulus = 0;  // 0 for none.
};

// Each member is a promise. The defaults promise nothing.
struct Shape {
  static Shape Affine(Datum base, Datum scale, uint64_t rows);

  bool is_constant() const { return rises && falls; }
  bool is_monotone() const { return rises || falls; }
  bool repeats() const { return period != 0 && drift == 0; }
  bool is_bounded() const { return least != kNull; }  // And so never null.

  bool rises = false;  // Or stays the same.
  bool falls = false;
  bool is_strict = false;
  // f(n + period) = f(n) + drift. 0 if no period is shorter than the rows.
  uint64_t period = 0;
  Datum drift = 0;
  Datum least = kNull;
  Datum most = kNull;
  std::optional<Formula> formula;
};

// Of two periods. 0 if either is, or if it is more than `most`.
uint64_t CommonPeriod(uint64_t a, uint64_t b, uint64_t most);

// The period of f(n) mod `modulus`, rounding down; 0 if it is more than `most`.
uint64_t PeriodModulo(const Shape& shape, Datum modulus, uint64_t most);

// `expression` reads n in slot 0. `value` evaluates any part of it.
Shape ShapeOf(const Expression& expression, uint64_t rows,
              const std::function<Datum(const Expression&, uint64_t)>& value);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_SHAPE_H_
