#ifndef LWSIM_LIB_PLATFORM_OVERFLOW_WATCH_H_
#define LWSIM_LIB_PLATFORM_OVERFLOW_WATCH_H_

#include <array>
#include <csignal>
#include <cstddef>
#include <span>

#include "absl/status/status.h"

namespace lwsim::internal {

// Of the option `stack_bytes`, on any platform.
absl::Status CheckStackBytes(size_t bytes);

struct WatchedStack {
  static constexpr int kMain = -1;

  const void* top = nullptr;
  size_t size = 0;
  int thread = kMain;
};

// While it exists, an overflow of a watched stack on the calling real thread
// aborts with the thread's number and the stack's size. It cannot give a status
// instead, since the thread may have stopped inside malloc. Any other SIGSEGV
// goes to the handler that was there before.
class OverflowWatch {
 public:
  // The message names the `platform`, and ends with the `remedy`.
  OverflowWatch(const char* platform, const char* remedy);
  OverflowWatch(const OverflowWatch&) = delete;
  OverflowWatch& operator=(const OverflowWatch&) = delete;
  ~OverflowWatch();

  // Each must lie above a guard. The caller keeps the list.
  void Watch(std::span<const WatchedStack> stacks) { stacks_ = stacks; }

 private:
  static void OnFault(int signal, siginfo_t* fault, void* context);
  void AbortIfOverflow(const void* address) const;

  const char* const platform_;
  const char* const remedy_;
  const OverflowWatch* const outer_;
  std::span<const WatchedStack> stacks_;
  bool lends_signal_stack_ = false;
  std::array<std::byte, size_t{32} << 10> signal_stack_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_OVERFLOW_WATCH_H_
