// One thread of an unmodified lock, as its hooks see it. The checker and the
// simulator each give the operations their meaning.

#ifndef LWSIM_LIB_UNMODIFIED_GUEST_THREAD_H_
#define LWSIM_LIB_UNMODIFIED_GUEST_THREAD_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "check/memory_model.h"
#include "unmodified/module.h"

namespace lwsim::internal::unmodified {

using check::Target;
using Timeout = std::optional<std::chrono::nanoseconds>;  // Empty for never.

// What a function with a frame pointer has there.
struct Frame {
  // The caller's stack pointer.
  const void* above() const { return this + 1; }

  const Frame* caller;
  uintptr_t return_address;
};

class GuestThread {
 public:
  using Order = std::memory_order;
  using Change = absl::FunctionRef<uint64_t(uint64_t)>;
  using Claim = absl::FunctionRef<std::optional<uint64_t>(uint64_t)>;
  static constexpr int kEveryone = INT32_MAX;
  static constexpr uint32_t kAnyBit = ~uint32_t{0};

  // The one that is executing. Fibers take turns inside hooks, so each hook
  // puts it back as it returns.
  [[gnu::tls_model(
      "initial-exec")]] static constinit thread_local GuestThread* current;

  GuestThread() = default;
  GuestThread(const GuestThread&) = delete;
  GuestThread& operator=(const GuestThread&) = delete;
  virtual ~GuestThread() = default;

  // Begins its life. `processes` is PostgreSQL's array of them, or empty.
  void Start(Module& module, AddressRange processes, void* semaphore,
             int number);
  void RunConstructors();
  uint64_t Call(lwsim_op_number op, void* lock, void* pointer, uint64_t number);

  // Each hook begins with this, and gives its own frame.
  void Enter(const Frame* frame) {
    frame_ = frame;
    OnEntry();
  }
  // The hook's caller is about to return.
  virtual void LeaveFrame() {}

  // For an atomic operation that changed nothing. If it has just been made with
  // the same result, this is a spin loop, and is given the pause that it lacks.
  void NoteLook(const void* address, uint64_t value);
  void NoteChange() { looks_.clear(); }

  // Nobody else can reach it, so it is neither checked nor charged.
  bool IsPrivate(const void* address) const {
    return address == &error_ || private_.Contains(AddressOf(address));
  }
  // PostgreSQL reads and writes lwWaiting with no lock, by design.
  bool RacesByDesign(const void* address) const;
  bool is_postgres() const { return processes_.size != 0; }
  int& error() { return error_; }
  const Module& module() const { return *module_; }
  std::byte* thread_locals() const { return thread_locals_; }
  const Frame* frame() const { return frame_; }
  bool is_in_call() const { return stack_at_call_ != 0; }
  uintptr_t stack_at_call() const { return stack_at_call_; }

  virtual uint64_t Load(const Target& target, Order order) = 0;
  // These two return the old value.
  virtual uint64_t Store(const Target& target, uint64_t bits, Order order) = 0;
  virtual uint64_t Modify(const Target& target, Change change, const char* name,
                          Order order) = 0;
  virtual bool CompareExchange(const Target& target, uint64_t& expected,
                               uint64_t desired, bool is_weak, Order order,
                               Order failure) = 0;
  virtual void Fence(Order order) = 0;
  // These come before the access, which the lock's own code makes.
  virtual void AccessPlain(const void* address, size_t size, bool writes) = 0;
  virtual void AccessVolatile(const Target& target, bool writes) = 0;

  virtual void Pause() = 0;
  virtual void Yield() = 0;
  virtual void Sleep(std::chrono::nanoseconds duration) = 0;
  virtual std::chrono::nanoseconds Now() = 0;

  // As the kernel's. It returns 0, EAGAIN or ETIMEDOUT.
  virtual int FutexWait(const Target& target, uint64_t old, Timeout timeout,
                        uint32_t bitset) = 0;
  virtual int Wake(const char* name, const void* address, int most,
                   uint32_t bitset) = 0;
  // A condition variable's, which reads the object, and is free if none waits.
  virtual void Signal(const char* name, const void* address, int most) = 0;
  // Mutexes and semaphores are a word each. Take waits until `claim` has a new
  // value for it; Give changes it, and lets `most` of the waiters try again.
  virtual bool Take(const Target& target, Claim claim, Timeout timeout,
                    const char* name) = 0;
  virtual void Give(const Target& target, Change change, int most,
                    const char* name) = 0;
  // Calls `unlock`, and misses no Signal after that. False on a timeout.
  virtual bool AwaitSignal(const void* address,
                           absl::FunctionRef<void()> unlock,
                           Timeout timeout) = 0;
  // On the semaphores that Start was given.
  virtual void WaitOnProcess(void* semaphore) = 0;
  virtual void PostToProcess(void* semaphore) = 0;

  virtual void* Allocate(size_t size) = 0;  // Zeroed.
  virtual void Free(void* address) = 0;
  virtual uint64_t Random() = 0;
  virtual int Index() = 0;
  virtual int Cpu() = 0;
  virtual int Node() = 0;
  virtual int Cpus() = 0;

  // The lock has a fault; or it does what lwsim cannot follow.
  [[noreturn]] void Fail(const std::string& what);
  [[noreturn]] void Refuse(const std::string& what);

 protected:
  void ForgetFrame() { frame_ = nullptr; }
  virtual void OnEntry() {}
  virtual void OnReturn() {}
  virtual void Stop(bool is_fault, const std::string& what) = 0;

 private:
  void BeginCall();
  void EndCall();

  struct Look {
    bool operator==(const Look&) const = default;
    uintptr_t code;
    const void* address;
    uint64_t value;
  };

  Module* module_ = nullptr;
  AddressRange processes_;
  std::byte* thread_locals_ = nullptr;
  AddressRange private_;
  const Frame* frame_ = nullptr;  // Null outside a call.
  uintptr_t stack_at_call_ = 0;
  std::vector<Look> looks_;
  int error_ = 0;
};

// For the length of a hook, which must have it as a local variable.
class Caller {
 public:
  [[gnu::always_inline]] explicit Caller(
      const void* frame = __builtin_frame_address(0)) {
    self_.Enter(static_cast<const Frame*>(frame));
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { GuestThread::current = &self_; }

  GuestThread* operator->() const { return &self_; }
  GuestThread& operator*() const { return self_; }

 private:
  GuestThread& self_ = *GuestThread::current;
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_GUEST_THREAD_H_
