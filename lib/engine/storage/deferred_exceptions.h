#ifndef LWSIM_LIB_ENGINE_STORAGE_DEFERRED_EXCEPTIONS_H_
#define LWSIM_LIB_ENGINE_STORAGE_DEFERRED_EXCEPTIONS_H_

#include <atomic>
#include <exception>
#include <functional>
#include <utility>

#include "lwsim/platform.h"

namespace lwsim::internal {

// For a user's hook that is called in the middle of a protocol, where unwinding
// would leave locks held and other threads waiting. What it throws is kept
// until the thread's call of the structure has finished.
template <Platform P>
class DeferredExceptions {
 public:
  // `self` need not be constructed until the hook is called.
  template <class Argument>
  static std::function<void(Argument)> Around(
      DeferredExceptions* self, std::function<void(Argument)> hook) {
    if (!hook) return {};
    return [self, call = std::move(hook)](Argument argument) {
      try {
        call(argument);
      } catch (...) {
        std::exception_ptr& kept = P::template Local<Kept>().thrown;
        if (kept == nullptr) kept = std::current_exception();
        self->has_kept_any_.store(true, std::memory_order_relaxed);
      }
    };
  }

  // A thread needs to see only its own store, so this orders nothing.
  void Rethrow() const {
    if (has_kept_any_.load(std::memory_order_relaxed)) [[unlikely]] {
      RethrowOwn();
    }
  }

 private:
  struct Kept {
    std::exception_ptr thrown;
  };

  [[gnu::noinline]] static void RethrowOwn() {
    if (auto thrown = std::exchange(P::template Local<Kept>().thrown, {})) {
      std::rethrow_exception(thrown);
    }
  }

  std::atomic<bool> has_kept_any_{false};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_DEFERRED_EXCEPTIONS_H_
