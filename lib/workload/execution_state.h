#ifndef LWSIM_LIB_WORKLOAD_EXECUTION_STATE_H_
#define LWSIM_LIB_WORKLOAD_EXECUTION_STATE_H_

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "engine/access/heap_writer.h"
#include "workload/database.h"
#include "workload/ledger.h"
#include "workload/transaction_holds.h"
#include "workload/workload.h"

namespace lwsim::internal {

struct PlannedSize {
  Block blocks;
  double rows_per_page;
};

// All that the parts of one connection's executor share. Those parts return
// false to stop a scan, whether it has enough rows or has failed; a failure is
// kept here.
template <Platform P>
class ExecutionState final : public ServerFunctions {
 public:
  // For pg_sleep. A status ends the statement.
  using Sleeper = std::function<absl::Status(Duration)>;

  // A vector to borrow for a scope, so that scans seldom allocate.
  class Scratch {
   public:
    explicit Scratch(ExecutionState& state) : state_(state) {
      if (state.borrowed_ == state.scratch_.size())
        state.scratch_.push_back(std::make_unique<std::vector<Datum>>());
      values_ = state.scratch_[state.borrowed_++].get();
      values_->clear();
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { --state_.borrowed_; }

    std::vector<Datum>& operator*() const { return *values_; }
    std::vector<Datum>* operator->() const { return values_; }

   private:
    ExecutionState& state_;
    std::vector<Datum>* values_;
  };

  ExecutionState(const Workload& workload, Server<P>& server,
                 Database<P>& tables, int number, Sleeper sleeper);

  bool ok() const { return error_.ok(); }
  // Keeps the first failure. Returns ok().
  bool Check(const absl::Status& status) {
    if (!status.ok()) [[unlikely]] {
      error_.Update(status);
    }
    return ok();
  }
  absl::Status TakeError() { return std::exchange(error_, absl::OkStatus()); }
  bool Lock(RelationId relation, HeavyMode mode) {
    const LockOutcome outcome = backend.LockRelation(relation, mode);
    return IsHeld(outcome) || Check(StatusOf(outcome));
  }

  Datum Call(ServerFunction function, uint8_t variant, Datum first,
             Datum second) override;
  void Fail(const char* message) override { Check(TransactionError(message)); }

  // CPU time. statement_cost covers the first scan, row and change.
  void BeginCharging() {
    owed_ = {};
    scans_ = rows_ = changes_ = 0;
  }
  void ChargeScan() { Owe(scans_++ > 0 ? scan_cost_ : Duration()); }
  void ChargeChange() { Owe(changes_++ > 0 ? scan_cost_ : Duration()); }
  void ChargeRows(size_t count) {
    Owe(row_cost_ *
        static_cast<int64_t>(rows_ == 0 && count > 0 ? count - 1 : count));
    rows_ += count;
  }
  void Work(Duration time) const {
    if (!is_fast_forward) P::Work(time);
  }
  Duration TakeOwed() { return std::exchange(owed_, {}); }

  // For the ledger, once the transaction commits.
  void NoteChange(TableId table, RowTotals change) {
    pending.emplace_back(table, change);
  }

  Backend<P> backend;
  HeapWriter<P> writer;
  TransactionHolds<P> holds{backend};
  const WhatIfs& what_ifs;
  Database<P>& database;
  const Catalog& catalog;
  Ledger ledger;
  std::vector<std::pair<TableId, RowTotals>> pending;
  bool is_repeatable_read = false;
  bool is_generic_plan = false;
  bool is_fast_forward = false;
  std::map<TableId, uint64_t> row_wait_ns;
  // By TableId: what the generic plans were made for, if there are any.
  std::vector<std::optional<PlannedSize>> planned_sizes;

 private:
  // A long scan pays as it goes, or its locks would all come at one instant.
  void Owe(Duration time) {
    if ((owed_ += time) > std::chrono::microseconds(20)) Work(TakeOwed());
  }
  Datum CallAdvisory(ServerFunction function, uint8_t variant, Datum key);

  const int number_;
  const Sleeper sleeper_;
  const Duration started_;
  const Duration scan_cost_;
  const Duration row_cost_;
  Random random_;
  std::vector<typename Sequence<P>::Cache> sequences_;
  absl::Status error_;
  Duration owed_{};
  size_t scans_ = 0;
  size_t rows_ = 0;
  size_t changes_ = 0;
  std::vector<std::unique_ptr<std::vector<Datum>>> scratch_;
  size_t borrowed_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_EXECUTION_STATE_H_
