#ifndef LWSIM_LIB_UNMODIFIED_CHECKED_THREAD_H_
#define LWSIM_LIB_UNMODIFIED_CHECKED_THREAD_H_

#include "check/execution.h"
#include "unmodified/guest_thread.h"

namespace lwsim::internal::unmodified {

// A Site's line is then the place of a call in the module.
inline constexpr const char* kSiteInModule = "the module";

class CheckedThread final : public GuestThread {
 public:
  // Before Start, in each schedule.
  void Join(check::Execution& execution);
  // Its call into the lock is interrupted for good, at `code`.
  [[noreturn]] void Abandon(uintptr_t code, check::Verdict verdict,
                            const char* what);

  void LeaveFrame() override;
  uint64_t Load(const Target& target, Order order) override;
  uint64_t Store(const Target& target, uint64_t bits, Order order) override;
  uint64_t Modify(const Target& target, Change change, const char* name,
                  Order order) override;
  bool CompareExchange(const Target& target, uint64_t& expected,
                       uint64_t desired, bool is_weak, Order order,
                       Order failure) override;
  void Fence(Order order) override { execution_->Fence(order, site_); }
  void AccessPlain(const void* address, size_t size, bool writes) override {
    execution_->AccessAnyBytes(address, size, writes, site_);
  }
  void AccessVolatile(const Target& target, bool writes) override;

  void Pause() override { execution_->Pause("pause", 1, site_); }
  void Yield() override;
  void Sleep(std::chrono::nanoseconds duration) override;
  std::chrono::nanoseconds Now() override { return execution_->Now(); }

  int FutexWait(const Target& target, uint64_t old, Timeout timeout,
                uint32_t bitset) override;
  int Wake(const char* name, const void* address, int most,
           uint32_t bitset) override {
    return execution_->Wake(name, address, most, bitset, site_);
  }
  void Signal(const char* name, const void* address, int most) override;
  bool Take(const Target& target, Claim claim, Timeout timeout,
            const char* name) override;
  void Give(const Target& target, Change change, int /*most*/,
            const char* name) override {
    execution_->Give(target, change, name, site_);
  }
  bool AwaitSignal(const void* address, absl::FunctionRef<void()> unlock,
                   Timeout timeout) override;
  void WaitOnProcess(void* semaphore) override {
    static_cast<Check::Semaphore*>(semaphore)->WaitUncounted(site_);
  }
  void PostToProcess(void* semaphore) override {
    static_cast<Check::Semaphore*>(semaphore)->Post(site_);
  }

  void* Allocate(size_t size) override { return execution_->Allocate(size); }
  void Free(void* address) override { execution_->Free(address, site_); }
  uint64_t Random() override { return Check::Random(); }
  int Index() override { return Check::ThreadIndex(); }
  // Two nodes, of one CPU each.
  int Cpu() override { return execution_->Node(); }
  int Node() override { return execution_->Node(); }
  int Cpus() override { return 2; }

 private:
  // A volatile access is made by the lock's own code, after its hook.
  struct Unsettled {
    Target target;
    uint64_t latest;
    bool writes;
  };

  void OnEntry() override;
  void OnReturn() override { Settle(); }
  void Stop(bool is_fault, const std::string& what) override;
  [[noreturn]] void StopAs(check::Verdict verdict, const std::string& what);
  void Settle();
  void FullBarrierIfPostgres(Order order);
  bool AfterWait(bool is_in_time, Timeout timeout);

  check::Execution* execution_ = nullptr;
  Site site_{};
  std::optional<Unsettled> unsettled_;
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_CHECKED_THREAD_H_
