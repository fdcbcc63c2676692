// One line of LWLOCK_STATS, as it was read.

#ifndef LWSIM_LIB_LOGS_RECORD_H_
#define LWSIM_LIB_LOGS_RECORD_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "stats/release.h"

namespace lwsim::internal {

// shacq, exacq, blk, spindelay and dequeue self, in the order of printing.
using Counters = std::array<uint64_t, 5>;

inline void Add(const Counters& from, Counters& to) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += from[i];
}

// What stands between "lwlock" and the colon.
enum class KeyKind {
  kId,          // 4
  kIndexed,     // main 4
  kAddressed,   // ProcArray 0x7f3a5c001200
  kNamed,       // ProcArray, which is someone's sum over the addresses
  kGrandTotal,  // The line is "grand total: ...".
};

struct Record {
  static constexpr int64_t kNoPid = -1;

  bool IsSum() const { return pid == kNoPid; }

  LineFormat Format() const {
    if (kind == KeyKind::kId) {
      return printed == 3 ? LineFormat::kIds : LineFormat::kSpinDelay;
    }
    if (kind != KeyKind::kIndexed) return LineFormat::kAddresses;
    return printed == 4 ? LineFormat::kTranches : LineFormat::kDequeueSelf;
  }

  int64_t pid = kNoPid;
  KeyKind kind = KeyKind::kId;
  std::string_view tranche;
  uint64_t id = 0;  // Or the index, or the address.
  Counters counters = {};
  size_t printed = 0;  // How many of the counters the line has.
  uint64_t line_number = 0;
  int quote_depth = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_RECORD_H_
