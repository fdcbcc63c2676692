// What the columns of a table of wait events mean.

#ifndef LWSIM_LIB_LOGS_WAIT_COLUMNS_H_
#define LWSIM_LIB_LOGS_WAIT_COLUMNS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/table_cells.h"
#include "logs/wait_row.h"

namespace lwsim::internal {

// In ascending order of how surely it is a count, up to kCount.
enum class WaitColumn {
  kOther,  // One that the views have, or a time or a share.
  kQuery,
  kType,
  kEvent,
  kStranger,  // Someone's own.
  kLikelyCount,
  kCount,
};

WaitColumn WaitColumnNamed(std::string_view name);

// The columns of one table, from its header.
class WaitColumns {
 public:
  static std::optional<WaitColumns> FromHeader(std::string_view line);
  static std::optional<WaitColumns> FromNames(TableCells names, char separator);

  // Empty if the cells do not fit. With no column named like a count, the first
  // row settles whether there is one.
  std::optional<WaitRow> Read(TableCells cells);

  // Whether a row with so few cells has broken off inside its query.
  bool StopsInQuery(size_t cells) const {
    return query_ && cells > *query_ && cells < names_.size();
  }
  bool EndsWithQuery() const { return query_ == names_.size() - 1; }

  // pg_wait_sampling's counts run on from one reading to the next.
  bool IsCumulative() const;

  // What was assumed, and which of someone's own columns are summed over.
  std::string Assumption() const;
  std::string Strangers() const;

  const TableCells& names() const { return names_; }
  char separator() const { return separator_; }

 private:
  void GuessCount(const TableCells& cells);

  TableCells names_;
  char separator_ = '|';
  size_t event_ = 0;
  std::optional<size_t> type_;
  std::optional<size_t> count_;
  std::optional<size_t> query_;
  std::vector<size_t> strangers_;
  bool is_settled_ = false;
  bool count_is_guessed_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_WAIT_COLUMNS_H_
