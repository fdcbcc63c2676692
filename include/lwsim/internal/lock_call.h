#ifndef LWSIM_INTERNAL_LOCK_CALL_H_
#define LWSIM_INTERNAL_LOCK_CALL_H_

#include <cstddef>
#include <type_traits>

namespace lwsim::internal {

template <class Signature>
class LockCall;

// A function pointer, with a context for a lock that is loaded at run time. It
// is on every acquisition's path, where std::function would cost more.
template <class Result, class... Arguments>
class LockCall<Result(Arguments...)> {
 public:
  using Function = Result (*)(Arguments..., void* context);

  LockCall() = default;
  LockCall(Function function, void* context)
      : function_(function), context_(context) {}
  template <class Lambda>
  requires std::is_empty_v<Lambda> && std::is_class_v<Lambda>
  // NOLINTNEXTLINE(google-explicit-constructor): as std::function
  LockCall(Lambda /*lambda*/) : function_(&Call<Lambda>) {}

  [[gnu::always_inline]] Result operator()(Arguments... arguments) const {
    return function_(arguments..., context_);
  }
  bool operator==(std::nullptr_t) const { return function_ == nullptr; }

 private:
  template <class Lambda>
  static Result Call(Arguments... arguments, void* /*context*/) {
    return Lambda()(arguments...);
  }

  Function function_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_CALL_H_
