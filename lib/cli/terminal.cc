#include "cli/terminal.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_format.h"

namespace lwsim::internal {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGABRT, SIGXFSZ};

std::atomic<int64_t> interrupted_at_ns{0};

void Handle(int signal) {
  if (signal == SIGXFSZ) return;
  if (signal == SIGABRT) _exit(1);
  const int64_t now =
      std::chrono::steady_clock::now().time_since_epoch().count();
  int64_t first = 0;
  // timeout(1) sends its signal twice at once; a person who insists is slower.
  if (!interrupted_at_ns.compare_exchange_strong(first, now) &&
      now - first > std::nano::den / 4) {
    _exit(128 + signal);
  }
}

}  // namespace

SignalScope::SignalScope() {
  interrupted_at_ns = 0;
  struct sigaction action = {};
  action.sa_handler = Handle;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], &action, &previous_[i]);
  }
}

SignalScope::~SignalScope() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], &previous_[i], nullptr);
  }
}

bool Interrupted() { return interrupted_at_ns != 0; }

void DieIfInterrupted() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
}

void StatusLine::Clear() {
  if (shown_.time_since_epoch().count() != 0) std::fputs("\r\33[K", stderr);
  shown_ = {};
}

void StatusLine::Show(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_ < std::chrono::milliseconds(250) ||
      isatty(STDERR_FILENO) == 0) {
    return;
  }
  shown_ = now;
  absl::FPrintF(stderr, "\r%s\33[K", std::string(text));
}

absl::Status Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
      std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::UnavailableError("cannot write to standard output: " +
                                std::generic_category().message(errno));
}

}  // namespace lwsim::internal
