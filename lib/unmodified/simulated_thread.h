#ifndef LWSIM_LIB_UNMODIFIED_SIMULATED_THREAD_H_
#define LWSIM_LIB_UNMODIFIED_SIMULATED_THREAD_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lwsim/sim.h"
#include "unmodified/guest_thread.h"

namespace lwsim::internal::unmodified {

class SimulatedThread;

// What the threads of one lock share, in one simulation.
struct SimulatedKernel {
  absl::flat_hash_map<const void*, std::vector<SimulatedThread*>> sleepers;
  absl::flat_hash_map<void*, size_t> block_sizes;
  // The caches see this block in place of the module's globals, whose address
  // differs from run to run.
  std::byte* globals = nullptr;
};

// Every ordering is sequentially consistent there.
class SimulatedThread final : public GuestThread {
 public:
  explicit SimulatedThread(SimulatedKernel& kernel) : kernel_(kernel) {}

  uint64_t Load(const Target& target, Order order) override;
  uint64_t Store(const Target& target, uint64_t bits, Order order) override;
  uint64_t Modify(const Target& target, Change change, const char* name,
                  Order order) override;
  bool CompareExchange(const Target& target, uint64_t& expected,
                       uint64_t desired, bool is_weak, Order order,
                       Order failure) override;
  void Fence(Order order) override { Sim::Fence(order); }
  void AccessPlain(const void* address, size_t size, bool writes) override;
  void AccessVolatile(const Target& target, bool writes) override;

  void Pause() override { Sim::Pause(); }
  void Yield() override { Sim::Yield(); }
  void Sleep(std::chrono::nanoseconds duration) override {
    Sim::Sleep(duration);
  }
  std::chrono::nanoseconds Now() override { return Sim::Now(); }

  int FutexWait(const Target& target, uint64_t old, Timeout timeout,
                uint32_t bitset) override;
  int Wake(const char* name, const void* address, int most,
           uint32_t bitset) override;
  void Signal(const char* name, const void* address, int most) override;
  bool Take(const Target& target, Claim claim, Timeout timeout,
            const char* name) override;
  void Give(const Target& target, Change change, int most,
            const char* name) override;
  bool AwaitSignal(const void* address, absl::FunctionRef<void()> unlock,
                   Timeout timeout) override;
  void WaitOnProcess(void* semaphore) override {
    static_cast<Sim::Semaphore*>(semaphore)->Wait();
  }
  void PostToProcess(void* semaphore) override {
    static_cast<Sim::Semaphore*>(semaphore)->Post();
  }

  void* Allocate(size_t size) override;
  void Free(void* address) override;
  uint64_t Random() override { return Sim::Random(); }
  int Index() override { return Sim::ThreadIndex(); }
  int Cpu() override;
  int Node() override { return Sim::Node(); }
  int Cpus() override;

 private:
  void Stop(bool is_fault, const std::string& what) override;
  // Null for what no thread can write.
  const void* InCaches(const void* address) const;
  void Reach(const Target& target, SimAccess access, bool is_locked) const;
  void Queue(const void* address, uint32_t bitset);
  bool SleepInQueue(const void* address, Timeout timeout);
  int WakeQueue(const void* address, int most, uint32_t bitset);

  SimulatedKernel& kernel_;
  uint32_t bitset_ = 0;
  Sim::Semaphore woken_;
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_SIMULATED_THREAD_H_
