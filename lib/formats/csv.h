#ifndef LWSIM_LIB_FORMATS_CSV_H_
#define LWSIM_LIB_FORMATS_CSV_H_

#include <cstdint>
#include <span>
#include <string>

#include "lwsim/result.h"

namespace lwsim::internal {

// What each row describes. docs/reports.md has the columns.
enum class CsvRows : uint8_t {
  kLocks,  // A result without locks still has one row.
  kResults,
  kTimeline,
  kLatencies,
  kTransfers,
  kWaits,
  kScripts,
};

// Quoted if need be, and never taken for a formula.
std::string CsvCell(const std::string& text);

// RFC 4180 with a header, in which every row repeats its result's options. What
// a result does not say is empty.
std::string ToCsv(std::span<const Result> results,
                  CsvRows rows = CsvRows::kLocks);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_FORMATS_CSV_H_
