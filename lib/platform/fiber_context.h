// The bare switch from one stack to another, under Fiber.

#ifndef LWSIM_LIB_PLATFORM_FIBER_CONTEXT_H_
#define LWSIM_LIB_PLATFORM_FIBER_CONTEXT_H_

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/sanitizers.h"

#ifdef LWSIM_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace lwsim::internal {

#if defined(__x86_64__) && defined(__LP64__) && defined(__ELF__) &&      \
    !defined(__CET__) && !defined(__AVX512F__) && !defined(__APX_F__) && \
    !defined(LWSIM_ADDRESS_SANITIZER)

// A simulation switches about twice for each lock that it acquires. Inline,
// a switch leaves the compiler to save only the registers that are in use.
class FiberContext {
 public:
  void Start(std::span<std::byte> stack, void (*entry)()) {
    // As if it had been called from address 0, where a backtrace ends.
    std::byte* top = stack.data() + stack.size();
    top -= reinterpret_cast<uintptr_t>(top) % 16 + sizeof(void*);
    std::memset(top, 0, sizeof(void*));
    registers_ = {entry, top, nullptr};
  }

  [[gnu::always_inline]] void SwitchTo(FiberContext& target) {
    Registers* from = &registers_;
    Registers* to = &target.registers_;
    asm volatile(
        "lea 1f(%%rip), %%rax\n"
        "mov %%rax, (%0)\n"
        "mov %%rsp, 8(%0)\n"
        "mov %%rbp, 16(%0)\n"
        "mov 8(%1), %%rsp\n"
        "mov 16(%1), %%rbp\n"
        "jmp *(%1)\n"
        "1:"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13",
          "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
          "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14",
          "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)",
          "st(7)", "cc", "memory");
  }

 private:
  struct Registers {
    void (*rip)();
    void* rsp;
    void* rbp;
  };

  Registers registers_{};
};

#else

// Boost.Context's, for other processors, more registers and AddressSanitizer.
class FiberContext {
 public:
  FiberContext() = default;
  FiberContext(const FiberContext&) = delete;
  FiberContext& operator=(const FiberContext&) = delete;
  ~FiberContext() { Unpoison(); }

  void Start(std::span<std::byte> stack, void (*entry)()) {
    Unpoison();
    bottom_ = stack.data();
    size_ = stack.size();
    entry_ = entry;
    context_ = boost::context::detail::make_fcontext(
        stack.data() + stack.size(), stack.size(), [](Transfer transfer) {
          auto* from = static_cast<FiberContext*>(transfer.data);
          Arrive(transfer, nullptr);
          from->target_->entry_();
        });
  }

  void SwitchTo(FiberContext& target) {
    target_ = &target;
    void* fake_stack = nullptr;
#ifdef LWSIM_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&fake_stack, target.bottom_, target.size_);
#endif
    Arrive(boost::context::detail::jump_fcontext(target.context_, this),
           fake_stack);
  }

 private:
  using Transfer = boost::context::detail::transfer_t;

  static void Arrive(Transfer transfer, [[maybe_unused]] void* fake_stack) {
    auto* from = static_cast<FiberContext*>(transfer.data);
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

  boost::context::detail::fcontext_t context_ = nullptr;
  FiberContext* target_ = nullptr;
  void (*entry_)() = nullptr;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
};

#endif

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_FIBER_CONTEXT_H_
