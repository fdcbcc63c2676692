#include "plan/pieces.h"

#include <numeric>
#include <utility>

namespace lwsim::internal {

Shape ShapeWithin(const LoadedColumn& column, const Selection& rows) {
  Shape shape = column.shape();
  const Datum first = column.At(rows.At(0));
  if (rows.size == 1) return Shape::Affine(first, 0, 1);
  if (shape.is_monotone()) {
    const Datum last = column.At(rows.At(rows.size - 1));
    if (first == last) return Shape::Affine(first, 0, rows.size);
    shape.least = std::min(first, last);
    shape.most = std::max(first, last);
  }
  if (shape.period != 0) {
    const uint64_t cycles = shape.period / std::gcd(shape.period, rows.stride);
    shape.period = cycles * rows.cycle();
    if (shape.period >= rows.size ||
        (shape.drift != 0 &&
         __builtin_sub_overflow(column.At(rows.At(shape.period)), first,
                                &shape.drift))) {
      shape.period = 0;
      shape.drift = 0;
    }
    if (shape.period == 1) return Shape::Affine(first, shape.drift, rows.size);
  }
  if (shape.formula && rows.offsets == nullptr && !shape.formula->is_affine()) {
    shape.formula->first += shape.formula->step * rows.first;
    shape.formula->step *= rows.stride;
  } else {
    shape.formula.reset();
  }
  return shape;
}

PieceList::PieceList(std::vector<Piece> pieces, std::vector<int> stored)
    : pieces_(std::move(pieces)), stored_(std::move(stored)) {
  for (const Piece& piece : pieces_)
    starts_.push_back(starts_.back() + piece.size());
}

void PieceList::Fetch(uint64_t position, Datum* row) const {
  const size_t number = PieceOf(position);
  const Piece& piece = pieces_[number];
  const uint64_t n = piece.rows.At(position - starts_[number]);
  const LoadedColumn* const columns = piece.batch->data();
  for (const int column : stored_) *row++ = columns[column].At(n);
}

}  // namespace lwsim::internal
