#ifndef LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_
#define LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "logs/pgbench_figures.h"
#include "logs/pgbench_progress.h"
#include "logs/syntax.h"

namespace lwsim::internal {

// Picks what pgbench prints, in any release, out of other text: progress lines,
// and the summary that follows them.
class PgbenchReader {
 public:
  explicit PgbenchReader(PlaceFinder here) : here_(std::move(here)) {}

  // Whether the line is one of pgbench's.
  bool OnText(const BareLine& line);
  void EndFile();

  // Those that have ended, in order.
  const std::vector<PgbenchFigures>& runs() const { return runs_; }

 private:
  // A summary's parts, in order. One that goes back begins another summary.
  enum class Part { kType, kOptions, kCount, kFirstRate, kLastRate, kScripts };

  bool OnDetail(std::string_view text);
  void OnProgress(const ProgressLine& line);
  void OnOption(std::string_view name, std::string_view value);
  void OnRate(std::string_view value);
  void OnRemark(std::string_view name, std::string_view value);
  PgbenchFigures& Reach(Part part);
  void EndSummary();
  void EndProgress();
  void Keep(PgbenchFigures run, int quote_depth);

  const PlaceFinder here_;
  int quote_depth_ = 0;  // Of the line being read.

  std::optional<PgbenchFigures> summary_;
  Part part_ = Part::kType;
  int summary_depth_ = 0;
  bool is_mix_ = false;
  bool is_in_statements_ = false;

  std::vector<ProgressLine> progress_;
  LogPlace progress_place_;
  int progress_depth_ = 0;

  std::vector<PgbenchFigures> runs_;
  // At which depth of quoting each count and rate was first seen in this file.
  std::map<std::pair<uint64_t, double>, int> depths_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_PGBENCH_OUTPUT_H_
