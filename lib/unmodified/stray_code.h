#ifndef LWSIM_LIB_UNMODIFIED_STRAY_CODE_H_
#define LWSIM_LIB_UNMODIFIED_STRAY_CODE_H_

#include <array>
#include <csignal>
#include <ctime>

namespace lwsim::internal::unmodified {

// While it lasts, a checked lock that crashes, or that loops with no hook in
// the loop, has a fault like any other. Without it, the process would die or
// hang. There may be one at a time, and it is for the thread that made it.
class StrayCodeWatch {
 public:
  StrayCodeWatch();
  StrayCodeWatch(const StrayCodeWatch&) = delete;
  StrayCodeWatch& operator=(const StrayCodeWatch&) = delete;
  ~StrayCodeWatch();

  static void NoteProgress() { has_progressed_ = 1; }

 private:
  static constexpr std::array kSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL,
                                          SIGVTALRM};

  static void OnSignal(int signal, siginfo_t* info, void* context);

  static inline volatile std::sig_atomic_t has_progressed_ = 0;
  std::array<struct sigaction, kSignals.size()> previous_{};
};

}  // namespace lwsim::internal::unmodified

#endif  // LWSIM_LIB_UNMODIFIED_STRAY_CODE_H_
