#ifndef LWSIM_LIB_WORKLOAD_LEDGER_H_
#define LWSIM_LIB_WORKLOAD_LEDGER_H_

#include <cstdint>

#include "engine/access/heap_page.h"

namespace lwsim::internal {

// What clients believe that they have committed. It is kept privately, under
// no lock, so that the shared structures can be checked against it.
struct Ledger {
  Ledger& operator+=(const Ledger& other) {
    transactions_with_xid += other.transactions_with_xid;
    history_rows += other.history_rows;
    account_deltas += other.account_deltas;
    branch_deltas += other.branch_deltas;
    snapshots += other.snapshots;
    return *this;
  }

  uint64_t transactions_with_xid = 0;
  uint64_t history_rows = 0;
  Balance account_deltas = 0;  // History's too.
  Balance branch_deltas = 0;   // Tellers' too.
  uint64_t snapshots = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_LEDGER_H_
