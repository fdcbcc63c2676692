#include "unmodified/stray_code.h"

#include <sys/time.h>
#include <ucontext.h>

#include "platform/overflow_watch.h"
#include "unmodified/checked_thread.h"

namespace lwsim::internal::unmodified {
namespace {

// A handler cannot switch fibers, so it returns into this.
[[noreturn]] void AbandonCall(uintptr_t code, int64_t signal) {
  auto& self = static_cast<CheckedThread&>(*GuestThread::current);
  if (signal == SIGVTALRM) {
    self.Abandon(
        code, check::Verdict::kLivelock,
        "loops for ever without looking at anything that is shared; a "
        "variable that is neither atomic nor volatile is read only once");
  }
  self.Abandon(code, check::Verdict::kFailed,
               signal == SIGFPE   ? "divides by zero"
               : signal == SIGILL ? "aborts"
                                  : "crashes on a bad address");
}

// In CPU time, so that a busy machine raises no alarm.
void SetTimer(suseconds_t period_us) {
  const itimerval timer = {{0, period_us}, {0, period_us}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

StrayCodeWatch::StrayCodeWatch() {
  // The first of these installs a handler, which must not displace ours.
  const OverflowWatch first("Check", "");
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &action, &previous_[i]);
  SetTimer(200'000);
}

StrayCodeWatch::~StrayCodeWatch() {
  SetTimer(0);
  for (size_t i = 0; i < kSignals.size(); ++i)
    sigaction(kSignals[i], &previous_[i], nullptr);
}

void StrayCodeWatch::OnSignal(int signal, siginfo_t* /*info*/,
                              [[maybe_unused]] void* context) {
#ifdef __x86_64__
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const GuestThread* self = GuestThread::current;
  const bool is_in_call = check::Execution::Current() != nullptr &&
                          self != nullptr && self->is_in_call();
  const auto code = static_cast<uintptr_t>(registers[REG_RIP]);
  if (signal == SIGVTALRM) {
    const bool is_stuck = has_progressed_ == 0 && is_in_call &&
                          self->module().whole().Contains(code);
    has_progressed_ = 0;
    if (!is_stuck) return;
  }
  if (is_in_call) {
    // Its own stack may be full, and it will never need the top of it again.
    registers[REG_RSP] =
        static_cast<greg_t>(self->stack_at_call() / 16 * 16 - 1024 - 8);
    registers[REG_RDI] = static_cast<greg_t>(code);
    registers[REG_RSI] = signal;
    registers[REG_RIP] = reinterpret_cast<greg_t>(AbandonCall);
    return;
  }
#endif
  if (signal != SIGVTALRM) std::signal(signal, SIG_DFL);
}

}  // namespace lwsim::internal::unmodified
