#include "workload/client.h"

#include <algorithm>
#include <ctime>
#include <type_traits>

#include "base/status_macros.h"
#include "platform/instantiate.h"
#include "sim/instruments.h"
#include "stats/run_trace.h"

namespace lwsim::internal {
namespace {

// A sleeper looks so often whether the run has ended.
constexpr Duration kLongestNap = std::chrono::milliseconds(100);

template <Platform P>
ThreadTimes TimesOfThread() {
  return std::is_same_v<P, Sim> ? SimThreadTimes() : ThreadTimes{P::Now()};
}

Duration CpuTimeOfThread() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
}

}  // namespace

template <Platform P>
void Client<P>::Connect() {
  thread_ = P::ThreadIndex();
  ThreadContext& context = P::Context();
  context.is_backend = true;
  context.clock = &clock_.emplace(bench_.measured, TimesOfThread<P>);
  lock_counts_.emplace(TableOf(bench_.server.stats), thread_);
  spinlock_counts_.emplace(TableOf(bench_.server.spinlock_stats), thread_);
  if (bench_.hooks.trace) bench_.hooks.trace->AttachBackend(context, number_);
  bench_.failure.Attempt([&] {
    session_.emplace(
        bench_.workload, bench_.server, bench_.database, number_,
        typename Session<P>::Client{
            [this] { connection_.RoundTrip(bench_.workload.settings); },
            [this](Duration time) { return SleepInScript(time); }});
    return absl::OkStatus();
  });
}

template <Platform P>
void Client<P>::WarmUp() {
  InSession([&] {
    absl::Status status;
    while (status.ok() && !bench_.IsStopping() && bench_.warm_up_left-- > 0)
      status = RunOne(P::Now());
    if (!status.ok()) session_->Close();
    return status;
  });
}

template <Platform P>
void Client<P>::Run() {
  InSession([&] {
    absl::Status status = RunTransactions();
    session_->Close();
    return status;
  });
  Enter(Phase::kStop);
  P::Context().clock->Switch(WaitEvent::kFinished);
}

template <Platform P>
void Client<P>::Disconnect() {
  P::Context().clock = nullptr;
  InSession([&] {
    ledger_ = session_->ledger();
    return absl::OkStatus();
  });
  connection_.Close();
  session_.reset();
  lock_counts_.reset();
  spinlock_counts_.reset();
  if (clock_ && !std::is_same_v<P, Sim>) clock_->LimitCpuTo(cpu_time_);
}

template <Platform P>
void Client<P>::ToggleCounting() {
  for (auto* counts : {&lock_counts_, &spinlock_counts_}) {
    if (*counts) (*counts)->Toggle();
  }
  cpu_time_ = CpuTimeOfThread() - cpu_time_;
  std::swap(activity_, session_->activity());
  failures_.swap(session_->failures());
  row_wait_ns_.swap(session_->row_wait_ns());
}

template <Platform P>
void Client<P>::Enter(Phase phase) {
  const Phase left = std::exchange(phase_, phase);
  if (left == phase || !session_) return;
  if (left == Phase::kMeasure || phase == Phase::kMeasure) ToggleCounting();
  if (left == Phase::kFastForward || phase == Phase::kFastForward) {
    session_->SetFastForward(phase == Phase::kFastForward);
    if (std::is_same_v<P, Sim>) SetSimFastForward(phase == Phase::kFastForward);
  }
}

template <Platform P>
absl::Status Client<P>::RunTransactions() {
  const Workload& workload = bench_.workload;
  Duration due = P::Now();
  for (uint64_t begun = 0; begun != workload.transactions_per_client; ++begun) {
    if (phase_ == Phase::kFastForward) {
      // One that has had to wait catches up, but by no more than a transaction.
      const Duration pace(bench_.pace_ns);
      due = std::max(due + pace, P::Now() - pace);
    } else {
      due = workload.rate ? due + schedule_.NextGap(*workload.rate) : P::Now();
    }
    if (!WaitUntil(due)) break;
    Enter(bench_.phase);
    LWSIM_RETURN_IF_ERROR(RunOne(workload.rate ? due : P::Now()));
  }
  return absl::OkStatus();
}

template <Platform P>
absl::Status Client<P>::RunOne(Duration due) {
  const Duration began = bench_.workload.rate ? P::Now() : due;
  const size_t script = schedule_.NextScript();
  const uint64_t steps = session_->activity().Steps();
  begun_.Add(1);
  LWSIM_ASSIGN_OR_RETURN(
      const bool has_succeeded,
      session_->RunScript(bench_.workload.program->scripts[script]));
  steps_.Add(1 + session_->activity().Steps() - steps);
  xids_.Set(session_->xids());
  if (phase_ != Phase::kMeasure) return absl::OkStatus();
  if (!has_succeeded) {
    bench_.scripts.AddFailure(number_, script);
    return absl::OkStatus();
  }
  const Duration now = P::Now();
  const CompletedTransaction completed = {
      number_,
      transactions_.Get(),
      static_cast<int>(script),
      std::max(bench_.measured.At(now), course_.last()),
      now - due,
      began - due};
  bench_.timeline.Add(completed);
  bench_.scripts.Add(number_, script, completed.latency);
  course_.Add(completed.finished);
  if (bench_.hooks.on_transaction) bench_.hooks.on_transaction(completed);
  transactions_.Add(1);
  return absl::OkStatus();
}

// Returns false if the run ends first.
template <Platform P>
bool Client<P>::WaitUntil(Duration due) const {
  const std::optional<Duration>& length = bench_.workload.duration;
  for (;;) {
    const Duration now = P::Now();
    const Duration left =
        length ? *length - bench_.measured.At(now) : kLongestNap;
    if (bench_.IsStopping() || bench_.phase == Phase::kStop ||
        left <= Duration())
      return false;
    if (now >= due) return true;
    const WaitEventScope<P> idle(WaitEvent::kClientRead);
    P::Sleep(std::min({due - now, left, kLongestNap}));
  }
}

// As long as the run goes on.
template <Platform P>
absl::Status Client<P>::SleepInScript(Duration time) const {
  for (const Duration end = P::Now() + time;
       !bench_.IsStopping() && time > Duration(); time = end - P::Now()) {
    P::Sleep(std::min(time, kLongestNap));
    if (time <= kLongestNap) break;
  }
  return absl::OkStatus();
}

template <Platform P>
void Client<P>::AddTo(Duration length, Result& result) const {
  for (const auto& [kind, count] : failures_) result.activity[kind] += count;
  activity_.AddTo(result.activity);
  for (const auto& [table, ns] : row_wait_ns_)
    result.row_wait_time[bench_.database.catalog().tables[table].name] += ns;
  if (clock_) clock_->AddTo(length, result.client_time);
}

template class Client<ThisPlatform>;

}  // namespace lwsim::internal
