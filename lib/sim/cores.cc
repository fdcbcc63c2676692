#include "sim/cores.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "lwsim/internal/random.h"

namespace lwsim::internal::sim {

Cores::Cores(const Machine& machine, EventQueue& events, bool slow_paths)
    : events_(events),
      count_(machine.Cpus()),
      per_core_(static_cast<int>(machine.threads_per_core)),
      per_die_(per_core_ * static_cast<int>(machine.cores_per_die)),
      per_socket_(per_die_ * static_cast<int>(machine.dies_per_socket)),
      wake_(ToTicks(machine.wake_ns)),
      deep_wake_(std::max(wake_, ToTicks(machine.deep_wake_ns))),
      deep_idle_(ToTicks(machine.deep_idle_ns)),
      switch_(ToTicks(machine.switch_ns)),
      balance_(ToTicks(machine.balance_ns)),
      time_slice_(ToTicks(machine.time_slice_ns)),
      min_run_(ToTicks(machine.min_run_ns)),
      preempt_lag_(machine.preempt_lag),
      spreads_hand_offs_(machine.spread_hand_offs != 0),
      wake_seeks_idle_(machine.wake_seeks_idle != 0),
      slow_paths_(slow_paths),
      pace_(machine),
      refill_(machine),
      cpus_(static_cast<size_t>(count_)),
      busy_in_core_(static_cast<size_t>(machine.Cores())),
      idle_in_die_(busy_in_core_.size()) {
  with_queues_.reserve(cpus_.size());
  for (int cpu = 0; cpu < count_; ++cpu) {
    At(cpu).core = static_cast<int16_t>(cpu / per_core_);
    At(cpu).die = static_cast<int16_t>(cpu / per_die_);
    ++idle_in_die_[static_cast<size_t>(At(cpu).die)];
    start_order_.push_back(static_cast<int16_t>(cpu));
  }
  const auto rank = [&](int cpu) {
    return std::tuple(cpu % per_core_, cpu % per_die_, cpu % per_socket_);
  };
  std::stable_sort(start_order_.begin(), start_order_.end(),
                   [&](int a, int b) { return rank(a) < rank(b); });
}

void Cores::ExpectStarts(int count) {
  if (per_core_ == 1 || started_ > 0 || count <= count_ / per_core_) return;
  Random random(1, 0);
  for (auto left = static_cast<uint32_t>(std::min(count, count_)); left > 1;
       --left) {
    std::swap(start_order_[left - 1], start_order_[random.Below(left)]);
  }
}

void Cores::Start(Thread& thread, Ticks now) {
  const int turn = start_order_[started_++ % start_order_.size()];
  const int idle = IsIdle(turn) ? turn : FindIdle(0, count_, turn);
  thread.cpu = static_cast<int16_t>(idle >= 0 ? idle : turn);
  thread.core = At(thread.cpu).core;
  thread.cpu_time = 0;
  if (idle >= 0) {
    At(idle).busy_since = std::max(now, At(idle).busy_since);
    SetBusy(idle, 1);
    Run(thread, idle, At(idle).busy_since);
  } else {
    Enqueue(thread, turn, now, /*was_woken=*/false);
    PreemptBy(turn, now + time_slice_);
  }
}

void Cores::Wake(Thread& thread, Ticks now) {
  const int idle = wake_seeks_idle_ || IsIdle(thread.cpu)
                       ? SelectIdleSibling(thread.cpu)
                       : -1;
  idle >= 0 ? RunOnIdle(thread, idle, now)
            : QueueWoken(thread, thread.cpu, now);
}

// wake_affine pulls it to the waker, unless that has the longer queue.
void Cores::HandOff(Thread& thread, const Thread& waker) {
  if (spreads_hand_offs_) {
    const Cpu& last = At(thread.cpu);
    const Cpu& here = At(waker.cpu);
    if (here.queued > last.queued ||
        (IsIdle(thread.cpu) && last.die == here.die)) {
      return Wake(thread, waker.now);
    }
    if (const int idle = SelectIdleSibling(waker.cpu); idle >= 0)
      return RunOnIdle(thread, idle, waker.now);
  }
  Enqueue(thread, waker.cpu, waker.now, /*was_woken=*/true);
  PreemptBy(waker.cpu, waker.now + time_slice_);
}

void Cores::Leave(Thread& thread) {
  const int index = thread.cpu;
  Cpu& cpu = At(index);
  const Ticks free_at = thread.now + Pace::Scaled(switch_, thread.pace);
  Stop(thread, thread.now);
  usage_.sleeps += thread.state == Thread::State::kFinished ? 0 : 1;
  if (cpu.queued > 0) return Run(Dequeue(index), index, free_at);
  // It takes a thread from the next CPU whose queue has lasted long enough.
  int nearest = count_;
  for (const int from : with_queues_) {
    if (thread.now - At(from).queue_since >= balance_) {
      nearest = std::min(nearest, from - index + (from < index ? count_ : 0));
    }
  }
  if (nearest < count_)
    return Run(Dequeue((index + nearest) % count_), index, free_at);
  cpu.running = nullptr;
  SetBusy(index, -1);
  refill_.OnIdle(cpu.core);
  usage_.busy += free_at - std::max(cpu.busy_since, usage_.since);
  cpu.busy_since = free_at;
}

bool Cores::Yield(Thread& thread) {
  const int cpu = thread.cpu;
  if (At(cpu).queued == 0) return false;
  Stop(thread, thread.now);
  Enqueue(thread, cpu, thread.now, /*was_woken=*/false);
  Run(Dequeue(cpu), cpu, thread.now + switch_);
  return true;
}

void Cores::OnTimer(int cpu, Ticks now) {
  Cpu& state = At(cpu);
  state.timer = kNever;
  if (state.balance_at <= now) {
    // If there is no idle CPU, the next to fall idle will come by itself.
    const int idle = FindIdle(0, count_, cpu);
    state.balance_at = idle >= 0 ? now : kNever;
    if (idle >= 0) RunOnIdle(Dequeue(cpu), idle, now);
    return UpdateTimer(cpu);
  }
  // The preempted thread's clock ran ahead. It finishes that work when it next
  // runs.
  Thread& victim = *state.running;
  const Ticks stops_at = std::max(now, state.run_since);
  events_.Cancel(victim.now, victim.index);
  victim.debt = victim.now - stops_at;
  Stop(victim, stops_at);
  ++usage_.preemptions;
  Enqueue(victim, cpu, now, /*was_woken=*/false);
  Run(Dequeue(cpu), cpu, stops_at + switch_);
}

void Cores::UpdatePace(Thread& thread) const {
  int working = 0;
  int pausing = 0;
  const int first = thread.core * per_core_;
  for (int cpu = first; cpu < first + per_core_; ++cpu) {
    const Thread* sibling = At(cpu).running;
    if (cpu != thread.cpu && sibling != nullptr &&
        At(cpu).busy_since <= thread.now) {
      // One that waits for a cache line leaves the core as free as a pause
      // does.
      const bool waits = sibling->step != Thread::Step::kNone;
      ++(sibling->is_pausing || waits ? pausing : working);
    }
  }
  pace_.Set(thread, pace_.Beside(working, pausing, busy_));
}

// Among `count` CPUs from `first`, starting at `from`: one of a wholly idle
// core, or else any that is idle. Returns -1 if there is none. Linux numbers
// every core's first CPU before any second, and so tries a sibling late.
int Cores::FindIdle(int first, int count, int from) const {
  int found = -1;
  for (int i = 0, cpu = from; i < count && busy_ < count_; ++i) {
    if (busy_in_core_[static_cast<size_t>(At(cpu).core)] == 0) return cpu;
    if (found < 0 && IsIdle(cpu)) found = cpu;
    cpu += per_core_;
    if (cpu >= first + count) cpu = first + (cpu + 1) % per_core_;
  }
  return found;
}

// select_idle_sibling.
int Cores::SelectIdleSibling(int target) const {
  if (IsIdle(target)) return target;
  const int die = At(target).die;
  if (idle_in_die_[static_cast<size_t>(die)] == 0) return -1;
  const int first = die * per_die_;
  return FindIdle(first, std::min(per_die_, count_ - first), target);
}

// From 0 to 1. A core sleeps only as deeply as its most wakeful CPU. The kernel
// must guess how long it will idle, so the edge of the deep state is blurred.
double Cores::DepthOfIdle(int cpu, Ticks now) const {
  const int core = At(cpu).core;
  if (deep_idle_ == 0 || busy_in_core_[static_cast<size_t>(core)] > 0) return 0;
  Ticks idle = deep_idle_;
  for (int one = core * per_core_; one < (core + 1) * per_core_; ++one)
    idle = std::min(idle, std::max<Ticks>(0, now - At(one).busy_since));
  return static_cast<double>(std::max<Ticks>(0, 2 * idle - deep_idle_)) /
         static_cast<double>(deep_idle_);
}

void Cores::SetBusy(int cpu, int change) {
  busy_ += change;
  busy_in_core_[static_cast<size_t>(At(cpu).core)] += change;
  idle_in_die_[static_cast<size_t>(At(cpu).die)] -= change;
}

void Cores::RunOnIdle(Thread& thread, int cpu, Ticks now) {
  const double depth = DepthOfIdle(cpu, now);
  const auto deeper =
      static_cast<Ticks>(depth * static_cast<double>(deep_wake_ - wake_));
  Ticks& since = At(cpu).busy_since;
  since = std::max(since, now + wake_ + deeper);
  SetBusy(cpu, 1);
  Run(thread, cpu, since, depth);
}

void Cores::Run(Thread& thread, int cpu, Ticks at, double depth) {
  Cpu& state = At(cpu);
  state.running = &thread;
  state.run_since = at;
  state.preempt_at = state.queued > 0 ? at + time_slice_ : kNever;
  UpdateTimer(cpu);

  if (thread.state == Thread::State::kReady)
    thread.run_queue += std::max<Ticks>(0, at - thread.queued_at);
  thread.now = at + std::exchange(thread.debt, 0);
  usage_.migrations += thread.cpu != cpu ? 1 : 0;
  refill_.OnRun(thread, state.core, depth);
  thread.LoseCode();
  thread.state = Thread::State::kRunning;
  thread.cpu = static_cast<int16_t>(cpu);
  thread.core = state.core;
  thread.node = static_cast<int16_t>(cpu / per_socket_);
  thread.sharer_word = static_cast<uint32_t>(state.core / 64);
  thread.fast_core = slow_paths_ ? int16_t{kMaxCores} : thread.core;
  thread.fast_sharer_bit = slow_paths_ ? 0 : uint64_t{1} << state.core % 64;
  UpdatePace(thread);
  events_.Push(thread.now, thread.index);
}

void Cores::Stop(Thread& thread, Ticks now) {
  thread.cpu_time += std::max<Ticks>(0, now - At(thread.cpu).run_since);
}

// check_preempt_wakeup. Among threads that use the CPU alike, virtual runtimes
// stay within the wake-up granularity, and so a backend does not preempt
// another; one that uses much less falls behind, and does.
void Cores::QueueWoken(Thread& thread, int cpu, Ticks now) {
  const Cpu& state = At(cpu);
  const Ticks theirs = state.running->cpu_time + now - state.run_since;
  const bool preempts =
      preempt_lag_ == 0 || static_cast<double>(thread.cpu_time) <
                               (1 - preempt_lag_) * static_cast<double>(theirs);
  Enqueue(thread, cpu, now, /*was_woken=*/true);
  PreemptBy(cpu, std::max(now, state.run_since +
                                   (preempts ? min_run_ : time_slice_)));
}

void Cores::Enqueue(Thread& thread, int cpu, Ticks now, bool was_woken) {
  thread.state = Thread::State::kReady;
  SimWaitList& queue = At(cpu).queue;
  if (At(cpu).queued++ == 0) {
    At(cpu).place_in_with_queues = with_queues_.size();
    with_queues_.push_back(cpu);
    At(cpu).queue_since = now;
    At(cpu).balance_at = now + balance_;
  }
  // Woken threads go ahead of preempted ones, but not of one another, nor of
  // one that has waited for a whole slice: they could starve it.
  thread.was_woken = was_woken;
  thread.queued_at = now;
  Thread* before = was_woken ? nullptr : queue.last;
  for (Thread* at = queue.first;
       was_woken && at != nullptr &&
       (at->was_woken || now - at->queued_at >= time_slice_);
       at = at->next) {
    before = at;
  }
  InsertAfter(queue, before, thread);
}

Thread& Cores::Dequeue(int cpu) {
  SimWaitList& queue = At(cpu).queue;
  Thread& thread = Remove(queue, *queue.first);
  if (--At(cpu).queued == 0) {
    const size_t place = At(cpu).place_in_with_queues;
    with_queues_[place] = with_queues_.back();
    At(with_queues_.back()).place_in_with_queues = place;
    with_queues_.pop_back();
    At(cpu).preempt_at = At(cpu).balance_at = kNever;
    UpdateTimer(cpu);
  }
  return thread;
}

void Cores::PreemptBy(int cpu, Ticks time) {
  At(cpu).preempt_at = std::min(At(cpu).preempt_at, time);
  UpdateTimer(cpu);
}

void Cores::UpdateTimer(int cpu) {
  const Ticks time = std::min(At(cpu).preempt_at, At(cpu).balance_at);
  Ticks& timer = At(cpu).timer;
  if (timer == time) return;
  if (timer != kNever) events_.CancelTimer(timer, cpu);
  timer = time;
  if (timer != kNever) events_.SetTimer(timer, cpu);
}

// A core's time is the mean of its CPUs'.
void Cores::Report(Ticks now, MachineUsage& usage) const {
  Ticks busy = usage_.busy;
  for (const Cpu& cpu : cpus_) {
    if (cpu.running != nullptr) {
      busy += std::max<Ticks>(0, now - std::max(cpu.busy_since, usage_.since));
    } else {
      busy -= std::max<Ticks>(0, cpu.busy_since - now);  // Not yet spent.
    }
  }
  const auto ns = [](Ticks time) {
    return static_cast<uint64_t>(std::max<Ticks>(time, 0) / kTicksPerNs);
  };
  usage.cores = count_ / per_core_;
  usage.elapsed_ns = ns(now - usage_.since);
  const uint64_t total = usage.elapsed_ns * static_cast<uint64_t>(usage.cores);
  const uint64_t on_cpu = std::min(ns(busy / per_core_), total);
  usage.spinning_ns = std::min(ns(usage_.spinning / per_core_), on_cpu);
  usage.busy_ns = on_cpu - usage.spinning_ns;
  usage.idle_ns = total - on_cpu;
  usage.sleeps = usage_.sleeps;
  usage.preemptions = usage_.preemptions;
  usage.migrations = usage_.migrations;
}

void Cores::ResetUsage(Ticks now) { usage_ = {.since = now}; }

}  // namespace lwsim::internal::sim
