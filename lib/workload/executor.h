#ifndef LWSIM_LIB_WORKLOAD_EXECUTOR_H_
#define LWSIM_LIB_WORKLOAD_EXECUTOR_H_

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "workload/modifier.h"

namespace lwsim::internal {

// Takes one statement of Kind::kQuery through parsing, planning and execution,
// with the snapshots, the relation locks and the CPU time of each.
template <Platform P>
class Executor {
 public:
  Executor(const Workload& workload, Server<P>& server,
           ExecutionState<P>& state)
      : workload_(workload),
        settings_(workload.settings),
        stats_(server.statement_stats.get()),
        state_(state),
        backend_(state.backend),
        runner_(state),
        modifier_(state, runner_),
        times_planned_(workload.program->statements) {}

  // `slots` has the parameters. A failure leaves the transaction to be aborted.
  absl::Status Run(const Statement& statement, std::span<Datum> slots);
  // Only the execution, by the latest snapshot.
  bool Execute(const Statement& statement, std::span<Datum> slots);

  // What the last statement gave: the number of rows, and the last of them.
  uint64_t row_count() const { return row_count_; }
  std::span<const Datum> last_row() const { return last_row_; }

  void EndTransaction() { has_transaction_snapshot_ = false; }

 private:
  bool TakeSnapshot();
  // Returns the CPU time that is left to pay.
  Duration Plan(const Statement& statement, const Datum* slots,
                bool is_prepared, bool is_tracked);
  void LockForPlanning(const Statement& statement, const Datum* slots);
  void LockForGenericPlan(const Statement& statement);
  void LockTree(const Source& source, const Datum* slots, bool with_indexes);
  void LockIndexesOf(TableId table, HeavyMode mode);
  void PayForRelation();
  void FireTriggers();

  const Workload& workload_;
  const Settings& settings_;
  const StatementStats<P>* const
      stats_;  // Null unless the extension is loaded.
  ExecutionState<P>& state_;
  Backend<P>& backend_;
  QueryRunner<P> runner_;
  Modifier<P> modifier_;
  std::vector<uint8_t> times_planned_;  // By statement, if prepared.
  std::vector<TableId> tree_;
  int64_t relations_ = 0;  // That the present plan has opened.
  Duration relation_cost_{};
  std::vector<Datum> last_row_;
  uint64_t row_count_ = 0;
  bool has_transaction_snapshot_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_EXECUTOR_H_
