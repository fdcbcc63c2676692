#include "platform/overflow_watch.h"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local const OverflowWatch*
    innermost_watch = nullptr;

struct sigaction earlier_fault_action;

}  // namespace

absl::Status CheckStackBytes(size_t bytes) {
  return CheckRange("stack_bytes", static_cast<int64_t>(bytes), 128 << 10,
                    1 << 30);
}

OverflowWatch::OverflowWatch(const char* platform, const char* remedy)
    : platform_(platform),
      remedy_(remedy),
      outer_(std::exchange(innermost_watch, this)) {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action = {};
    action.sa_sigaction = OnFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return sigaction(SIGSEGV, &action, &earlier_fault_action);
  }();
  // The handler cannot run on the stack that is full.
  stack_t present = {};
  sigaltstack(nullptr, &present);
  if ((present.ss_flags & SS_DISABLE) == 0) return;
  const stack_t lent = {signal_stack_.data(), 0, signal_stack_.size()};
  lends_signal_stack_ = sigaltstack(&lent, nullptr) == 0;
}

OverflowWatch::~OverflowWatch() {
  const stack_t none = {nullptr, SS_DISABLE, 0};
  if (lends_signal_stack_) sigaltstack(&none, nullptr);
  innermost_watch = outer_;
}

void OverflowWatch::OnFault(int signal, siginfo_t* fault, void* context) {
  if (innermost_watch != nullptr) {
    innermost_watch->AbortIfOverflow(fault->si_addr);
  }
  if ((earlier_fault_action.sa_flags & SA_SIGINFO) != 0) {
    return earlier_fault_action.sa_sigaction(signal, fault, context);
  }
  sigaction(signal, &earlier_fault_action, nullptr);
  std::raise(signal);
}

void OverflowWatch::AbortIfOverflow(const void* address) const {
  constexpr size_t kLargeFrame = size_t{1} << 20;  // It may skip the guard.
  const auto depth = [address](const WatchedStack& stack) {
    return reinterpret_cast<uintptr_t>(stack.top) -
           reinterpret_cast<uintptr_t>(address);
  };
  const WatchedStack* full = nullptr;
  for (const WatchedStack& stack : stacks_) {
    if (depth(stack) < stack.size + kLargeFrame &&
        (full == nullptr || depth(stack) < depth(*full))) {
      full = &stack;
    }
  }
  if (full == nullptr) return;
  // Nothing here may allocate.
  std::array<char, 32> who = {"the main thread"};
  if (full->thread != WatchedStack::kMain) {
    absl::SNPrintF(who.data(), who.size(), "thread %d", full->thread);
  }
  std::array<char, 256> line{};
  absl::SNPrintF(line.data(), line.size(),
                 "lwsim: stack overflow: %s of lwsim::%s has used all %d kB of "
                 "its stack; %s\n",
                 who.data(), platform_, full->size >> 10, remedy_);
  std::ignore = write(STDERR_FILENO, line.data(), std::strlen(line.data()));
  std::abort();
}

}  // namespace lwsim::internal
