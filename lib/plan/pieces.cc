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

std::optional<std::vector<Selection>> RowsWhere(const LoadedColumn& predicate,
                                                const Selection& rows) {
  const Shape shape = ShapeWithin(predicate, rows);
  const auto holds = [&](uint64_t at) {
    const Datum truth = predicate.At(rows.At(at));
    return truth != 0 && truth != kNull;
  };
  std::vector<Selection> kept;
  if (shape.is_monotone()) {
    kept = CutIntoRuns(rows.size, [&](uint64_t at) {
      return std::clamp<Datum>(predicate.At(rows.At(at)), -1, 1);
    });
  } else {
    const uint64_t period = shape.repeats() ? shape.period : rows.size;
    if (period > kMaxListedRows) return std::nullopt;
    kept = {Deal(rows.size, period, 2, holds)[1]};
  }
  std::erase_if(kept, [&](const Selection& some) {
    return some.size == 0 || !holds(some.At(0));
  });
  return kept;
}

bool IsInOrder(const Piece& piece, std::span<const int> key) {
  bool all_rise = true;
  uint64_t period = 1;
  for (const int column : key) {
    const Shape shape = piece.ShapeOf(column);
    all_rise = all_rise && shape.rises;
    if (all_rise && shape.is_strict) return true;
    period = CommonPeriod(period, shape.period, piece.size() - 1);
  }
  if (all_rise) return true;
  // The steps from row to row repeat, so one period of them shows all.
  const uint64_t steps = period != 0 ? period : piece.size() - 1;
  if (steps > kMaxListedRows) return false;
  for (uint64_t at = 0; at < steps; ++at) {
    for (const int column : key) {
      const Datum before = piece.At(at, column);
      const Datum after = piece.At(at + 1, column);
      if (after < before) return false;
      if (after > before) break;
    }
  }
  return true;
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

void PieceList::FetchColumn(size_t column, uint64_t first, uint64_t count,
                            Datum* values, size_t stride) const {
  while (count > 0) {
    const size_t number = PieceOf(first);
    const Piece& piece = pieces_[number];
    const LoadedColumn& source = piece.column(stored_[column]);
    const uint64_t from = first - starts_[number];
    const uint64_t here = std::min(count, piece.size() - from);
    if (const auto& formula = source.shape().formula;
        formula && formula->is_affine() && piece.rows.offsets == nullptr) {
      auto value = static_cast<uint64_t>(formula->At(piece.rows.At(from)));
      const uint64_t step =
          static_cast<uint64_t>(formula->scale) * piece.rows.stride;
      for (uint64_t i = 0; i < here; ++i, value += step)
        values[i * stride] = static_cast<Datum>(value);
    } else {
      for (uint64_t i = 0; i < here; ++i)
        values[i * stride] = source.At(piece.rows.At(from + i));
    }
    first += here;
    if ((count -= here) > 0) values += here * stride;
  }
}

}  // namespace lwsim::internal
