#ifndef LWSIM_LIB_UNMODIFIED_GUEST_OPS_H_
#define LWSIM_LIB_UNMODIFIED_GUEST_OPS_H_

#include <chrono>

#include "lwsim/internal/lock_ops.h"
#include "unmodified/module.h"

namespace lwsim::internal::unmodified {

// An unmodified lock's calls, as a design's. A Host runs them on platform P,
// with Construct(lock), Destroy(lock) and Call(op, lock, pointer, number).
template <class P, class Host>
class GuestOps {
 public:
  // They are good for as long as `host` is.
  static LockOps Of(const lwsim_exports& exports, Host& host) {
    LockOps ops;
    const auto bind = [&](auto& call, lwsim_op_number op, auto* function) {
      if (exports.ops[op] != nullptr) call = {function, &host};
    };
    ops.platform = &type_tag<P>;
    ops.size = exports.size;
    ops.is_unmodified = true;
    ops.meets_stray_posts = exports.process_size != 0;
    ops.has_shared_mode = exports.ops[lwsim_op_lock_shared] != nullptr;
    ops.construct = {Construct, &host};
    ops.destroy = {Destroy, &host};
// NOLINTBEGIN(bugprone-macro-parentheses): `form` is a template.
#define LWSIM_BIND(call, op, form) \
  bind(ops.call, lwsim_op_##op, form<lwsim_op_##op>)
    // NOLINTEND(bugprone-macro-parentheses)
    LWSIM_BIND(lock[kExclusive], lock, Do);
    LWSIM_BIND(unlock[kExclusive], unlock, Do);
    LWSIM_BIND(try_lock[kExclusive], try_lock, Ask);
    if (!ops.has_shared_mode) {
      ops.lock[kShared] = ops.lock[kExclusive];
      ops.unlock[kShared] = ops.unlock[kExclusive];
      ops.try_lock[kShared] = ops.try_lock[kExclusive];
    } else {
      LWSIM_BIND(lock[kShared], lock_shared, Do);
      LWSIM_BIND(unlock[kShared], unlock_shared, Do);
      LWSIM_BIND(try_lock[kShared], try_lock_shared, Ask);
      LWSIM_BIND(try_lock_for[kShared], try_lock_shared_for, AskFor);
      LWSIM_BIND(try_upgrade, try_upgrade, Ask);
      LWSIM_BIND(downgrade, downgrade, Do);
    }
    LWSIM_BIND(try_lock_for[kExclusive], try_lock_for, AskFor);
    if (exports.ops[lwsim_op_lock_upgrade] != nullptr &&
        exports.ops[lwsim_op_unlock_upgrade] != nullptr) {
      LWSIM_BIND(lock_upgrade, lock_upgrade, Do);
      LWSIM_BIND(unlock_upgrade, unlock_upgrade, Do);
      LWSIM_BIND(upgrade, upgrade, Do);
    }
    LWSIM_BIND(acquire_or_wait, acquire_or_wait, Ask);
    LWSIM_BIND(acquire, acquire, Ask);
#undef LWSIM_BIND
    bind(ops.read_begin, lwsim_op_read_validate, ReadBegin);
    bind(ops.read_validate, lwsim_op_read_validate, ReadValidate);
    bind(ops.wait_for_var, lwsim_op_wait_for_var, WaitForVar);
    bind(ops.update_var, lwsim_op_update_var, UpdateVar);
    return ops;
  }

 private:
  static uint64_t Call(void* host, lwsim_op_number op, void* lock,
                       void* pointer = nullptr, uint64_t number = 0) {
    return static_cast<Host*>(host)->Call(op, lock, pointer, number);
  }
  static void Construct(void* lock, void* host) {
    static_cast<Host*>(host)->Construct(lock);
  }
  static void Destroy(void* lock, void* host) {
    static_cast<Host*>(host)->Destroy(lock);
  }
  template <lwsim_op_number kOp>
  static void Do(void* lock, void* host) {
    Call(host, kOp, lock);
  }
  template <lwsim_op_number kOp>
  static bool Ask(void* lock, void* host) {
    return Call(host, kOp, lock) != 0;
  }
  template <lwsim_op_number kOp>
  static bool AskFor(void* lock, std::chrono::nanoseconds timeout, void* host) {
    return Call(host, kOp, lock, nullptr,
                static_cast<uint64_t>(timeout.count())) != 0;
  }
  static uint64_t ReadBegin(void* lock, void* host) {
    return Call(host, lwsim_op_read_begin, lock);
  }
  static bool ReadValidate(void* lock, uint64_t version, void* host) {
    return Call(host, lwsim_op_read_validate, lock, nullptr, version) != 0;
  }
  static bool WaitForVar(void* lock, void* variable, uint64_t& value,
                         void* host) {
    return Call(host, lwsim_op_wait_for_var, lock, variable,
                AddressOf(&value)) != 0;
  }
  static void UpdateVar(void* lock, void* variable, uint64_t value,
                        void* host) {
    Call(host, lwsim_op_update_var, lock, variable, value);
  }
};

// Makes those of the calls that the lock has.
template <class Host>
void CallIfAny(Host& host, const lwsim_exports& exports, void* lock,
               std::initializer_list<lwsim_op_number> ops) {
  for (const lwsim_op_number op : ops) {
    if (exports.ops[op] != nullptr) host.Call(op, lock, nullptr, 0);
  }
}

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_GUEST_OPS_H_
