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
      migration_(ToTicks(machine.migration_ns)),
      time_slice_(ToTicks(machine.time_slice_ns)),
      min_run_(ToTicks(machine.min_run_ns)),
      slow_paths_(slow_paths),
      cores_(static_cast<size_t>(count_)) {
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
    Enqueue(thread, thread.core, /*was_woken=*/false);
    SetTimer(thread.core, std::min(At(thread.core).timer, now + time_slice_));
  }
}

void Cores::Wake(Thread& thread, Ticks now) {
  const int last = thread.core;
  const int first = last - last % per_die_;
  if (const int idle = FindIdle(first, std::min(per_die_, count_ - first), last);
      idle >= 0) {
    return RunOnIdle(thread, idle, now);
  }
  Enqueue(thread, last, /*was_woken=*/true);
  const Core& core = At(last);
  SetTimer(last, std::min(core.timer, std::max(now, core.run_since + min_run_)));
}

void Cores::QueueBehind(Thread& thread, const Thread& waker) {
  Enqueue(thread, waker.core, /*was_woken=*/true);
  SetTimer(waker.core, std::min(At(waker.core).timer, waker.now + time_slice_));
}

void Cores::Leave(Thread& thread) {
  const int index = thread.core;
  Core& core = At(index);
  const Ticks free_at = thread.now + switch_;
  usage_.sleeps += thread.state == Thread::State::kFinished ? 0 : 1;
  if (queued_ > 0) {
    int from = index;
    while (At(from).queue.first == nullptr) from = (from + 1) % count_;
    return Run(Dequeue(from), index, free_at);
  }
  core.running = nullptr;
  usage_.busy += free_at - std::max(core.busy_since, usage_.since);
  core.busy_since = free_at;
}

bool Cores::Yield(Thread& thread) {
  const int core = thread.core;
  if (At(core).queue.first == nullptr) return false;
  Enqueue(thread, core, /*was_woken=*/false);
  Run(Dequeue(core), core, thread.now + switch_);
  return true;
}

void Cores::OnTimer(int core, Ticks now) {
  Core& state = At(core);
  state.timer = kNever;
  // After a whole slice the balancer has had time to notice any idle core.
  if (now - state.run_since >= time_slice_) {
    if (const int idle = FindIdle(0, count_, core); idle >= 0) {
      RunOnIdle(Dequeue(core), idle, now);
      if (state.queue.first != nullptr) SetTimer(core, now);
      return;
    }
  }
  // Its event is in the future: what it has been charged up to then is undone.
  Thread& victim = *state.running;
  events_.Cancel(victim.now, victim.index);
  victim.debt = victim.now - std::max(now, state.run_since);
  ++usage_.preemptions;
  Enqueue(victim, core, /*was_woken=*/false);
  Run(Dequeue(core), core, std::max(now, state.run_since) + switch_);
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
  SetTimer(core, state.queue.first != nullptr ? at + time_slice_ : kNever);

  thread.now = at + std::exchange(thread.debt, 0);
  if (thread.core != core) {
    ++usage_.migrations;
    thread.now += migration_;
  }
  thread.state = Thread::State::kRunning;
  thread.core = static_cast<int16_t>(core);
  thread.sharer_word = static_cast<size_t>(core / 64);
  thread.fast_core = slow_paths_ ? int16_t{kMaxCores} : thread.core;
  thread.fast_sharer_bit = slow_paths_ ? 0 : uint64_t{1} << core % 64;
  events_.Push(thread.now, thread.index);
}

void Cores::Enqueue(Thread& thread, int core, bool was_woken) {
  thread.state = Thread::State::kReady;
  SimWaitList& queue = At(core).queue;
  // Woken threads go ahead of preempted ones, but not of one another.
  thread.was_woken = was_woken;
  Thread* before = was_woken ? nullptr : queue.last;
  for (Thread* at = queue.first; was_woken && at != nullptr && at->was_woken;
       at = at->next) {
    before = at;
  }
  InsertAfter(queue, before, thread);
  ++queued_;
}

Thread& Cores::Dequeue(int core) {
  SimWaitList& queue = At(core).queue;
  Thread& thread = Remove(queue, *queue.first);
  --queued_;
  if (queue.first == nullptr) SetTimer(core, kNever);
  return thread;
}

void Cores::SetTimer(int core, Ticks time) {
  Ticks& timer = At(core).timer;
  if (timer == time) return;
  if (timer != kNever) events_.Cancel(timer, EventQueue::kFirstTimer + core);
  timer = time;
  if (timer != kNever) events_.Push(timer, EventQueue::kFirstTimer + core);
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
