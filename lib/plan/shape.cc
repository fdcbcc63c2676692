#include "plan/shape.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace lwsim::internal {
namespace {

// Null if either is, or if it overflows.
Datum CheckedSum(Datum a, Datum b) {
  Datum sum = 0;
  return a == kNull || b == kNull || __builtin_add_overflow(a, b, &sum) ? kNull
                                                                        : sum;
}

Datum CheckedProduct(Datum a, Datum b) {
  Datum product = 0;
  return a == kNull || b == kNull || __builtin_mul_overflow(a, b, &product)
             ? kNull
             : product;
}

Shape Bounded(Datum a, Datum b) {
  if (a == kNull || b == kNull) return {};
  Shape shape;
  shape.least = std::min(a, b);
  shape.most = std::max(a, b);
  return shape;
}

Shape Following(const Shape& other, bool is_reversed = false) {
  Shape shape;
  shape.rises = is_reversed ? other.falls : other.rises;
  shape.falls = is_reversed ? other.rises : other.falls;
  return shape;
}

// A drift is known only of what is never null.
void SetPeriod(Shape& shape, uint64_t period, Datum drift) {
  if (period == 0 || drift == kNull) return;
  shape.period = period;
  shape.drift = drift;
}

Datum DriftOver(const Shape& shape, uint64_t period) {
  if (period == 0) return kNull;
  return CheckedProduct(shape.drift, static_cast<Datum>(period / shape.period));
}

Shape Scaled(const Shape& a, Datum factor) {
  Shape shape =
      Bounded(CheckedProduct(a.least, factor), CheckedProduct(a.most, factor));
  if (!shape.is_bounded()) return shape;
  shape.rises = factor == 0 || (factor > 0 ? a.rises : a.falls);
  shape.falls = factor == 0 || (factor > 0 ? a.falls : a.rises);
  shape.is_strict = a.is_strict && factor != 0;
  SetPeriod(shape, a.period, CheckedProduct(a.drift, factor));
  if (a.formula) {
    Formula formula = *a.formula;
    formula.base = CheckedProduct(formula.base, factor);
    formula.scale = CheckedProduct(formula.scale, factor);
    if (formula.base != kNull && formula.scale != kNull)
      shape.formula = formula;
  }
  return shape;
}

Shape Added(const Shape& a, const Shape& b, uint64_t rows) {
  if (a.is_constant() && !b.is_constant()) return Added(b, a, rows);
  Shape shape =
      Bounded(CheckedSum(a.least, b.least), CheckedSum(a.most, b.most));
  if (!shape.is_bounded()) return shape;
  shape.rises = a.rises && b.rises;
  shape.falls = a.falls && b.falls;
  shape.is_strict = shape.is_monotone() && (a.is_strict || b.is_strict);
  const uint64_t period = CommonPeriod(a.period, b.period, rows);
  SetPeriod(shape, period,
            CheckedSum(DriftOver(a, period), DriftOver(b, period)));
  if (a.formula && b.is_constant()) {
    Formula formula = *a.formula;
    formula.base = CheckedSum(formula.base, b.least);
    if (formula.base != kNull) shape.formula = formula;
  }
  return shape;
}

// The same values with a base of 0 and a scale of 1, if they can be so written.
std::optional<Formula> BareFormula(const Shape& a, uint64_t rows) {
  if (!a.formula || a.formula->modulus != 0) return std::nullopt;
  Formula bare = *a.formula;
  if (bare.base < 0 || bare.scale < 0) return std::nullopt;
  if (bare.is_affine()) {
    bare.step = static_cast<uint64_t>(bare.scale);
  } else if (bare.scale != 1) {
    return std::nullopt;
  }
  const Datum first =
      CheckedSum(CheckedProduct(bare.base, static_cast<Datum>(bare.divisor)),
                 static_cast<Datum>(bare.first));
  const Datum span =
      CheckedProduct(static_cast<Datum>(bare.step), static_cast<Datum>(rows));
  if (CheckedSum(first, span) == kNull) return std::nullopt;
  bare.first = static_cast<uint64_t>(first);
  bare.base = 0;
  bare.scale = 1;
  return bare;
}

// SQL rounds towards zero, so a period holds only on one side of it.
bool KeepsSign(const Shape& a) {
  return a.is_bounded() && (a.least >= 0 || a.most <= 0);
}

Shape Divided(const Shape& a, Datum divisor, uint64_t rows) {
  if (divisor == 1 || !a.is_bounded()) return divisor == 1 ? a : Shape();
  Shape shape = Following(a);
  shape.least = a.least / divisor;
  shape.most = a.most / divisor;
  const uint64_t period = KeepsSign(a) ? PeriodModulo(a, divisor, rows) : 0;
  if (const Datum drift = DriftOver(a, period); drift != kNull)
    SetPeriod(shape, period, drift / divisor);
  if (std::optional<Formula> bare = BareFormula(a, rows)) {
    const Datum all =
        CheckedProduct(static_cast<Datum>(bare->divisor), divisor);
    bare->divisor = static_cast<uint64_t>(all);
    if (all != kNull) shape.formula = bare;
  }
  return shape;
}

Shape Remainder(const Shape& a, Datum modulus, uint64_t rows) {
  if (!a.is_bounded()) return {};
  if (a.least > -modulus && a.most < modulus) return a;
  Shape shape =
      Bounded(a.least < 0 ? 1 - modulus : 0, a.most > 0 ? modulus - 1 : 0);
  if (KeepsSign(a)) SetPeriod(shape, PeriodModulo(a, modulus, rows), 0);
  shape.formula = BareFormula(a, rows);
  if (shape.formula) shape.formula->modulus = static_cast<uint64_t>(modulus);
  return shape;
}

class ShapeFinder {
 public:
  using Op = Expression::Op;
  using Value = std::function<Datum(const Expression&, uint64_t)>;

  ShapeFinder(uint64_t rows, const Value& value) : rows_(rows), value_(value) {}

  Shape Find(const Expression& e) const {
    if (e.op == Op::kSlot) return Shape::Affine(0, 1, rows_);
    std::vector<Shape> parts;
    uint64_t period = 1;
    for (const Expression& argument : e.arguments) {
      const Shape& part = parts.emplace_back(Find(argument));
      period = CommonPeriod(period, part.repeats() ? part.period : 0, rows_);
    }
    if (period == 1) return Shape::Affine(value_(e, 0), 0, rows_);
    Shape shape = OfOperation(e, parts);
    if (!shape.repeats()) SetPeriod(shape, period, 0);
    if (shape.period == 1)
      return Shape::Affine(value_(e, 0), shape.drift, rows_);
    if (!shape.is_monotone()) return shape;
    const Shape ends = Bounded(value_(e, 0), value_(e, rows_ - 1));
    if (!ends.is_bounded()) return ends;
    if (ends.least == ends.most) return Shape::Affine(ends.least, 0, rows_);
    shape.least = ends.least;
    shape.most = ends.most;
    return shape;
  }

 private:
  Shape OfOperation(const Expression& e,
                    const std::vector<Shape>& parts) const {
    if (parts.empty()) return {};
    const Shape& a = parts.front();
    const Shape& b = parts.back();
    if (e.op == Op::kReal) return OfReal(e, a, b);
    if (!a.is_bounded() || !b.is_bounded()) return {};
    const bool is_by_positive = b.is_constant() && b.least > 0;
    switch (e.op) {
      case Op::kAdd:
        return Added(a, b, rows_);
      case Op::kSubtract:
        return Added(a, Scaled(b, -1), rows_);
      case Op::kMultiply:
        if (b.is_constant()) return Scaled(a, b.least);
        if (a.is_constant()) return Scaled(b, a.least);
        return a.least >= 0 && b.least >= 0 && b.rises && a.rises ? Following(a)
                                                                  : Shape();
      case Op::kDivide:
        return is_by_positive ? Divided(a, b.least, rows_) : Shape();
      case Op::kModulo:
        return is_by_positive ? Remainder(a, b.least, rows_) : Shape();
      case Op::kFloorTo:
        if (!is_by_positive) return {};
        return a.least >= 0 ? Scaled(Divided(a, b.least, rows_), b.least)
                            : Following(a);
      case Op::kAbs:
        return KeepsSign(a) ? Scaled(a, a.least >= 0 ? 1 : -1) : Shape();
      case Op::kGreater:
      case Op::kGreaterOrEqual:
        return Following(Added(a, Scaled(b, -1), rows_));
      case Op::kLess:
      case Op::kLessOrEqual:
        return Following(Added(a, Scaled(b, -1), rows_), true);
      case Op::kEqual:
      case Op::kNotEqual:
        // Only a value at one end parts the rows in two.
        if (!b.is_constant() || (b.least > a.least && b.least < a.most))
          return {};
        return Following(a, (b.least <= a.least) == (e.op == Op::kEqual));
      case Op::kNot:
        return a.least >= 0 ? Following(a, true) : Shape();
      case Op::kIsNull:
        return Shape::Affine(0, 0, rows_);
      case Op::kCase:
        if (parts.size() != 3 || a.least < 0 || !b.is_constant() ||
            !parts[1].is_constant() || !parts[1].is_bounded())
          return {};
        return Following(a, parts[1].least < b.least);
      case Op::kToReal:
      case Op::kMonthOf:
      case Op::kStartOfMonth:
        return Following(a);
      case Op::kAddMonths:
        return a.is_constant() ? Following(b) : Shape();
      case Op::kCall:
        return Bounded(0, Datum{1} << 62);  // A RowHash.
      default:
        return {};
    }
  }

  // The bounds of a fraction are bits, and mean nothing. Only its direction is
  // followed, and only through other fractions.
  static Shape OfReal(const Expression& e, const Shape& a, const Shape& b) {
    using enum Expression::RealFunction;
    const bool first_varies = !a.is_constant();
    const Op inner = (first_varies ? e.arguments[0] : e.arguments.back()).op;
    if (inner != Op::kReal && inner != Op::kToReal) return {};
    const auto function = static_cast<Expression::RealFunction>(e.value);
    if (e.arguments.size() == 1) return Following(a);
    if (first_varies && !b.is_constant()) return {};
    const Shape& varying = first_varies ? a : b;
    const bool is_negative =
        std::bit_cast<double>((first_varies ? b : a).least) < 0;
    if (function == kAdd) return Following(varying);
    if (function == kSubtract || function == kCompare)
      return Following(varying, !first_varies);
    if (function == kMultiply || (function == kDivide && first_varies))
      return Following(varying, is_negative);
    return {};
  }

  uint64_t rows_;
  const Value& value_;
};

}  // namespace

Shape Shape::Affine(Datum base, Datum scale, uint64_t rows) {
  if (rows <= 1) scale = 0;
  Shape shape = Bounded(
      base,
      CheckedSum(base, CheckedProduct(scale, static_cast<Datum>(rows) - 1)));
  if (scale != 0 && !shape.is_bounded()) return shape;
  shape.rises = scale >= 0;
  shape.falls = scale <= 0;
  shape.is_strict = scale != 0;
  SetPeriod(shape, 1, scale);
  shape.formula = {.base = base, .scale = scale};
  return shape;
}

uint64_t CommonPeriod(uint64_t a, uint64_t b, uint64_t most) {
  if (a == 0 || b == 0) return 0;
  const uint64_t times = b / std::gcd(a, b);
  return times <= most / a ? a * times : 0;
}

uint64_t PeriodModulo(const Shape& shape, Datum modulus, uint64_t most) {
  if (shape.period == 0) return 0;
  const auto times =
      static_cast<uint64_t>(modulus / std::gcd(shape.drift, modulus));
  return times <= most / shape.period ? shape.period * times : 0;
}

Shape ShapeOf(const Expression& expression, uint64_t rows,
              const std::function<Datum(const Expression&, uint64_t)>& value) {
  return ShapeFinder(std::max<uint64_t>(rows, 1), value).Find(expression);
}

}  // namespace lwsim::internal
