#ifndef LWSIM_LIB_PLATFORM_FIBER_H_
#define LWSIM_LIB_PLATFORM_FIBER_H_

#include <cxxabi.h>

#include <cstddef>
#include <span>
#include <utility>

#include "platform/fiber_context.h"

namespace lwsim::internal {

// A stack and a saved place on it. It is not boost::context::fiber, which
// throws through the stack of one that is destroyed alive: a deadlocked thread
// is full of guards that must not run. A fiber must not change the rounding
// mode, which it may share with the others.
class Fiber {
 public:
  // Stands for the real thread's own stack.
  Fiber() = default;
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // The next switch to this fiber calls entry, which must not return.
  void Start(std::span<std::byte> stack, void (*entry)()) {
    exceptions_ = reinterpret_cast<Exceptions*>(abi::__cxa_get_globals());
    context_.Start(stack, entry);
  }

  // Requires that this is the running fiber.
  void SwitchTo(Fiber& target) {
    if (exceptions_->caught != nullptr || exceptions_->uncaught != 0)
        [[unlikely]] {
      return SwitchWithExceptions(target);
    }
    context_.SwitchTo(target.context_);
  }

 private:
  // The C++ ABI's record of the exceptions that a real thread is handling or
  // unwinding for. It is empty at every switch, so each fiber has its own.
  struct [[gnu::may_alias]] Exceptions {
    void* caught;
    unsigned uncaught;
  };

  [[gnu::noinline]] void SwitchWithExceptions(Fiber& target) {
    const Exceptions own = std::exchange(*exceptions_, {});
    context_.SwitchTo(target.context_);
    *exceptions_ = own;
  }

  [[gnu::tls_model(
      "initial-exec")]] static inline constinit thread_local Exceptions*
      exceptions_ = nullptr;

  FiberContext context_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_FIBER_H_
