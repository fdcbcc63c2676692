#include "workload/driver.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "lwsim/internal/gate.h"
#include "platform/instantiate.h"
#include "platform/untimed.h"
#include "sim/instruments.h"
#include "stats/counter_table.h"
#include "stats/run_trace.h"
#include "stats/totals.h"
#include "workload/aging.h"
#include "workload/autovacuum.h"
#include "workload/background.h"
#include "workload/checkpointer.h"
#include "workload/client.h"
#include "workload/self_check.h"
#include "workload/server_shape.h"
#include "workload/windows.h"

namespace lwsim::internal {
namespace {

int PgbenchThreads(const Workload& workload) {
  const Settings& settings = workload.settings;
  if (!settings.client_threads) return 0;
  const auto jobs = static_cast<int>(settings.client_jobs);
  return jobs > 0 ? std::min(jobs, workload.clients) : workload.clients;
}

template <Platform P>
bool HasPresumedPast(const Workload& workload, const Database<P>& database) {
  // Settling has time to change most of so many pages.
  constexpr uint64_t kMostPagesToAge = 250'000;
  const PastChoice choice = workload.settings.presumed_past;
  return workload.is_steady() && choice != PastChoice::kOff &&
         (choice == PastChoice::kOn ||
          database.PagesOfUpdatedTables() > kMostPagesToAge);
}

// Plays pgbench and the postmaster: starts every thread, and says when the
// clients are measured.
template <Platform P>
class Driver final : private SteeredRun {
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
        bench_{workload, hooks, *server_, database_, windows_.time()},
        pgbench_(static_cast<size_t>(PgbenchThreads(workload))),
        threads_(workload.clients + PgbenchThreads(workload) + helpers_),
        unfinished_(workload.clients),
        gate_(threads_),
        start_gate_(workload.clients),
        latches_(static_cast<size_t>(helpers_), "latches") {
    for (int number = 0; number < workload.clients; ++number) {
      clients_.emplace_back(
          bench_, number,
          pgbench_.empty()
              ? nullptr
              : &pgbench_[static_cast<size_t>(number) % pgbench_.size()]);
    }
    if (HasPresumedPast(workload, database_))
      database_.Presume(past_.emplace(settings_));
    database_.Preload(server_->kernel);
    if (workload.is_steady()) database_.Prewarm(server_->buffers);
  }

  absl::StatusOr<Result> Run() {
    LWSIM_RETURN_IF_ERROR(StartBeside());
    LWSIM_RETURN_IF_ERROR(AgeTables());
    LWSIM_RETURN_IF_ERROR(P::RunThreads(threads_, [this](int number) {
      const int helper = number - workload_.clients;
      if (helper < 0) return RunClient(clients_[static_cast<size_t>(number)]);
      MeetAtGate();
      if (helper >= helpers_)
        return pgbench_[static_cast<size_t>(helper - helpers_)].Serve(
            settings_);
      bench_.failure.Attempt([&] {
        RunHelper(helper);
        return absl::OkStatus();
      });
    }));
    // Any other failure is likely to follow from this one.
    if (server_->exclusion->has_failed())
      return absl::InternalError(server_->exclusion->failure());
    LWSIM_RETURN_IF_ERROR(bench_.failure.status());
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

  // Leaves the last of the aged transactions for the clients to run in full.
  absl::Status AgeTables() {
    constexpr int64_t kInFull = 10'000;
    const int64_t in_full = std::min(settings_.aged_transactions, kInFull);
    bench_.warm_up_left = in_full;
    if (settings_.aged_transactions == in_full) return absl::OkStatus();
    LWSIM_ASSIGN_OR_RETURN(
        ledger_,
        Age(*server_, database_, workload_,
            static_cast<uint64_t>(settings_.aged_transactions - in_full),
            [this] { return ReportProgress(); }));
    return absl::OkStatus();
  }

  // Each runs to its end, or to a long sleep, and stays there.
  absl::Status StartBeside() {
    const auto sleep = [](Duration time) {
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

  void MeetAtGate() {
    // Each takes its index first, so that none inherits the counters of a
    // client that has already finished.
    P::ThreadIndex();
    gate_.Pass([] {});
  }

  void RunClient(Client<P>& client) {
    client.Connect();
    MeetAtGate();
    client.WarmUp();
    InState<P>(WaitEvent::kRunQueue, [&] {
      start_gate_.Pass([&] { Guarded([&] { StartClients(); }); });
    });
    client.Run();
    if (--unfinished_ == 0) {
      if (!workload_.is_steady()) {
        Guarded([&] {
          at_end_ = Read();
          Enter(Phase::kStop, 0);
        });
      }
      server_->wal_writer_latch.Stop();
      for (Latch<P>& latch : latches_) latch.Stop();
    }
    client.Disconnect();
  }

  template <class Step>
  void Guarded(Step step) {
    bench_.failure.Attempt([&] {
      step();
      return absl::OkStatus();
    });
  }

  void StartClients() {
    if (workload_.is_steady()) return;
    at_start_ = Read();
    Enter(Phase::kMeasure, 0);
    if (hooks_.trace) hooks_.trace->Start(P::Now());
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
    } else if (workload_.is_steady()) {
      settling_ =
          SteerToSteadyState(*this,
                             {workload_.clients, std::is_same_v<P, Sim>,
                              !beside_.empty(), settings_.brief_settling},
                             notes_);
      Enter(Phase::kStop, 0);
    } else {
      Rest(Duration::max() / 2);
    }
  }

  // It wakes even with no hook, so that watching cannot change a result.
  bool Rest(Duration time) override {
    constexpr Duration kTick = std::chrono::milliseconds(100);
    for (const Duration end = P::Now() + time; time > Duration();
         time = end - P::Now()) {
      if (!latches_[kMonitor].Rest(std::min(time, kTick)) || !ReportProgress())
        return false;
    }
    return true;
  }

  void Enter(Phase phase, double pace) override {
    const bool is_measured = phase == Phase::kMeasure;
    if (is_measured && !windows_.time().is_open()) {
      if (on_start_ != nullptr) on_start_();
      windows_.Open(ServerTotals());
    } else if (!is_measured && windows_.time().is_open()) {
      windows_.Close(ServerTotals());
      if constexpr (requires { P::EndUsage(); }) P::EndUsage();
    }
    if (past_ && pace > 0) {
      const RunReading totals = TotalsOfClients();
      past_->Revise({totals.transactions, totals.xids,
                     server_->wal->Positions().inserted, pace});
    }
    if (std::is_same_v<P, Sim> && pace > 0)
      bench_.pace_ns =
          std::llround(std::min(1e9 * workload_.clients / pace, 1e13));
    bench_.phase = phase;
  }

  typename Windows<P>::Totals ServerTotals() {
    const auto busy = [](const Device<P>& device) {
      return static_cast<uint64_t>(
          std::max(device.BusyTime(), Duration()).count());
    };
    return {{{"background_writes", background_writes_.Get()},
             {"vacuums", autovacuum_.vacuums()},
             {"wal_bytes", server_->wal->Positions().inserted}},
            {{"wal_device", busy(*server_->wal_device)},
             {"data_device", busy(*server_->data_device)}}};
  }

  RunReading TotalsOfClients() const {
    RunReading reading = {.now = P::Now()};
    for (const Client<P>& client : clients_) client.AddTo(reading);
    return reading;
  }

  RunReading Read() override {
    RunReading reading = TotalsOfClients();
    Untimed<P>([&] {
      reading.first_touches =
          database_.ChangedPages() + server_->buffers.sweep().BuffersUsed();
    });
    if (reading.xids > 0 && has_logged_tables_)
      reading.checkpoints = server_->checkpoints;
    const WalPositions wal = server_->wal->Positions();
    if (std::is_same_v<P, Sim>) reading.turns = SimTurnsTaken();
    reading.wal_position = wal.inserted;
    reading.wal_since_checkpoint =
        wal.inserted - std::min(wal.inserted, wal.redo);
    return reading;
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
    if (hooks_.on_progress && !bench_.interrupted) {
      const uint64_t measured = Transactions();
      const uint64_t all =
          workload_.is_steady() ? TotalsOfClients().transactions : measured;
      if (!hooks_.on_progress(
              {windows_.length(), measured, all - std::min(all, measured)})) {
        bench_.interrupted = true;
      }
    }
    return !bench_.interrupted;
  }

  uint64_t Transactions() const {
    uint64_t sum = 0;
    for (const Client<P>& client : clients_) sum += client.transactions();
    return sum;
  }

  void CollectLocks(Result& result) const {
    std::vector<int> threads;
    const CounterTable& counters = TableOf(server_->stats);
    for (const Client<P>& client : clients_) {
      const int thread = client.thread();
      result.lines_by_client.push_back(counters.Lines(
          {&thread, 1},
          settings_.shared_buffers / static_cast<int64_t>(kPageSize),
          static_cast<int>(threads.size())));
      threads.push_back(thread);
    }
    result.locks = counters.Totals(threads);
    result.spinlocks = TableOf(server_->spinlock_stats).Totals(threads);
    std::erase_if(result.spinlocks,
                  [](const auto& one) { return one.exacq == 0; });
    for (LockCounts& one : result.spinlocks)
      one.label = FindSpinlockKind(one.lock)->label;
  }

  void CollectSettling(Result& result) {
    result.notes = notes_;
    if (past_ && past_->FirstChanges() > 0) {
      result.notes.push_back(absl::StrFormat(
          "Pages that the run had not reached are presumed to have been long "
          "in use, and %.0f%% of them to need an image. presumed_past=off "
          "takes them as loaded.",
          100 * past_->ShareWithImages()));
    }
    const uint64_t all = TotalsOfClients().transactions;
    if (workload_.is_steady()) {
      settling_.unmeasured_transactions = all - Transactions();
      if (!settling_.is_settled && !result.interrupted) {
        result.notes.push_back(absl::StrCat(
            "This workload does not settle: its rate ",
            DescribeTrend(settling_.trend), " in the last stretch of ",
            WithCommas(all),
            " transactions. These figures are of that moment only."));
      }
    } else {
      std::vector<const Course*> courses;
      for (const Client<P>& client : clients_)
        courses.push_back(&client.course());
      std::string why;
      settling_ = JudgeColdRun(courses, at_start_, at_end_,
                               workload_.duration.has_value(), why);
      if (!settling_.is_settled) {
        result.notes.push_back(
            absl::StrCat("This run had not settled: ", why,
                         ". --steady measures a settled server."));
      }
    }
    result.settling = settling_;
  }

  absl::StatusOr<Result> Collect() {
    Result result;
    const Duration length = windows_.length();
    for (Session<P>& session : beside_) {
      session.Close();
      ledger_ += session.ledger();
    }
    for (const Client<P>& client : clients_) {
      ledger_ += client.ledger();
      client.AddTo(length, result);
    }
    CollectLocks(result);
    result.interrupted = bench_.interrupted;
    const double seconds = std::chrono::duration<double>(length).count();
    result.seconds = seconds;
    result.transactions = Transactions();
    result.tps =
        seconds > 0 ? static_cast<double>(Transactions()) / seconds : 0;
    result.scripts = bench_.scripts.Finish(seconds);
    if (const std::optional<TableId> id = database_.branches()) {
      const Table<P>* const table = database_.table(*id);
      result.activity["branches_pages"] =
          table != nullptr ? table->heap->blocks().get() : 0;
    }
    result.timeline = bench_.timeline.Finish(length);
    windows_.Report(checkpoints_, result);
    CollectSettling(result);

    LWSIM_ASSIGN_OR_RETURN(result.checks,
                           CheckFinalState(*server_, database_, ledger_));
    LWSIM_RETURN_IF_ERROR(
        CheckClientTime(result.client_time, workload_.clients, length));
    result.checks["client_time"] = clients_.size();
    const LockCounts all = SumOf(result.locks);
    result.checks["holds"] = TrueShacq(all) + all.exacq + all.uncounted_exacq;
    return result;
  }

  const Workload& workload_;
  const Settings& settings_;
  const RunHooks& hooks_;
  void (*const on_start_)();
  const bool has_logged_tables_ = HasLoggedTables(workload_.program->catalog);
  const std::unique_ptr<Server<P>> server_;
  std::optional<PresumedPast> past_;
  Database<P> database_;
  Autovacuum<P> autovacuum_;
  const int helpers_;
  std::deque<Session<P>> beside_;
  Windows<P> windows_;
  Bench<P> bench_;
  std::deque<PgbenchThread<P>> pgbench_;
  std::deque<Client<P>> clients_;
  const int threads_;

  std::atomic<int> unfinished_;
  Gate<P> gate_;
  Gate<P> start_gate_;
  const ObjectArray<P, Latch<P>> latches_;  // The WAL writer's is the server's.
  RunReading at_start_;
  RunReading at_end_;
  Settling settling_;
  std::vector<std::string> notes_;
  std::vector<CheckpointLog> checkpoints_;
  Counter background_writes_;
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
