// The command's dealings with the person who runs it.

#ifndef LWSIM_LIB_CLI_TERMINAL_H_
#define LWSIM_LIB_CLI_TERMINAL_H_

#include <chrono>
#include <csignal>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace lwsim::internal {

// How the process meets signals while a command runs. A first request to stop
// (Ctrl-C, SIGTERM, a hang-up or the limit on CPU time) only sets Interrupted,
// and a second ends the program. A broken invariant, which has printed its
// message, exits with status 1. A write to a closed pipe, or past the limit on
// a file's size, fails as on a full disk. No way out leaves a draft of a file.
class SignalScope {
 public:
  SignalScope();
  SignalScope(const SignalScope&) = delete;
  SignalScope& operator=(const SignalScope&) = delete;
  ~SignalScope();

 private:
  std::vector<struct sigaction> previous_;
};

bool Interrupted();

// For a command that has nothing to save: until the scope ends, the first
// request to stop ends the program, and so does a closed pipe.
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
