#include "unmodified/simulated_thread.h"

#include <cerrno>

#include "sim/simulation.h"

namespace lwsim::internal::unmodified {
namespace {

sim::Simulation& TheSimulation() { return *sim::Simulation::Current(); }

// The watchdog for livelock counts these.
void NoteEffect(bool is_change) {
  if (sim_thread != nullptr && is_change) ++sim_thread->effects;
}

void EnterKernel() {
  if (sim_thread != nullptr) TheSimulation().SystemCall();
}

}  // namespace

const void* SimulatedThread::InCaches(const void* address) const {
  const uintptr_t at = AddressOf(address);
  if (!module().whole().Contains(at)) return address;
  const AddressRange globals = module().globals();
  if (!globals.Contains(at)) return nullptr;
  return kernel_.globals +
         (at - globals.start / kLargestAlignment * kLargestAlignment);
}

void SimulatedThread::Reach(const Target& target, SimAccess access,
                            bool is_locked) const {
  if (IsPrivate(target.address)) return;
  if (const void* address = InCaches(target.address))
    SimAtomicAccess(address, access, is_locked);
}

uint64_t SimulatedThread::Load(const Target& target, Order /*order*/) {
  Reach(target, SimAccess::kRead, /*is_locked=*/false);
  return target.Peek();
}

uint64_t SimulatedThread::Store(const Target& target, uint64_t bits,
                                Order order) {
  Reach(target, SimAccess::kWrite, order == std::memory_order_seq_cst);
  const uint64_t old = target.Peek();
  target.Poke(bits);
  NoteEffect(bits != old);
  return old;
}

uint64_t SimulatedThread::Modify(const Target& target, Change change,
                                 const char* /*name*/, Order /*order*/) {
  Reach(target, SimAccess::kWrite, /*is_locked=*/true);
  const uint64_t old = target.Peek();
  target.Poke(change(old));
  NoteEffect(target.Peek() != old);
  return old;
}

bool SimulatedThread::CompareExchange(const Target& target, uint64_t& expected,
                                      uint64_t desired, bool /*is_weak*/,
                                      Order order, Order /*failure*/) {
  const uint64_t wanted = expected;
  expected = Modify(
      target, [&](uint64_t old) { return old == wanted ? desired : old; }, "",
      order);
  return expected == wanted;
}

void SimulatedThread::AccessPlain(const void* address, size_t size,
                                  bool writes) {
  if (const void* seen = InCaches(address))
    SimPlainAccess(seen, size, writes ? SimAccess::kWrite : SimAccess::kRead);
}

// The lock's own access follows, so its pause must come first.
void SimulatedThread::AccessVolatile(const Target& target, bool writes) {
  writes ? NoteChange() : NoteLook(target.address, target.Peek());
  Reach(target, writes ? SimAccess::kWrite : SimAccess::kRead,
        /*is_locked=*/false);
  NoteEffect(writes);
}

void SimulatedThread::Queue(const void* address, uint32_t bitset) {
  bitset_ = bitset;
  kernel_.sleepers[address].push_back(this);
}

bool SimulatedThread::SleepInQueue(const void* address, Timeout timeout) {
  if (timeout && woken_.WaitFor(*timeout)) return true;
  if (timeout && std::erase(kernel_.sleepers[address], this) > 0) return false;
  // If the time ran out just as it was chosen, its post is on the way.
  timeout ? woken_.WaitUncounted() : woken_.Wait();
  return true;
}

// First come, first woken. Each post takes time, in which others may queue.
int SimulatedThread::WakeQueue(const void* address, int most, uint32_t bitset) {
  const auto queue = kernel_.sleepers.find(address);
  if (queue == kernel_.sleepers.end()) return 0;
  std::vector<SimulatedThread*> chosen;
  std::erase_if(queue->second, [&](SimulatedThread* sleeper) {
    if (std::ssize(chosen) == most || (sleeper->bitset_ & bitset) == 0)
      return false;
    chosen.push_back(sleeper);
    return true;
  });
  if (queue->second.empty()) kernel_.sleepers.erase(queue);
  for (SimulatedThread* sleeper : chosen) sleeper->woken_.Post();
  return static_cast<int>(chosen.size());
}

int SimulatedThread::FutexWait(const Target& target, uint64_t old,
                               Timeout timeout, uint32_t bitset) {
  EnterKernel();
  if (Load(target, Order::relaxed) != old) return EAGAIN;
  Queue(target.address, bitset);
  return SleepInQueue(target.address, timeout) ? 0 : ETIMEDOUT;
}

int SimulatedThread::Wake(const char* /*name*/, const void* address, int most,
                          uint32_t bitset) {
  TheSimulation().WaitForTurn();
  const int woken = WakeQueue(address, most, bitset);
  if (woken == 0) EnterKernel();  // A post has that in its own cost.
  return woken;
}

void SimulatedThread::Signal(const char* /*name*/, const void* address,
                             int most) {
  Reach({const_cast<void*>(address), 1}, SimAccess::kRead, /*is_locked=*/false);
  WakeQueue(address, most, kAnyBit);
}

// As glibc's: whoever comes first gets it, and nobody spins.
bool SimulatedThread::Take(const Target& target, Claim claim, Timeout timeout,
                           const char* name) {
  const std::chrono::nanoseconds start =
      timeout ? Now() : Timeout::value_type();
  for (;;) {
    const uint64_t seen = Modify(
        target, [&](uint64_t old) { return claim(old).value_or(old); }, name,
        Order::acquire);
    if (claim(seen)) return true;
    Timeout left = timeout;
    if (left && (*left -= Now() - start).count() <= 0) return false;
    FutexWait(target, seen, left, kAnyBit);
  }
}

void SimulatedThread::Give(const Target& target, Change change, int most,
                           const char* name) {
  Modify(target, change, name, Order::release);
  // The last reader of an rwlock is the one that wakes.
  if (most == 1 || target.Peek() == 0) WakeQueue(target.address, most, kAnyBit);
}

bool SimulatedThread::AwaitSignal(const void* address,
                                  absl::FunctionRef<void()> unlock,
                                  Timeout timeout) {
  Queue(address, kAnyBit);
  unlock();
  return SleepInQueue(address, timeout);
}

void* SimulatedThread::Allocate(size_t size) {
  void* block = Sim::Allocate(size);
  kernel_.block_sizes[block] = size;
  return block;
}

void SimulatedThread::Free(void* address) {
  const auto block = kernel_.block_sizes.extract(address);
  if (block.empty()) Fail("frees what it has not allocated");
  Sim::Free(address, block.mapped());
}

int SimulatedThread::Cpu() {
  return std::max<int>(TheSimulation().self().cpu, 0);
}

int SimulatedThread::Cpus() { return TheSimulation().Cpus(); }

void SimulatedThread::Stop(bool /*is_fault*/, const std::string& what) {
  Sim::Fail("the lock " + what);
}

}  // namespace lwsim::internal::unmodified
