#include "workload/self_check.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

// Each returns the number of items that it examined.

template <Platform P>
absl::StatusOr<uint64_t> CheckBalances(const Tables<P>& tables,
                                       const Ledger& ledger) {
  struct Expectation {
    const char* table;
    typename Heap<P>::Totals found;
    uint64_t rows;
    Balance balance;
  };
  const auto expect = [](const char* name, const Table<P>& table,
                         Balance balance) -> Expectation {
    return {name, table.heap().Sum(), table.heap().shape().rows, balance};
  };
  uint64_t rows = 0;
  for (const Expectation& one :
       {expect("accounts", tables.accounts, ledger.account_deltas),
        expect("tellers", tables.tellers, ledger.branch_deltas),
        expect("branches", tables.branches, ledger.branch_deltas),
        Expectation{"history", tables.history.Sum(), ledger.history_rows,
                    ledger.account_deltas}}) {
    if (one.found.rows != one.rows || one.found.balance != one.balance) {
      return absl::InternalError(
          absl::StrCat("balances do not add up: pgbench_", one.table, " has ",
                       one.found.rows, " rows with a sum of ",
                       static_cast<int32_t>(one.found.balance), ", not ",
                       one.rows, " with ", static_cast<int32_t>(one.balance)));
    }
    rows += one.rows;
  }
  return rows;
}

template <Platform P>
absl::StatusOr<uint64_t> CheckCommits(Server<P>& server, const Ledger& ledger) {
  const auto first = static_cast<Xid>(server.settings.first_xid);
  const Xid end = server.proc_array->NextXid();
  if (XidDistance(first, end) != ledger.transactions_with_xid) {
    return absl::InternalError(absl::StrCat(
        ledger.transactions_with_xid, " transactions committed, with only ",
        XidDistance(first, end), " XIDs between them"));
  }
  typename Clog<P>::Backend clog = server.clog->Connect();
  for (Xid xid = first; xid != end; xid = NextXid(xid)) {
    if (clog.Lookup(xid).status != XidStatus::kCommitted) {
      return absl::InternalError(
          absl::StrCat("XID ", xid, " committed, but CLOG does not say so"));
    }
  }
  return ledger.transactions_with_xid;
}

template <Platform P>
absl::StatusOr<uint64_t> CheckWal(Server<P>& server) {
  absl::StatusOr<uint64_t> records = server.wal->Verify();
  if (records.ok()) return records;
  return absl::InternalError(
      absl::StrCat("WAL does not read back: ", records.status().message()));
}

}  // namespace

template <Platform P>
absl::StatusOr<std::map<std::string, uint64_t>> CheckFinalState(
    Server<P>& server, const Tables<P>& tables, const Ledger& ledger) {
  std::map<std::string, uint64_t> examined = {{"snapshots", ledger.snapshots}};
  std::vector<std::string> faults;
  const auto note = [&](const char* name,
                        const absl::StatusOr<uint64_t>& items) {
    if (items.ok()) {
      examined[name] = *items;
    } else {
      faults.emplace_back(items.status().message());
    }
  };
  note("rows", CheckBalances(tables, ledger));
  note("wal_records", CheckWal(server));
  note("xids", CheckCommits(server, ledger));
  if (!faults.empty()) return absl::InternalError(absl::StrJoin(faults, "; "));
  return examined;
}

template absl::StatusOr<std::map<std::string, uint64_t>> CheckFinalState(
    Server<ThisPlatform>&, const Tables<ThisPlatform>&, const Ledger&);

}  // namespace lwsim::internal
