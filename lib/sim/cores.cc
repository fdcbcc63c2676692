#include "sim/cores.h"

#include <algorithm>
#include <utility>

namespace lwsim::internal::sim {

Cores::Cores(const Machine& machine, EventQueue& events, bool slow_paths)
    : events_(events),
      count_(machine.Cores()),
      per_die_(static_cast<int>(machine.cores_per_die)),
      wake_(ToTicks(machine.wake_ns)),
      switch_(ToTicks(machine.switch_ns)),
      cold_cache_(ToTicks(machine.cold_cache_ns)),
      balance_(ToTicks(machine.balance_ns)),
      time_slice_(ToTicks(machine.time_slice_ns)),
      min_run_(ToTicks(machine.min_run_ns)),
      slow_paths_(slow_paths),
      cores_(static_cast<size_t>(count_)) {
  with_queues_.reserve(cores_.size());
  const int per_socket = per_die_ * static_cast<int>(machine.dies_per_socket);
  for (int core = 0; core < count_; ++core) {
    start_order_.push_back(static_cast<int16_t>(core));
  }
  std::stable_sort(start_order_.begin(), start_order_.end(), [&](int a, int b) {
    return std::pair(a % per_die_, a % per_socket) <
           std::pair(b % per_die_, b % per_socket);
  });
}

void Cores::Start(Thread& thread, Ticks now) {
  thread.core = start_order_[started_++ % start_order_.size()];
  if (const int idle = FindIdle(0, count_, thread.core); idle >= 0) {
    thread.core = static_cast<int16_t>(idle);
    At(idle).busy_since = std::max(now, At(idle).busy_since);
    Run(thread, idle, At(idle).busy_since);
  } else {
    Enqueue(thread, thread.core, now, /*was_woken=*/false);
    PreemptBy(thread.core, now + time_slice_);
  }
}

void Cores::Wake(Thread& thread, Ticks now) {
  const int last = thread.core;
  const int first = last - last % per_die_;
  if (const int idle =
          FindIdle(first, std::min(per_die_, count_ - first), last);
      idle >= 0) {
    return RunOnIdle(thread, idle, now);
  }
  Enqueue(thread, last, now, /*was_woken=*/true);
  PreemptBy(last, std::max(now, At(last).run_since + min_run_));
}

void Cores::QueueBehind(Thread& thread, const Thread& waker) {
  Enqueue(thread, waker.core, waker.now, /*was_woken=*/true);
  PreemptBy(waker.core, waker.now + time_slice_);
}

void Cores::Leave(Thread& thread) {
  const int index = thread.core;
  Core& core = At(index);
  const Ticks free_at = thread.now + switch_;
  usage_.sleeps += thread.state == Thread::State::kFinished ? 0 : 1;
  if (core.queue.first != nullptr) return Run(Dequeue(index), index, free_at);
  // It takes a thread from the next core whose queue has lasted long enough.
  int nearest = count_;
  for (const int from : with_queues_) {
    if (thread.now - At(from).queue_since >= balance_) {
      nearest = std::min(nearest, from - index + (from < index ? count_ : 0));
    }
  }
  if (nearest < count_)
    return Run(Dequeue((index + nearest) % count_), index, free_at);
  core.running = nullptr;
  core.warm = {};
  usage_.busy += free_at - std::max(core.busy_since, usage_.since);
  core.busy_since = free_at;
}

bool Cores::Yield(Thread& thread) {
  const int core = thread.core;
  if (At(core).queue.first == nullptr) return false;
  Enqueue(thread, core, thread.now, /*was_woken=*/false);
  Run(Dequeue(core), core, thread.now + switch_);
  return true;
}

void Cores::OnTimer(int core, Ticks now) {
  Core& state = At(core);
  state.timer = kNever;
  if (state.balance_at <= now) {
    // If there is no idle core, the next to fall idle will come by itself.
    const int idle = FindIdle(0, count_, core);
    state.balance_at = idle >= 0 ? now : kNever;
    if (idle >= 0) RunOnIdle(Dequeue(core), idle, now);
    return UpdateTimer(core);
  }
  // The preempted thread's clock ran ahead. It finishes that work when it next
  // runs.
  Thread& victim = *state.running;
  const Ticks stops_at = std::max(now, state.run_since);
  events_.Cancel(victim.now, victim.index);
  victim.debt = victim.now - stops_at;
  ++usage_.preemptions;
  Enqueue(victim, core, now, /*was_woken=*/false);
  Run(Dequeue(core), core, stops_at + switch_);
}

// Among `count` cores from `first`, starting at `from`. Returns -1 if none.
int Cores::FindIdle(int first, int count, int from) {
  for (int i = 0, core = from; i < count; ++i) {
    if (At(core).running == nullptr) return core;
    if (++core == first + count) core = first;
  }
  return -1;
}

void Cores::RunOnIdle(Thread& thread, int core, Ticks now) {
  Ticks& since = At(core).busy_since;
  since = std::max(since, now + wake_);
  Run(thread, core, since);
}

void Cores::Run(Thread& thread, int core, Ticks at) {
  Core& state = At(core);
  state.running = &thread;
  state.run_since = at;
  state.preempt_at = state.queue.first != nullptr ? at + time_slice_ : kNever;
  UpdateTimer(core);

  if (thread.state == Thread::State::kReady)
    thread.run_queue += std::max<Ticks>(0, at - thread.queued_at);
  thread.now = at + std::exchange(thread.debt, 0);
  usage_.migrations += thread.core != core ? 1 : 0;
  if (thread.core != core ||
      (state.warm[0] != &thread && state.warm[1] != &thread)) {
    thread.refill = cold_cache_;
  }
  if (state.warm[0] != &thread) state.warm = {&thread, state.warm[0]};
  thread.LoseCode();
  thread.state = Thread::State::kRunning;
  thread.core = static_cast<int16_t>(core);
  thread.sharer_word = static_cast<uint32_t>(core / 64);
  thread.fast_core = slow_paths_ ? int16_t{kMaxCores} : thread.core;
  thread.fast_sharer_bit = slow_paths_ ? 0 : uint64_t{1} << core % 64;
  events_.Push(thread.now, thread.index);
}

void Cores::Enqueue(Thread& thread, int core, Ticks now, bool was_woken) {
  thread.state = Thread::State::kReady;
  SimWaitList& queue = At(core).queue;
  if (queue.first == nullptr) {
    At(core).place_in_with_queues = with_queues_.size();
    with_queues_.push_back(core);
    At(core).queue_since = now;
    At(core).balance_at = now + balance_;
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

Thread& Cores::Dequeue(int core) {
  SimWaitList& queue = At(core).queue;
  Thread& thread = Remove(queue, *queue.first);
  if (queue.first == nullptr) {
    const size_t place = At(core).place_in_with_queues;
    with_queues_[place] = with_queues_.back();
    At(with_queues_.back()).place_in_with_queues = place;
    with_queues_.pop_back();
    At(core).preempt_at = At(core).balance_at = kNever;
    UpdateTimer(core);
  }
  return thread;
}

void Cores::PreemptBy(int core, Ticks time) {
  At(core).preempt_at = std::min(At(core).preempt_at, time);
  UpdateTimer(core);
}

void Cores::UpdateTimer(int core) {
  const Ticks time = std::min(At(core).preempt_at, At(core).balance_at);
  Ticks& timer = At(core).timer;
  if (timer == time) return;
  if (timer != kNever) events_.CancelTimer(timer, core);
  timer = time;
  if (timer != kNever) events_.SetTimer(timer, core);
}

void Cores::Report(Ticks now, MachineUsage& usage) const {
  Ticks busy = usage_.busy;
  for (const Core& core : cores_) {
    if (core.running != nullptr) {
      busy += std::max<Ticks>(0, now - std::max(core.busy_since, usage_.since));
    } else {
      busy -= std::max<Ticks>(0, core.busy_since - now);  // Not yet spent.
    }
  }
  const auto ns = [](Ticks time) {
    return static_cast<uint64_t>(std::max<Ticks>(time, 0) / kTicksPerNs);
  };
  usage.cores = count_;
  usage.elapsed_ns = ns(now - usage_.since);
  const uint64_t total = usage.elapsed_ns * static_cast<uint64_t>(count_);
  const uint64_t on_cpu = std::min(ns(busy), total);
  usage.spinning_ns = std::min(ns(usage_.spinning), on_cpu);
  usage.busy_ns = on_cpu - usage.spinning_ns;
  usage.idle_ns = total - on_cpu;
  usage.sleeps = usage_.sleeps;
  usage.preemptions = usage_.preemptions;
  usage.migrations = usage_.migrations;
}

void Cores::ResetUsage(Ticks now) { usage_ = {.since = now}; }

}  // namespace lwsim::internal::sim
