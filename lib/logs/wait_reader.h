#ifndef LWSIM_LIB_LOGS_WAIT_READER_H_
#define LWSIM_LIB_LOGS_WAIT_READER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "logs/log_run.h"
#include "logs/syntax.h"
#include "logs/wait_columns.h"
#include "logs/wait_tally.h"

namespace lwsim::internal {

// Picks tables of wait events out of other text, in any of psql's formats, and
// sorts them into runs. docs/logs.md has the rules.
class WaitReader {
 public:
  // Told why the line being read is left out; with "", that it is damaged.
  using Complaint = std::function<void(std::string_view why)>;

  WaitReader(PlaceFinder here, Complaint complain, bool merge)
      : here_(std::move(here)), complain_(std::move(complain)), merge_(merge) {}

  // Whether the line is part of such a table.
  bool OnText(const BareLine& line);
  void EndFile();
  std::vector<LogRun> Finish();

  size_t size() const { return runs_.size(); }
  uint64_t rows() const { return rows_; }  // In all the files so far.
  const absl::Status& status() const { return status_; }

 private:
  bool OnLine(const std::string& line);
  bool OnHeader(const std::string& line);
  bool OnMisfit(std::string_view line);
  bool OnFooter(std::string_view line);
  bool OnField(std::string_view line);
  bool OnRow(const std::string& line);
  bool OnHeadlessRow(std::string_view line);
  void EndRecord();
  void EndTable();
  void Add(const WaitRow& row, const WaitColumns* columns);
  void EndRun();

  const PlaceFinder here_;
  const Complaint complain_;
  const bool merge_;

  // The table in progress.
  std::optional<WaitColumns> columns_;
  uint64_t table_rows_ = 0;
  bool follows_table_line_ = false;
  bool is_aligned_ = false;
  bool row_goes_on_ = false;  // psql marks a cell of several lines with "+".
  std::string unfinished_row_;
  // In psql's expanded format, each line is one cell of a row.
  bool is_expanded_ = false;
  TableCells field_names_;
  TableCells field_values_;

  std::optional<WaitTally> tally_;
  TableCells tally_names_;  // Of its tables' columns.
  bool has_complained_ = false;
  uint64_t rows_ = 0;
  std::vector<LogRun> runs_;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_WAIT_READER_H_
