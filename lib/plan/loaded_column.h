#ifndef LWSIM_PLAN_LOADED_COLUMN_H_
#define LWSIM_PLAN_LOADED_COLUMN_H_

#include <cstdint>
#include <span>
#include <vector>

#include "plan/expression.h"
#include "plan/shape.h"

namespace lwsim::internal {

// One column of the rows that one INSERT loads, by their number from 0.
class LoadedColumn {
 public:
  // `expression` reads the number in slot 0. Its only calls are of RowHash.
  LoadedColumn(Expression expression, uint64_t rows);
  explicit LoadedColumn(std::vector<Datum> values);

  // `expression` reads `columns`, which have the same rows.
  static LoadedColumn Derive(const Expression& expression,
                             const std::vector<LoadedColumn>& columns);

  Datum At(uint64_t n) const {
    return shape_.formula ? shape_.formula->At(n) : Compute(n);
  }
  const Shape& shape() const { return shape_; }
  // Its value in the row that `number` gives.
  Expression ValueAt(const Expression& number) const;

  // These come from the shape, or else from a sample.
  double distinct() const { return distinct_; }
  double null_fraction() const { return null_fraction_; }
  Datum least() const { return least_; }
  Datum most() const { return most_; }
  // Such as "division by zero", if a row of the sample fails. Otherwise null.
  const char* failure() const { return failure_; }

 private:
  Datum Compute(uint64_t n) const;
  void Survey();

  Shape shape_;
  Expression expression_;
  std::vector<Datum> values_;
  uint64_t rows_;
  double distinct_ = 1;
  double null_fraction_ = 0;
  Datum least_ = kNull;
  Datum most_ = kNull;
  const char* failure_ = nullptr;
};

// Stands for a random number below 2^62, and is the same at every reading.
Expression RowHash(Expression number, Datum salt);
bool IsRowHash(const Expression& expression);

// values[index], in logarithmic time.
Expression OneOf(std::span<const Datum> values, const Expression& index);

// `expression`, with each slot replaced by what `slots` has for it.
Expression WithSlots(const Expression& expression,
                     const std::vector<Expression>& slots);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_LOADED_COLUMN_H_
