#ifndef LWSIM_LIB_PLATFORM_FIBER_H_
#define LWSIM_LIB_PLATFORM_FIBER_H_

#include <cxxabi.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <span>
#include <utility>

#include "base/sanitizers.h"

#ifdef LWSIM_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace lwsim::internal {

// A stack and a saved place on it. It uses Boost.Context's bare switch, since
// boost::context::fiber throws through the stack of one that is destroyed
// alive, and a deadlocked thread is full of guards that must not run.
class Fiber {
 public:
  // Stands for the real thread's own stack.
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { Unpoison(); }

  // The next switch to this fiber calls entry, which must not return.
  void Start(std::span<std::byte> stack, void (*entry)()) {
    Unpoison();
    exceptions_ = reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
    bottom_ = stack.data();
    size_ = stack.size();
    entry_ = entry;
    context_ = boost::context::detail::make_fcontext(
        stack.data() + stack.size(), stack.size(), [](Transfer transfer) {
          auto* from = static_cast<Fiber*>(transfer.data);
          Arrive(transfer, nullptr);
          from->target_->entry_();
        });
  }

  // Requires that this is the running fiber.
  void SwitchTo(Fiber& target) {
    if (exceptions_->caught != nullptr || exceptions_->uncaught != 0)
        [[unlikely]] {
      return SwitchWithExceptions(target);
    }
    Switch(target);
  }

 private:
  using Transfer = boost::context::detail::transfer_t;

  // The C++ ABI's record of the exceptions that a real thread is handling or
  // unwinding for. It is empty at every switch, so each fiber has its own.
  struct [[gnu::may_alias]] Exceptions {
    void* caught;
    unsigned uncaught;
  };

  [[gnu::noinline]] void SwitchWithExceptions(Fiber& target) {
    const Exceptions own = std::exchange(*exceptions_, {});
    Switch(target);
    *exceptions_ = own;
  }

  void Switch(Fiber& target) {
    target_ = &target;
    void* fake_stack = nullptr;
#ifdef LWSIM_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&fake_stack, target.bottom_, target.size_);
#endif
    Arrive(Jump(target.context_, this), fake_stack);
  }

#if defined(__x86_64__) && defined(__ELF__) && !defined(__CET__)
  // Boost's switch is entered by a call but left by a jump, after which the
  // processor mispredicts every return. Entering by a jump keeps them in step.
  [[gnu::naked, gnu::noinline]] static Transfer Jump(void* /*to*/,
                                                     void* /*data*/) {
    asm("lea 1f(%rip), %rax\n"
        "push %rax\n"
        "jmp jump_fcontext@PLT\n"
        "1: ret");
  }
#else
  static Transfer Jump(void* to, void* data) {
    return boost::context::detail::jump_fcontext(to, data);
  }
#endif

  static void Arrive(Transfer transfer, [[maybe_unused]] void* fake_stack) {
    auto* from = static_cast<Fiber*>(transfer.data);
    from->context_ = transfer.fctx;
#ifdef LWSIM_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(fake_stack, &from->bottom_, &from->size_);
#endif
  }

  // Frames that never returned have left their red zones behind.
  void Unpoison() {
#ifdef LWSIM_ADDRESS_SANITIZER
    if (entry_ != nullptr) __asan_unpoison_memory_region(bottom_, size_);
#endif
  }

  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local Exceptions*
      exceptions_ = nullptr;

  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* target_ = nullptr;
  void (*entry_)() = nullptr;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_FIBER_H_
