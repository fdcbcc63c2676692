#ifndef LWSIM_LIB_WORKLOAD_CLIENT_H_
#define LWSIM_LIB_WORKLOAD_CLIENT_H_

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "lwsim/run_hooks.h"
#include "settling/cold_course.h"
#include "settling/steady_state.h"
#include "stats/client_clock.h"
#include "stats/counter_table.h"
#include "stats/timeline_recorder.h"
#include "workload/connection.h"
#include "workload/first_failure.h"
#include "workload/schedule.h"
#include "workload/script_tally.h"
#include "workload/session.h"

namespace lwsim::internal {

// What a run's clients share. Its own bookkeeping is in std::atomic, so that no
// platform takes it for part of the server.
template <Platform P>
struct Bench {
  bool IsStopping() const {
    return interrupted || failure.has_happened() ||
           server.exclusion->has_failed();
  }

  const Workload& workload;
  const RunHooks& hooks;
  Server<P>& server;
  Database<P>& database;
  const MeasuredTime& measured;
  TimelineRecorder timeline{workload.clients};
  ScriptTally scripts{workload.program->scripts,
                      static_cast<size_t>(workload.clients)};
  FirstFailure<P> failure = {};
  std::atomic<bool> interrupted{false};
  std::atomic<Phase> phase{Phase::kWarmUp};
  std::atomic<int64_t> pace_ns{0};  // Between one client's fast transactions.
  std::atomic<int64_t> warm_up_left{0};
};

// One of pgbench's clients, with its backend. A transaction is measured whole
// if it begins in a window.
template <Platform P>
class alignas(128) Client {
 public:
  Client(Bench<P>& bench, int number, PgbenchThread<P>* pgbench)
      : bench_(bench),
        number_(number),
        connection_(pgbench),
        schedule_(bench.workload, number) {}

  // These are for its own thread, in this order. None fails or throws, since
  // the other threads expect it at their gates.
  void Connect();
  void WarmUp();
  void Run();
  void Disconnect();

  // For any thread.
  uint64_t transactions() const { return transactions_.Get(); }
  void AddTo(RunReading& reading) const {
    reading.transactions += begun_.Get();
    reading.steps += steps_.Get();
    reading.xids += xids_.Get();
  }

  // Once its thread has ended.
  int thread() const { return thread_; }
  const Course& course() const { return course_; }
  const Ledger& ledger() const { return ledger_; }
  void AddTo(Duration length, Result& result) const;

 private:
  template <class Step>
  void InSession(Step step) {
    if (session_) bench_.failure.Attempt(step, [&] { session_->Close(); });
  }

  absl::Status RunTransactions();
  absl::Status RunOne(Duration due);
  void Enter(Phase phase);
  void ToggleCounting();
  bool WaitUntil(Duration due) const;
  absl::Status SleepInScript(Duration time) const;

  Bench<P>& bench_;
  const int number_;
  Connection<P> connection_;
  Schedule schedule_;
  std::optional<Session<P>> session_;
  std::optional<ClientClock> clock_;
  std::optional<CounterTable::Diversion> lock_counts_;
  std::optional<CounterTable::Diversion> spinlock_counts_;
  Phase phase_ = Phase::kWarmUp;
  int thread_ = 0;
  Counter begun_;
  Counter steps_;
  Counter xids_;
  Counter transactions_;  // Measured, and committed.
  Course course_;
  Duration cpu_time_{};  // Of a real thread, while it was measured.
  Ledger ledger_;

  // While the session has the measured ones, these are the others.
  Activity activity_;
  std::map<std::string, uint64_t> failures_;
  std::map<TableId, uint64_t> row_wait_ns_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_CLIENT_H_
