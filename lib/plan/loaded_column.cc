#include "plan/loaded_column.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lwsim/internal/random.h"

namespace lwsim::internal {
namespace {

class RowOfLoad final : public ServerFunctions {
 public:
  Datum Evaluate(const Expression& expression, uint64_t n) {
    const auto slot = static_cast<Datum>(n);
    return expression.Evaluate(&slot, *this);
  }
  Datum Call(ServerFunction, uint8_t, Datum number, Datum salt) override {
    Random random(static_cast<uint64_t>(salt), static_cast<uint64_t>(number));
    return static_cast<Datum>(random.Next() >> 2);
  }
  void Fail(const char* message) override { failure_ = message; }
  const char* failure() const { return failure_; }

 private:
  const char* failure_ = nullptr;
};

double DistinctOf(const Formula& formula, uint64_t rows) {
  if (formula.scale == 0) return 1;
  uint64_t count =
      (formula.first + formula.step * (rows - 1)) / formula.divisor -
      formula.first / formula.divisor + 1;
  if (formula.modulus != 0) {
    const uint64_t step = formula.divisor == 1 ? formula.step : 1;
    count = std::min(count, formula.modulus / std::gcd(step, formula.modulus));
  }
  return static_cast<double>(std::min(count, rows));
}

Expression OneFrom(std::span<const Datum> values, Datum first,
                   const Expression& index) {
  Datum step = 0;
  bool is_even = true;
  for (size_t at = 1; at < values.size() && is_even; ++at) {
    Datum gap = 0;
    is_even = values[0] != kNull &&
              !__builtin_sub_overflow(values[at], values[at - 1], &gap) &&
              (at == 1 || gap == step) && gap > INT32_MIN && gap < INT32_MAX;
    step = gap;
  }
  if (is_even) {
    Expression base = Expression::Constant(values[0]);
    if (step == 0) return base;
    const Expression nth = Expression::Of(Expression::Op::kSubtract,
                                          {index, Expression::Constant(first)});
    return Expression::Of(
        Expression::Op::kAdd,
        {base, Expression::Of(Expression::Op::kMultiply,
                              {nth, Expression::Constant(step)})});
  }
  const size_t half = values.size() / 2;
  const Datum middle = first + static_cast<Datum>(half);
  return Expression::Of(Expression::Op::kCase,
                        {Expression::Of(Expression::Op::kLess,
                                        {index, Expression::Constant(middle)}),
                         OneFrom(values.first(half), first, index),
                         OneFrom(values.subspan(half), middle, index)});
}

}  // namespace

LoadedColumn::LoadedColumn(Expression expression, uint64_t rows)
    : shape_(ShapeOf(expression, rows,
                     [](const Expression& part, uint64_t n) {
                       return RowOfLoad().Evaluate(part, n);
                     })),
      expression_(std::move(expression)),
      rows_(rows) {
  Survey();
}

LoadedColumn::LoadedColumn(std::vector<Datum> values)
    : values_(std::move(values)), rows_(values_.size()) {
  Survey();
}

LoadedColumn LoadedColumn::Derive(const Expression& expression,
                                  const std::vector<LoadedColumn>& columns) {
  const LoadedColumn& any = columns.front();
  const bool is_listed =
      std::any_of(columns.begin(), columns.end(),
                  [](const LoadedColumn& one) { return !one.values_.empty(); });
  if (!is_listed) {
    std::vector<Expression> slots;
    slots.reserve(columns.size());
    for (const LoadedColumn& one : columns) slots.push_back(one.expression_);
    return {WithSlots(expression, slots), any.rows_};
  }
  std::vector<Datum> values(any.rows_);
  std::vector<Datum> row(columns.size());
  for (uint64_t n = 0; n < any.rows_; ++n) {
    for (size_t at = 0; at < row.size(); ++at) row[at] = columns[at].At(n);
    RowOfLoad server;
    values[n] = expression.Evaluate(row.data(), server);
  }
  return LoadedColumn(std::move(values));
}

Datum LoadedColumn::Compute(uint64_t n) const {
  return values_.empty() ? RowOfLoad().Evaluate(expression_, n) : values_[n];
}

void LoadedColumn::Survey() {
  constexpr uint64_t kSample = 4096;
  if (rows_ == 0) return;
  const uint64_t span = shape_.repeats() ? shape_.period : rows_;
  const uint64_t count = std::min(span, shape_.formula ? 2 : kSample);
  std::vector<Datum> seen;
  for (uint64_t i = 0; i < count; ++i) {
    // One from each stretch, at no fixed place, which a period could match.
    const uint64_t from = i * span / count;
    const uint64_t to = (i + 1) * span / count;
    const uint64_t n = to == span ? to - 1 : from + Mix(i) % (to - from);
    RowOfLoad row;
    const Datum value = values_.empty() ? row.Evaluate(expression_, n) : At(n);
    if (row.failure() != nullptr) failure_ = row.failure();
    if (value != kNull) seen.push_back(value);
  }
  const auto sampled = static_cast<double>(seen.size());
  null_fraction_ = 1 - sampled / static_cast<double>(count);
  if (seen.empty()) return;
  std::sort(seen.begin(), seen.end());
  const bool knows_ends = shape_.formula || shape_.is_monotone();
  least_ = knows_ends ? shape_.least : seen.front();
  most_ = knows_ends ? shape_.most : seen.back();
  if (shape_.formula) {
    distinct_ = DistinctOf(*shape_.formula, rows_);
    return;
  }

  // Chao's estimator: the values seen once and twice tell of those not seen.
  double kinds = 0;
  double once = 0;
  double twice = 0;
  for (auto at = seen.begin(); at != seen.end(); ++kinds) {
    const auto end = std::upper_bound(at, seen.end(), *at);
    if (end - at == 1) ++once;
    if (end - at == 2) ++twice;
    at = end;
  }
  double all = static_cast<double>(span) * (1 - null_fraction_);
  if (shape_.is_bounded()) {
    all = std::min(all, static_cast<double>(shape_.most) -
                            static_cast<double>(shape_.least) + 1);
  }
  if (count < span) {
    kinds = once == sampled ? all : kinds + once * (once - 1) / (2 * twice + 2);
  }
  distinct_ = std::max(1.0, std::round(std::min(kinds, all)));
}

Expression LoadedColumn::ValueAt(const Expression& number) const {
  return values_.empty() ? WithSlots(expression_, {number})
                         : OneOf(values_, number);
}

Expression RowHash(Expression number, Datum salt) {
  return Expression::Call(ServerFunction::kRandom,
                          {std::move(number), Expression::Constant(salt)},
                          /*variant=*/1);
}

bool IsRowHash(const Expression& expression) {
  return expression.op == Expression::Op::kCall &&
         expression.value == RowHash({}, 0).value;
}

Expression OneOf(std::span<const Datum> values, const Expression& index) {
  return OneFrom(values, 0, index);
}

Expression WithSlots(const Expression& expression,
                     const std::vector<Expression>& slots) {
  if (expression.op == Expression::Op::kSlot)
    return slots[static_cast<size_t>(expression.value)];
  Expression result = {expression.op, expression.value};
  for (const Expression& argument : expression.arguments)
    result.arguments.push_back(WithSlots(argument, slots));
  return result;
}

}  // namespace lwsim::internal
