#ifndef LWSIM_LIB_WORKLOAD_SESSION_H_
#define LWSIM_LIB_WORKLOAD_SESSION_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "engine/backend.h"
#include "lwsim/internal/random.h"
#include "workload/ledger.h"
#include "workload/tables.h"
#include "workload/workload.h"

namespace lwsim::internal {

// One connection, running pgbench's built-in scripts statement by statement.
template <Platform P>
class Session {
 public:
  // `round_trip` is called wherever the server would wait for the client.
  Session(const Workload& workload, Server<P>& server, Tables<P>& tables,
          int number, std::function<void()> round_trip);

  // On failure the transaction has been aborted.
  absl::Status RunTransaction(Script script);
  // After an exception: ends the transaction that it left open, if any.
  void Abort() { backend_.Abort(); }

  const Ledger& ledger() const { return ledger_; }
  Activity& activity() { return backend_.activity(); }

 private:
  // A table, and what the connection remembers about it.
  struct Target {
    Table<P>& table;
    ScanChoice plan =
        ScanChoice::kAuto;  // kAuto: planned afresh for each statement.
    Block room = kNoBlock;
    std::vector<Key> keys = {};  // For the present transaction.
  };

  absl::Status RunStatements(Script script, Balance delta);
  void ChooseKeys(Target& target);
  ScanChoice PlanFor(Target& target);
  absl::Status SelectEach(Target& target);
  absl::Status UpdateEach(Target& target, Balance delta);
  template <class Open, class Execute>
  absl::Status RunStatement(Open open, Execute execute, bool is_select = false);
  absl::Status TakeSnapshot();

  const Workload& workload_;
  const std::function<void()> round_trip_;
  Backend<P> backend_;
  History<P>& history_;
  Block history_room_ = kNoBlock;
  Target accounts_;
  Target tellers_;
  Target branches_;
  // The client has just been heard, so the next statement needs no round trip.
  bool statement_has_arrived_ = false;
  Random random_;
  Ledger ledger_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_SESSION_H_
