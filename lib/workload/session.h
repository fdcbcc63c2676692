#ifndef LWSIM_LIB_WORKLOAD_SESSION_H_
#define LWSIM_LIB_WORKLOAD_SESSION_H_

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workload/executor.h"

namespace lwsim::internal {

// One connection, running scripts command by command, and its transaction
// blocks and savepoints.
template <Platform P>
class Session {
 public:
  struct Client {
    // Called wherever the server would wait for the client.
    std::function<void()> round_trip;
    // For \sleep and pg_sleep. kCancelled leaves the script where it is.
    typename ExecutionState<P>::Sleeper sleep;
  };

  Session(const Workload& workload, Server<P>& server, Database<P>& database,
          int number, Client client);

  // Returns false if an error ended its transaction, and so the script. After a
  // failure, it is for the caller to Close.
  absl::StatusOr<bool> RunScript(const Script& script,
                                 bool may_stay_open = false);

  // Tells the deadlock detector that it will never release what it holds.
  void Park() { backend_.locks().proc().is_parked = true; }
  // Aborts any transaction, and releases the session's locks.
  void Close();

  // One statement of the caller's making, with no parsing, planning or client.
  absl::Status CommitAlone(const Statement& statement, std::span<Datum> slots);

  std::span<const Datum> last_row() const { return executor_.last_row(); }
  Ledger ledger() const;
  uint64_t xids() const {
    return backend_.committed().count + backend_.aborted().count;
  }
  Activity& activity() { return backend_.activity(); }
  std::map<TableId, uint64_t>& row_wait_ns() { return state_.row_wait_ns; }
  // With no CPU time and no client. On leaving it, generic plans see the
  // tables' present lengths, as they would after the ANALYZEs of so long a
  // time.
  void SetFastForward(bool is_on) {
    state_.is_fast_forward = is_on;
    if (!is_on)
      state_.planned_sizes.assign(state_.planned_sizes.size(), std::nullopt);
  }
  // By kind, as in Result::activity.
  std::map<std::string, uint64_t>& failures() { return failures_; }

 private:
  struct Savepoint {
    int name;
    size_t pending_changes;
  };

  void RoundTrip();
  absl::Status Sleep(Duration time);
  absl::Status RunCommand(const ScriptCommand& command);
  absl::Status RunUtility(const Statement& statement);
  absl::Status LeaveSavepoints(const Statement& statement);
  void EndTransaction(bool commits);

  const Client client_;
  const StatementStats<P>* const utility_stats_;  // Null unless they are kept.
  ExecutionState<P> state_;
  Backend<P>& backend_;
  Executor<P> executor_;
  ScriptRunner runner_;
  std::vector<Datum> slots_;
  std::vector<Savepoint> savepoints_;
  bool is_in_transaction_ = false;
  bool is_in_block_ = false;
  std::map<std::string, uint64_t> failures_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SESSION_H_
