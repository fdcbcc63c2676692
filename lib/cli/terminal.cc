#include "cli/terminal.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "absl/strings/str_format.h"
#include "base/output_file.h"

namespace lwsim::internal {
namespace {

constexpr std::array kSignals = {SIGINT,  SIGTERM, SIGHUP,  SIGXCPU,
                                 SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM,
                                 SIGABRT, SIGXFSZ, SIGPIPE};

std::atomic<int> interrupted_by{0};
std::atomic<int64_t> interrupted_at_ns{0};
std::atomic<bool> has_work_to_save{true};

// By the signal itself, so that a shell's loop stops too.
void DieOf(int signal) {
  RemoveDraftsFromSignalHandler();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void AskToStop(int signal) {
  const int64_t now =
      std::chrono::steady_clock::now().time_since_epoch().count();
  int64_t first = 0;
  interrupted_by = signal;
  // timeout(1) sends its signal twice at once; a person who insists is slower.
  const bool insists = !interrupted_at_ns.compare_exchange_strong(first, now) &&
                       now - first > std::nano::den / 4;
  if (insists || !has_work_to_save) DieOf(signal);
}

void Handle(int signal) {
  switch (signal) {
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
    case SIGXCPU:
      return AskToStop(signal);
    case SIGABRT:
      RemoveDraftsFromSignalHandler();
      _exit(1);
    case SIGXFSZ:
      return;
    default:
      if (signal != SIGPIPE || !has_work_to_save) DieOf(signal);
  }
}

}  // namespace

SignalScope::SignalScope() : previous_(kSignals.size()) {
  ReserveStandardStreams();
  interrupted_by = 0;
  interrupted_at_ns = 0;
  has_work_to_save = true;
  struct sigaction action = {};
  action.sa_handler = Handle;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    const bool is_under_nohup =
        kSignals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!is_under_nohup) sigaction(kSignals[i], &action, nullptr);
  }
}

SignalScope::~SignalScope() {
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], &previous_[i], nullptr);
  }
}

bool Interrupted() { return interrupted_by != 0; }

void DieIfInterrupted() {
  has_work_to_save = false;
  if (Interrupted()) DieOf(interrupted_by);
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
