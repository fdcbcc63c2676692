// What a run's clients waited for, and which of that holds its rate down.

#ifndef LWSIM_LIB_REPORT_LIMITS_H_
#define LWSIM_LIB_REPORT_LIMITS_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

struct Limit {
  enum class Kind : uint8_t {
    kLock,
    kRows,
    kHeavyweight,  // Of another kind than a row's.
    kDevice,
    kCpus,
    kClients,  // Nothing is saturated.
    kRate,     // -R.
  };

  // "ProcArray", "rows of orders", "the WAL device".
  std::string Name() const;
  // That, with its evidence.
  std::string Describe() const;
  // Whether `free:subject` is a what-if.
  bool CanBeFreed() const;

  Kind kind = Kind::kClients;
  std::string subject = {};
  // Of the clients' time; for a device or the CPUs, how busy they were.
  double share = 0;
};

// How a what-if names a table's rows: by the table, unless that is ambiguous.
std::string RowsSubject(const std::string& table);

// Each state's share of the clients' time, the greatest first.
std::vector<std::pair<std::string, double>> TimeShares(const Result& result);

// How busy it was, from 0 to 1.
double BusyShare(const Result& result, const std::string& device);

// All that may be the limit, the likeliest first. There is always one. This
// goes by symptoms: only a what-if shows what removing one would gain.
std::vector<Limit> Suspects(const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_LIMITS_H_
