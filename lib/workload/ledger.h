#ifndef LWSIM_LIB_WORKLOAD_LEDGER_H_
#define LWSIM_LIB_WORKLOAD_LEDGER_H_

#include <cstdint>
#include <vector>

#include "engine/backend.h"
#include "plan/catalog.h"

namespace lwsim::internal {

// Both wrap around, so a deletion is simply the opposite of an insertion.
struct RowTotals {
  bool operator==(const RowTotals&) const = default;
  RowTotals& operator+=(const RowTotals& other) {
    rows += other.rows;
    checksum += other.checksum;
    return *this;
  }
  RowTotals operator-() const { return {-rows, -checksum}; }

  uint64_t rows = 0;
  uint64_t checksum = 0;
};

// What clients believe that they have committed. It is kept privately, under
// no lock, so that the shared structures can be checked against it.
struct Ledger {
  Ledger& operator+=(const Ledger& other) {
    changes.resize(std::max(changes.size(), other.changes.size()));
    for (size_t i = 0; i < other.changes.size(); ++i)
      changes[i] += other.changes[i];
    for (Outcomes Ledger::*outcomes : {&Ledger::committed, &Ledger::aborted}) {
      (this->*outcomes).count += (other.*outcomes).count;
      (this->*outcomes).sum += (other.*outcomes).sum;
    }
    snapshots += other.snapshots;
    return *this;
  }

  std::vector<RowTotals> changes;  // By TableId, since the load.
  Outcomes committed;
  Outcomes aborted;
  uint64_t snapshots = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_LEDGER_H_
