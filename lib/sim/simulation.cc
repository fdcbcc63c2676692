// Simulation: how it and its threads begin and end.

#include "sim/simulation.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <new>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "machine/machine_file.h"
#include "platform/failure.h"

namespace lwsim {
namespace internal {

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local SimThread* sim_thread = nullptr;
[[gnu::tls_model(
    "initial-exec")]] constinit thread_local uint32_t sim_set_up_polls = 0;

namespace sim {
namespace {

void AddUsage(const MachineUsage& stretch, MachineUsage& sum) {
  sum.cores = stretch.cores;
  for (const auto figure : {&MachineUsage::elapsed_ns, &MachineUsage::busy_ns,
                            &MachineUsage::spinning_ns, &MachineUsage::idle_ns,
                            &MachineUsage::sleeps, &MachineUsage::preemptions,
                            &MachineUsage::migrations}) {
    sum.*figure += stretch.*figure;
  }
  for (const LineTransfers& lines : stretch.transfers) {
    const auto same =
        std::find_if(sum.transfers.begin(), sum.transfers.end(),
                     [&](const auto& one) { return one.name == lines.name; });
    if (same == sum.transfers.end()) {
      sum.transfers.push_back(lines);
    } else {
      same->transfers += lines.transfers;
      same->stall_ns += lines.stall_ns;
    }
  }
  std::stable_sort(sum.transfers.begin(), sum.transfers.end(),
                   [](const LineTransfers& a, const LineTransfers& b) {
                     return a.stall_ns > b.stall_ns;
                   });
}

}  // namespace

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local Simulation* Simulation::current_ =
    nullptr;

Simulation::Simulation(const Machine& machine, const SimulationOptions& options)
    : options_(options),
      pause_(ToTicks(machine.pause_ns)),
      wake_call_(ToTicks(machine.wake_call_ns)),
      system_call_(ToTicks(machine.system_call_ns)),
      events_(options.time_limit.count() * kTicksPerNs),
      caches_(machine, arena_),
      cores_(machine, events_, options.order_plain_accesses),
      wait_watchdog_(Watchdog::Sign::kWaits, events_.NextTime()),
      poll_watchdog_(Watchdog::Sign::kPolls, events_.NextTime()),
      overflow_watch_("Sim", "raise SimulationOptions::stack_bytes") {}

Simulation::~Simulation() {
  if (!main_has_returned_) residents_.Evict(/*are_intact=*/false);
  // While this is still current: a thread's locals may hold simulated memory.
  for (Thread* thread : threads_) std::destroy_at(&thread->context.locals);
  residents_.Evict(/*are_intact=*/true);
  for (Thread* thread : threads_) std::destroy_at(&thread->fiber);
  current_ = nullptr;
}

absl::StatusOr<MachineUsage> Simulation::Run(
    const std::function<absl::Status()>& main) {
  current_ = this;
  sim_set_up_polls = 0;
  main_ = &main;
  self_ = &NewThread(std::max(size_t{8} << 20, options_.stack_bytes));
  self_->state = Thread::State::kRunning;
  host_.SwitchTo(self_->fiber);
  if (thrown_ != nullptr) {
    status_ = StatusOfException(thrown_);
    if (absl::IsAborted(status_))
      Describe(std::string(status_.message()), *stopped_at_);
  }
  LWSIM_RETURN_IF_ERROR(status_);
  if (!usage_) EndUsage();
  return *std::move(usage_);
}

Thread& Simulation::NewThread(size_t stack_size) {
  Thread* thread = nullptr;
  if (finished_.empty()) {
    thread = new (arena_.Allocate(sizeof(Thread))) Thread();
    thread->index = static_cast<int>(threads_.size());
    // Stacks that all ended alike would fight for a few sets of the host's
    // cache.
    thread->stack = arena_.AllocateStack(stack_size)
                        .first(stack_size - threads_.size() % 61 * 576);
    stacks_.push_back({std::to_address(thread->stack.end()), stack_size});
    overflow_watch_.Watch(stacks_);
    wait_watchdog_.MakeRoomFor(stacks_.size());
    poll_watchdog_.MakeRoomFor(stacks_.size());
    threads_.push_back(thread);
    caches_.Attach(*thread);
    caches_.Label(thread, sizeof(Thread), "wait queue nodes");
  } else {
    thread = finished_.back();
    finished_.pop_back();
    std::destroy_at(&thread->context);
    std::construct_at(&thread->context);
    std::construct_at(&thread->semaphore);
  }
  thread->context.index = thread->index;
  thread->context.times_row = thread->index;
  thread->context.random = Random(options_.random_seed, ~threads_started_++);
  thread->fiber.Start(thread->stack, ThreadMain);
  return *thread;
}

void Simulation::ThreadMain() {
  Simulation& simulation = *current_;
  Thread& self = *simulation.self_;
  try {
    if (simulation.IsInSetUp()) {
      simulation.status_ = (*simulation.main_)();
      simulation.main_has_returned_ = true;
    } else {
      self.team->body(self.number);
    }
  } catch (...) {
    simulation.thrown_ = std::current_exception();
  }
  if (simulation.thrown_ != nullptr || simulation.IsInSetUp())
    simulation.Stop();
  simulation.Finish();
}

absl::Status Simulation::RunThreads(int count,
                                    const std::function<void(int)>& body) {
  if (count <= 0) return absl::OkStatus();
  WaitForTurn();
  if (count > kMaxThreads - std::ssize(threads_) + std::ssize(finished_)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "a simulation may have ", kMaxThreads - 1, " threads at once"));
  }
  Team team = {body, count, *self_, {}};
  try {
    StartTeam(team);
  } catch (const std::bad_alloc&) {
    // Some have started, and must not run with the caller's frame gone.
    thrown_ = std::current_exception();
  }
  if (thrown_ != nullptr) Stop();
  active_ += count;
  if (IsInSetUp()) {
    self_->state = Thread::State::kBlocked;
    Reschedule();
  } else {
    Sleep(&team.joiner, kForever, "waiting for its own threads");
  }
  return absl::OkStatus();
}

void Simulation::StartTeam(Team& team) {
  int first_index = 0;
  cores_.ExpectStarts(team.unfinished);
  for (int number = 0; number < team.unfinished; ++number) {
    Thread& thread = NewThread(options_.stack_bytes);
    thread.timed = &thread;
    thread.team = &team;
    thread.number = number;
    stacks_[static_cast<size_t>(thread.index)].thread = number;
    // They never overlap, so one set of histograms serves them all.
    if (number == 0) first_index = thread.index;
    thread.context.times_row = first_index;
    cores_.Start(thread, self_->now);
  }
}

void Simulation::Finish() {
  WaitForTurn();
  Thread& self = *self_;
  Team& team = *self.team;
  self.state = Thread::State::kFinished;
  finished_.push_back(&self);
  --active_;
  if (--team.unfinished > 0) return LeaveCore();
  if (team.joiner.first != nullptr) {
    WakeFirst(team.joiner);
    return LeaveCore();
  }
  cores_.Leave(self);
  team.parent.now = self.now;
  team.parent.state = Thread::State::kRunning;
  SwitchTo(team.parent);
}

void Simulation::RestartUsage() {
  WaitForTurn();
  cores_.ResetUsage(self_->now);
  caches_.ResetTransfers();
}

// It does not wait for its turn, so that measuring changes no result.
void Simulation::EndUsage() {
  MachineUsage stretch;
  cores_.Report(self_->now, stretch);
  stretch.transfers = caches_.Transfers();
  AddUsage(stretch, usage_ ? *usage_ : usage_.emplace());
}

void Simulation::Abort(std::string_view why) {
  // From a destructor, once there is no run left to end.
  if (stopped_at_) AbortWith(nullptr, why);
  Describe(why, self_->now);
  Stop();
}

void Simulation::Describe(std::string_view why, Ticks when) {
  status_ = absl::AbortedError(
      absl::StrFormat("%s, after %.6f simulated seconds%s", std::string(why),
                      static_cast<double>(when) / kTicksPerNs / 1e9,
                      WhoWaitsForWhat(threads_, caches_.labels())));
}

void Simulation::Stop() {
  stopped_at_ = self_->now;
  Thread& last = *std::exchange(self_, threads_.front());
  sim_thread = nullptr;
  last.fiber.SwitchTo(host_);
  std::terminate();  // Nothing switches back.
}

}  // namespace sim

absl::StatusOr<MachineUsage> SimulateOn(
    const Machine& machine, const SimulationOptions& options,
    const std::function<absl::Status()>& main) {
  if (sim::Simulation::Current() != nullptr) {
    return absl::FailedPreconditionError("a simulation cannot start another");
  }
  LWSIM_RETURN_IF_ERROR(CheckRange("time_limit in ns",
                                   options.time_limit.count(), 1,
                                   sim::kLongestSimulation.count()));
  LWSIM_RETURN_IF_ERROR(CheckStackBytes(options.stack_bytes));
  return UnlessOutOfMemory([&] {
    return std::make_unique<sim::Simulation>(machine, options)->Run(main);
  });
}

void RestartMachineUsage() { sim::Simulation::Current()->RestartUsage(); }

}  // namespace internal

absl::StatusOr<MachineUsage> Simulate(
    const SimulationOptions& options,
    const std::function<absl::Status()>& main) {
  absl::StatusOr<internal::Machine> machine =
      internal::LoadMachine(options.machine);
  if (machine.ok()) {
    machine = internal::Configure(*machine, options.fit, options.cores);
  }
  if (!machine.ok()) return machine.status();
  return internal::SimulateOn(*machine, options, main);
}

}  // namespace lwsim
