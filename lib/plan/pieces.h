// A table's loaded rows are pieces, laid end to end. Each is some of the rows
// of one INSERT: all of them, unless the table is a partition.

#ifndef LWSIM_PLAN_PIECES_H_
#define LWSIM_PLAN_PIECES_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "plan/loaded_column.h"
#include "plan/loaded_rows.h"
#include "plan/selection.h"

namespace lwsim::internal {

// Here a column is an index among all of a table's, stored or not.
using Batch = std::vector<LoadedColumn>;

// Of `column` as a function of the index in `rows`.
Shape ShapeWithin(const LoadedColumn& column, const Selection& rows);

// The indexes in `rows` at which `predicate` holds. Empty if more than
// kMaxListedRows would have to be listed.
std::optional<std::vector<Selection>> RowsWhere(const LoadedColumn& predicate,
                                                const Selection& rows);

struct Piece {
  uint64_t size() const { return rows.size; }
  const LoadedColumn& column(int number) const {
    return (*batch)[static_cast<size_t>(number)];
  }
  Datum At(uint64_t index, int number) const {
    return column(number).At(rows.At(index));
  }
  Shape ShapeOf(int number) const { return ShapeWithin(column(number), rows); }
  Piece Narrowed(const Selection& inner) const {
    return {batch, rows.Narrowed(inner)};
  }

  std::shared_ptr<const Batch> batch;
  Selection rows;
};

// Whether no row of the piece sorts before the one that it follows.
bool IsInOrder(const Piece& piece, std::span<const int> key);

class PieceList final : public LoadedRows {
 public:
  // No piece is empty. `stored` has the columns that Fetch gives.
  explicit PieceList(std::vector<Piece> pieces, std::vector<int> stored = {});

  uint64_t size() const override { return starts_.back(); }
  void Fetch(uint64_t position, Datum* row) const override;
  void FetchColumn(size_t column, uint64_t first, uint64_t count, Datum* values,
                   size_t stride) const override;

  Datum At(uint64_t position, int column) const {
    const size_t number = PieceOf(position);
    return pieces_[number].At(position - starts_[number], column);
  }
  const std::vector<Piece>& pieces() const { return pieces_; }
  uint64_t start(size_t piece) const { return starts_[piece]; }
  size_t PieceOf(uint64_t position) const {
    if (position < starts_[1]) return 0;
    const auto next =
        std::upper_bound(starts_.begin(), starts_.end(), position);
    return static_cast<size_t>(next - starts_.begin()) - 1;
  }

 private:
  std::vector<Piece> pieces_;
  std::vector<uint64_t> starts_ = {0};  // And the end.
  std::vector<int> stored_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_PIECES_H_
