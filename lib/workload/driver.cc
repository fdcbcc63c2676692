#include "workload/driver.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/exceptions.h"
#include "base/status_macros.h"
#include "lwsim/internal/gate.h"
#include "platform/instantiate.h"
#include "stats/counter_table.h"
#include "stats/run_trace.h"
#include "stats/timeline_recorder.h"
#include "workload/aging.h"
#include "workload/autovacuum.h"
#include "workload/background.h"
#include "workload/checkpointer.h"
#include "workload/connection.h"
#include "workload/first_failure.h"
#include "workload/schedule.h"
#include "workload/script_tally.h"
#include "workload/self_check.h"
#include "workload/server_shape.h"
#include "workload/session.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

// Plays pgbench. Its own bookkeeping is in std::atomic, so that no platform
// takes it for part of the server.
template <Platform P>
class Driver {
 public:
  Driver(const Workload& workload, const RunHooks& hooks, void (*on_start)())
      : workload_(workload),
        settings_(workload.settings),
        hooks_(hooks),
        on_start_(on_start),
        server_(std::make_unique<Server<P>>(settings_, workload.locks,
                                            ShapeFor(workload))),
        database_(*workload.program, settings_),
        autovacuum_(*server_, database_),
        helpers_(kFirstAutovacuumWorker + AutovacuumWorkers(settings_)),
        clients_(static_cast<size_t>(workload.clients)),
        threads_(workload.clients * (settings_.client_threads ? 2 : 1) +
                 helpers_),
        unfinished_(workload.clients),
        gate_(threads_),
        start_gate_(workload.clients),
        latches_(static_cast<size_t>(helpers_), "latches"),
        timeline_(workload.clients),
        scripts_(workload.program->scripts, clients_.size()) {
    database_.Preload(server_->kernel);
  }

  absl::StatusOr<Result> Run() {
    LWSIM_RETURN_IF_ERROR(StartBeside());
    LWSIM_RETURN_IF_ERROR(FastForward());
    LWSIM_RETURN_IF_ERROR(P::RunThreads(threads_, [this](int number) {
      const int helper = number - workload_.clients;
      if (helper < 0) return RunClient(number);
      MeetAtGate();
      if (helper < helpers_) {
        return failure_.Attempt([&] {
          RunHelper(helper);
          return absl::OkStatus();
        });
      }
      clients_[static_cast<size_t>(helper - helpers_)].connection.Serve(
          settings_);
    }));
    LWSIM_RETURN_IF_ERROR(failure_.status());
    ThrowIfRecordsAreLost();
    return Collect();
  }

 private:
  enum Helper {
    kWalWriter,
    kCheckpointer,
    kBackgroundWriter,
    kKernelFlusher,
    kMonitor,
    kFirstAutovacuumWorker
  };

  struct alignas(128) Client {
    Connection<P> connection;
    Counter transactions;
    int thread = 0;
    Ledger ledger;
    Activity activity;
    std::map<std::string, uint64_t> failures;
  };

  // Leaves the last of the aged transactions for the clients to run in full.
  absl::Status FastForward() {
    const int64_t warm_up = std::min(settings_.aged_transactions, kWarmUp);
    warm_up_left_ = warm_up;
    if (settings_.aged_transactions == warm_up) return absl::OkStatus();
    LWSIM_ASSIGN_OR_RETURN(
        ledger_,
        Age(*server_, database_, workload_,
            static_cast<uint64_t>(settings_.aged_transactions - warm_up),
            [this] { return ReportProgress(); }));
    return absl::OkStatus();
  }

  // Each runs to its end, or to a long sleep, and stays there.
  absl::Status StartBeside() {
    const auto sleep = [](nanoseconds time) {
      return time < std::chrono::seconds(1) ? absl::OkStatus()
                                            : absl::CancelledError();
    };
    for (const Script& script : workload_.program->beside) {
      const int number = workload_.clients + static_cast<int>(beside_.size());
      Session<P>& session =
          beside_.emplace_back(workload_, *server_, database_, number,
                               typename Session<P>::Client{[] {}, sleep});
      const absl::Status status =
          session.RunScript(script, /*may_stay_open=*/true).status();
      if (!absl::IsCancelled(status)) LWSIM_RETURN_IF_ERROR(status);
      session.Park();
    }
    return absl::OkStatus();
  }

  // As long as the run goes on.
  absl::Status SleepInScript(nanoseconds time) const {
    for (const nanoseconds end = P::Now() + time;
         !IsStopping() && time > nanoseconds::zero(); time = end - P::Now()) {
      P::Sleep(std::min(time, kTick));
      if (time <= kTick) break;
    }
    return absl::OkStatus();
  }

  void MeetAtGate() {
    // Each takes its index first, so that none inherits the counters of a
    // client that has already finished.
    P::ThreadIndex();
    gate_.Pass([] {});
  }

  void StartMeasuring() {
    start_gate_.Pass([this] {
      if (on_start_ != nullptr) on_start_();
      wal_at_start_ = server_->wal->Positions().inserted;
      background_writes_at_start_ = background_writes_.Get();
      start_ = P::Now();
      if (hooks_.trace) hooks_.trace->Start(start_);
      started_ = true;
    });
  }

  void RunClient(int number) {
    Client& client = clients_[static_cast<size_t>(number)];
    client.thread = P::ThreadIndex();
    P::Context().is_backend = true;
    if (hooks_.trace) hooks_.trace->AttachBackend(P::Context(), number);
    std::optional<Session<P>> session;
    failure_.Attempt([&] {
      session.emplace(
          workload_, *server_, database_, number,
          typename Session<P>::Client{
              [&] { client.connection.RoundTrip(settings_); },
              [this](nanoseconds time) { return SleepInScript(time); }});
      return absl::OkStatus();
    });
    const auto in_session = [&](auto step) {
      if (session) failure_.Attempt(step, [&] { session->Close(); });
    };
    Schedule schedule(workload_, number);
    MeetAtGate();
    in_session([&] { return WarmUp(*session, schedule); });
    StartMeasuring();
    in_session([&] {
      if (settings_.aged_transactions > 0) {
        TableOf(server_->stats).Clear(client.thread);
        TableOf(server_->spinlock_stats).Clear(client.thread);
        session->activity() = {};
        session->failures().clear();
      }
      const absl::Status status = RunTransactions(number, *session, schedule);
      session->Close();
      client.ledger = session->ledger();
      client.activity = session->activity();
      client.failures = session->failures();
      return status;
    });
    client.connection.Close();
    if (unfinished_.fetch_sub(1) == 1) EndMeasuring();
  }

  void EndMeasuring() {
    end_ = P::Now();
    // The background processes may take long to finish what they are doing.
    if constexpr (requires { P::EndUsage(); }) P::EndUsage();
    server_->wal_writer_latch.Stop();
    for (Latch<P>& latch : latches_) latch.Stop();
  }

  bool IsStopping() const { return interrupted_ || failure_.has_happened(); }

  absl::Status WarmUp(Session<P>& session, Schedule& schedule) {
    while (!IsStopping() && warm_up_left_.fetch_sub(1) > 0) {
      const absl::Status status =
          session.RunScript(workload_.program->scripts[schedule.NextScript()])
              .status();
      if (status.ok()) continue;
      session.Close();
      return status;
    }
    return absl::OkStatus();
  }

  absl::Status RunTransactions(int number, Session<P>& session,
                               Schedule& schedule) {
    Counter& done = clients_[static_cast<size_t>(number)].transactions;
    nanoseconds due = start_;
    for (uint64_t begun = 0; begun != workload_.transactions_per_client;
         ++begun) {
      due = workload_.rate ? due + schedule.NextGap(*workload_.rate) : P::Now();
      if (!WaitUntil(due)) break;
      const nanoseconds began = workload_.rate ? P::Now() : due;
      const size_t script = schedule.NextScript();
      LWSIM_ASSIGN_OR_RETURN(
          const bool has_succeeded,
          session.RunScript(workload_.program->scripts[script]));
      if (!has_succeeded) {
        scripts_.AddFailure(number, script);
        continue;
      }
      const nanoseconds now = P::Now();
      const CompletedTransaction completed = {
          number,       done.Get(), static_cast<int>(script),
          now - start_, now - due,  began - due};
      timeline_.Add(completed);
      scripts_.Add(number, script, completed.latency);
      if (hooks_.on_transaction) hooks_.on_transaction(completed);
      done.Add(1);
    }
    return absl::OkStatus();
  }

  // Returns false if the run ends first.
  bool WaitUntil(nanoseconds due) const {
    for (;;) {
      const nanoseconds now = P::Now();
      const nanoseconds left =
          workload_.duration ? start_ + *workload_.duration - now : kTick;
      if (IsStopping() || left <= nanoseconds::zero()) return false;
      if (now >= due) return true;
      P::Sleep(std::min({due - now, left, kTick}));
    }
  }

  void RunHelper(int helper) {
    P::Context().MarkAsBackground();
    constexpr const char* kNames[] = {
        "WAL writer", "checkpointer",     "background writer", "kernel flusher",
        "",           "autovacuum worker"};
    if (hooks_.trace && helper != kMonitor)
      hooks_.trace->AttachBackground(
          P::Context(), kNames[std::min<int>(helper, kFirstAutovacuumWorker)]);
    Latch<P>& latch = latches_[static_cast<size_t>(helper)];
    if (helper == kWalWriter) {
      RunWalWriter(*server_);
    } else if (helper == kCheckpointer) {
      checkpoints_ = Checkpointer<P>(*server_, workload_, latch).Run();
    } else if (helper == kBackgroundWriter) {
      BackgroundWriter<P>(*server_, settings_).Run(latch, background_writes_);
    } else if (helper == kKernelFlusher) {
      RunKernelFlusher(*server_, latch);
    } else if (helper >= kFirstAutovacuumWorker) {
      autovacuum_.RunWorker(workload_.clients +
                                static_cast<int>(beside_.size()) + helper -
                                kFirstAutovacuumWorker,
                            latch);
    } else {
      // It wakes even with no hook, so that watching cannot change a result.
      while (latch.Rest(kTick) && ReportProgress()) {
      }
    }
  }

  // Counting and tracing go on under locks, so they cannot fail on the spot.
  void ThrowIfRecordsAreLost() const {
    if (TableOf(server_->stats).IsOutOfMemory() ||
        (hooks_.trace != nullptr && hooks_.trace->is_out_of_memory())) {
      throw std::bad_alloc();
    }
  }

  bool ReportProgress() {
    ThrowIfRecordsAreLost();
    if (hooks_.on_progress && !interrupted_ &&
        !hooks_.on_progress({started_ ? P::Now() - start_ : nanoseconds::zero(),
                             Transactions()})) {
      interrupted_ = true;
    }
    return !interrupted_;
  }

  uint64_t Transactions() const {
    uint64_t sum = 0;
    for (const Client& client : clients_) sum += client.transactions.Get();
    return sum;
  }

  absl::StatusOr<Result> Collect() {
    Result result;
    std::vector<int> threads;
    const CounterTable& counters = TableOf(server_->stats);
    for (Session<P>& session : beside_) {
      session.Close();
      ledger_ += session.ledger();
    }
    for (const Client& client : clients_) {
      ledger_ += client.ledger;
      for (const auto& [kind, count] : client.failures)
        result.activity[kind] += count;
      client.activity.AddTo(result.activity);
      result.lines_by_client.push_back(counters.Lines(
          {&client.thread, 1},
          settings_.shared_buffers / static_cast<int64_t>(kPageSize),
          static_cast<int>(threads.size())));
      threads.push_back(client.thread);
    }
    result.locks = counters.Totals(threads);
    result.spinlocks = TableOf(server_->spinlock_stats).Totals(threads);
    std::erase_if(result.spinlocks,
                  [](const auto& one) { return one.exacq == 0; });
    for (LockCounts& one : result.spinlocks)
      one.label = FindSpinlockKind(one.lock)->label;
    result.interrupted = interrupted_;
    const double seconds = std::chrono::duration<double>(end_ - start_).count();
    result.seconds = seconds;
    result.transactions = Transactions();
    result.tps =
        seconds > 0 ? static_cast<double>(Transactions()) / seconds : 0;
    result.scripts = scripts_.Finish(seconds);
    if (const std::optional<TableId> id = database_.branches()) {
      const Table<P>* const table = database_.table(*id);
      result.activity["branches_pages"] =
          table != nullptr ? table->heap->blocks().get() : 0;
    }
    result.activity["vacuums"] = autovacuum_.vacuums();
    result.timeline = timeline_.Finish(end_ - start_);
    result.timeline->checkpoints =
        CheckpointsBetween(checkpoints_, start_, end_);
    result.activity["checkpoints"] = result.timeline->checkpoints.size();
    result.activity["background_writes"] =
        background_writes_.Get() - background_writes_at_start_;
    result.activity["wal_bytes"] =
        server_->wal->Positions().inserted - wal_at_start_;

    LWSIM_ASSIGN_OR_RETURN(auto checks,
                           CheckFinalState(*server_, database_, ledger_));
    result.checks = std::move(checks);
    return result;
  }

  static constexpr nanoseconds kTick = std::chrono::milliseconds(100);

  static constexpr int64_t kWarmUp = 10'000;  // Transactions.

  const Workload& workload_;
  const Settings& settings_;
  const RunHooks& hooks_;
  void (*const on_start_)();
  const std::unique_ptr<Server<P>> server_;
  Database<P> database_;
  Autovacuum<P> autovacuum_;
  const int helpers_;
  std::deque<Session<P>> beside_;
  std::vector<Client> clients_;
  const int threads_;

  std::atomic<int> unfinished_;
  std::atomic<int64_t> warm_up_left_{0};
  std::atomic<bool> started_{false};  // Publishes start_ to the monitor.
  std::atomic<bool> interrupted_{false};
  FirstFailure<P> failure_;
  Gate<P> gate_;
  Gate<P> start_gate_;                      // Publishes start_ to the clients.
  const ObjectArray<P, Latch<P>> latches_;  // The WAL writer's is the server's.
  TimelineRecorder timeline_;
  ScriptTally scripts_;
  nanoseconds start_{};
  nanoseconds end_{};
  Lsn wal_at_start_ = 0;
  std::vector<CheckpointLog> checkpoints_;
  Counter background_writes_;
  uint64_t background_writes_at_start_ = 0;
  Ledger ledger_;
};

}  // namespace

template <Platform P>
absl::StatusOr<Result> RunWorkload(const Workload& workload,
                                   const RunHooks& hooks, void (*on_start)()) {
  // Or the clock hand would go round for ever.
  const size_t pins = MostPinsPerBackend(*workload.program) *
                          static_cast<size_t>(workload.clients) +
                      kMaxPinsPerBackend;
  if (static_cast<size_t>(workload.settings.shared_buffers) <
      pins * kPageSize) {
    return absl::InvalidArgumentError(absl::StrCat(
        "shared_buffers must be at least ", pins * kPageSize / 1024,
        "kB for these joins, or the clients could pin them all"));
  }
  try {
    return Driver<P>(workload, hooks, on_start).Run();
  } catch (...) {
    return StatusOfException(std::current_exception());
  }
}

template absl::StatusOr<Result> RunWorkload<ThisPlatform>(const Workload&,
                                                          const RunHooks&,
                                                          void (*)());

}  // namespace lwsim::internal
