// The command's dealings with the person who runs it.

#ifndef LWSIM_LIB_CLI_TERMINAL_H_
#define LWSIM_LIB_CLI_TERMINAL_H_

#include <array>
#include <chrono>
#include <csignal>
#include <string_view>

#include "absl/status/status.h"

namespace lwsim::internal {

// While one lives, a first SIGINT or SIGTERM only sets Interrupted, and a
// broken invariant, which has printed its message, exits with status 1. A write
// past the limit on a file's size fails, as on a full disk, and does not kill.
class SignalScope {
 public:
  SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  ~SignalScope();

 private:
  std::array<struct sigaction, 4> previous_{};
};

bool Interrupted();

// For a command that has nothing to save: until the scope ends, the first
// SIGINT or SIGTERM ends the program.
void DieIfInterrupted();

// One line on standard error, rewritten in place. It is shown only on a
// terminal, and is gone once this is destroyed.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { Clear(); }

  // Does nothing if the last line is still fresh.
  void Show(std::string_view text);
  void Clear();

 private:
  std::chrono::steady_clock::time_point shown_{};
};

// To standard output. Fails if it cannot all be written.
absl::Status Print(std::string_view text);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_TERMINAL_H_
