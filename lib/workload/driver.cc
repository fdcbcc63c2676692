#include "workload/driver.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <memory>
#include <vector>

#include "platform/instantiate.h"
#include "platform/status_macros.h"
#include "stats/counter_table.h"
#include "workload/background.h"
#include "workload/self_check.h"
#include "workload/session.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

// Plays pgbench. Its own bookkeeping is in std::atomic, so that no platform
// takes it for part of the server.
template <Platform P>
class Driver {
 public:
  Driver(const Workload& workload, const RunHooks& hooks)
      : workload_(workload),
        hooks_(hooks),
        schema_(workload.scale, workload.logged),
        server_(std::make_unique<Server<P>>(workload.settings, workload.clients,
                                            schema_.Pages())),
        tables_(std::make_unique<Tables<P>>(schema_)),
        clients_(static_cast<size_t>(workload.clients)),
        unready_(workload.clients + kHelpers),
        unfinished_(workload.clients) {}

  absl::StatusOr<Result> Run() {
    LWSIM_RETURN_IF_ERROR(
        P::RunThreads(workload_.clients + kHelpers, [this](int number) {
          if (number < workload_.clients) {
            RunClient(number);
          } else {
            RunHelper(static_cast<Helper>(number - workload_.clients));
          }
        }));
    return Collect();
  }

 private:
  enum Helper { kWalWriter, kCheckpointer, kMonitor, kHelpers };

  struct alignas(128) Client {
    Counter transactions;
    int thread = 0;
    absl::Status status;
    Ledger ledger;
    Activity activity;
  };

  void StartTogether() {
    // Each takes its index first, so that none inherits the counters of a
    // client that has already finished.
    P::ThreadIndex();
    if (unready_.fetch_sub(1) == 1) {
      start_ = P::Now();
      for (int i = 0; i < workload_.clients + kHelpers; ++i) gate_.Post();
    }
    gate_.Wait();
  }

  void RunClient(int number) {
    Client& client = clients_[static_cast<size_t>(number)];
    client.thread = P::ThreadIndex();
    Session<P> session(workload_, *server_, *tables_, number,
                       [this] { RoundTrip(); });
    StartTogether();

    client.status = RunTransactions(number, session, client.transactions);
    if (!client.status.ok()) stopping_ = true;
    client.ledger = session.ledger();
    client.activity = session.activity();
    if (unfinished_.fetch_sub(1) == 1) {
      end_ = P::Now();
      for (typename P::Semaphore& stop : stop_helper_) stop.Post();
    }
  }

  absl::Status RunTransactions(int number, Session<P>& session, Counter& done) {
    Random random(~workload_.seed, static_cast<uint64_t>(number));
    nanoseconds due = start_;
    while (done.Get() != workload_.transactions_per_client) {
      due = workload_.rate ? due + PoissonGap(random) : P::Now();
      if (!WaitUntil(due)) break;
      const nanoseconds began = workload_.rate ? P::Now() : due;
      const size_t script = ChooseScript(random);
      LWSIM_RETURN_IF_ERROR(
          session.RunTransaction(workload_.scripts[script].script));
      if (hooks_.on_transaction) {
        const nanoseconds now = P::Now();
        hooks_.on_transaction({number, done.Get(), static_cast<int>(script),
                               now - start_, now - due, began - due});
      }
      done.Add(1);
    }
    return absl::OkStatus();
  }

  nanoseconds PoissonGap(Random& random) const {
    const double mean = 1e9 * workload_.clients / workload_.rate.value_or(1);
    return nanoseconds(std::llround(-std::log(random.Fraction()) * mean));
  }

  // Returns false if the run ends first.
  bool WaitUntil(nanoseconds due) const {
    for (;;) {
      const nanoseconds now = P::Now();
      const nanoseconds left =
          workload_.duration ? start_ + *workload_.duration - now : kTick;
      if (stopping_ || left <= nanoseconds::zero()) return false;
      if (now >= due) return true;
      P::Sleep(std::min({due - now, left, kTick}));
    }
  }

  size_t ChooseScript(Random& random) const {
    uint32_t total = 0;
    for (const WeightedScript& one : workload_.scripts) total += one.weight;
    size_t index = 0;
    for (uint32_t pick = random.Below(total);
         pick >= workload_.scripts[index].weight; ++index) {
      pick -= workload_.scripts[index].weight;
    }
    return index;
  }

  void RoundTrip() const {
    if (workload_.settings.round_trip > nanoseconds::zero()) {
      P::Sleep(workload_.settings.round_trip);
    } else {
      P::Yield();
    }
  }

  void RunHelper(Helper helper) {
    StartTogether();
    typename P::Semaphore& stop = stop_helper_[helper];
    if (helper == kWalWriter) {
      RunWalWriter(*server_, workload_.settings, stop);
    } else if (helper == kCheckpointer) {
      checkpoints_ = RunCheckpointer(*server_, workload_.settings, stop);
    } else if (hooks_.on_progress) {
      while (!interrupted_ && !stop.WaitFor(kTick)) {
        interrupted_ = !hooks_.on_progress({P::Now() - start_, Transactions()});
      }
      stopping_ = true;
    }
  }

  uint64_t Transactions() const {
    uint64_t sum = 0;
    for (const Client& client : clients_) sum += client.transactions.Get();
    return sum;
  }

  absl::StatusOr<Result> Collect() {
    Result result;
    Ledger ledger;
    std::vector<int> threads;
    const CounterTable& counters = TableOf(server_->stats);
    for (const Client& client : clients_) {
      LWSIM_RETURN_IF_ERROR(client.status);
      ledger += client.ledger;
      client.activity.AddTo(result.activity);
      result.lines_by_client.push_back(counters.Lines(
          {&client.thread, 1},
          workload_.settings.shared_buffers / static_cast<int64_t>(kPageSize),
          static_cast<int>(threads.size())));
      threads.push_back(client.thread);
    }
    result.locks = counters.Totals(threads);
    result.interrupted = interrupted_;
    const double seconds = std::chrono::duration<double>(end_ - start_).count();
    result.seconds = seconds;
    result.transactions = Transactions();
    result.tps = seconds > 0 ? static_cast<double>(Transactions()) / seconds : 0;
    result.activity["branches_pages"] =
        tables_->branches.heap().relation().blocks();
    result.activity["checkpoints"] = checkpoints_;
    result.activity["wal_bytes"] = server_->wal->Positions().inserted - kWalStart;

    auto checks = CheckFinalState(*server_, *tables_, ledger);
    if (!checks.ok()) return checks.status();
    result.checks = *std::move(checks);
    return result;
  }

  static constexpr nanoseconds kTick = std::chrono::milliseconds(100);

  const Workload& workload_;
  const RunHooks& hooks_;
  const Schema schema_;
  const std::unique_ptr<Server<P>> server_;
  const std::unique_ptr<Tables<P>> tables_;
  std::vector<Client> clients_;

  std::atomic<int> unready_;
  std::atomic<int> unfinished_;
  std::atomic<bool> stopping_{false};
  typename P::Semaphore gate_;
  std::array<typename P::Semaphore, kHelpers> stop_helper_;
  nanoseconds start_{};  // Published by gate_.
  nanoseconds end_{};
  uint64_t checkpoints_ = 0;
  bool interrupted_ = false;
};

}  // namespace

template <Platform P>
absl::StatusOr<Result> RunWorkload(const Workload& workload,
                                   const RunHooks& hooks) {
  return Driver<P>(workload, hooks).Run();
}

template absl::StatusOr<Result> RunWorkload<ThisPlatform>(const Workload&,
                                                          const RunHooks&);

}  // namespace lwsim::internal
