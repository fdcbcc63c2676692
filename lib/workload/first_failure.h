#ifndef LWSIM_LIB_WORKLOAD_FIRST_FAILURE_H_
#define LWSIM_LIB_WORKLOAD_FIRST_FAILURE_H_

#include <atomic>
#include <exception>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "base/exceptions.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

// Why a run's threads stopped. Later failures tend to follow from the first, so
// only that is kept. Keeping it takes no memory, which may be what ran out.
template <Platform P>
class FirstFailure {
 public:
  // Calls `step`, which returns a status, and notes how it fails. No exception
  // gets out, since the other threads still expect this one at their gates.
  // After one, `clean_up` releases whatever else they may be waiting for.
  template <class Step, class CleanUp = void (*)()>
  void Attempt(
      Step step, CleanUp clean_up = [] {}) {
    try {
      absl::Status status = step();
      if (!status.ok() && !has_happened_.exchange(true)) {
        status_ = std::move(status);
      }
    } catch (...) {
      if (!has_happened_.exchange(true)) thrown_ = std::current_exception();
      if (P::Context().held_count > 0) Strand();
      try {
        clean_up();
      } catch (...) {
        Strand();
      }
    }
  }

  bool has_happened() const { return has_happened_; }

  // Requires that the threads have been joined.
  absl::Status status() const {
    return thrown_ != nullptr ? StatusOfException(thrown_) : status_;
  }

 private:
  [[noreturn]] static void Strand() {
    P::Fail(absl::StrCat(StatusOfException(std::current_exception()).message(),
                         ", with locks held that nobody will release"));
  }

  std::atomic<bool> has_happened_{false};
  absl::Status status_;
  std::exception_ptr thrown_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_FIRST_FAILURE_H_
