#ifndef LWSIM_LOCK_DESIGN_H_
#define LWSIM_LOCK_DESIGN_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "lwsim/check_platform.h"
#include "lwsim/internal/lock_ops.h"
#include "lwsim/platform.h"
#include "lwsim/sim.h"

#define LWSIM_INTERNAL_PASTE(a, b) a##b
#define LWSIM_INTERNAL_JOIN(a, b) LWSIM_INTERNAL_PASTE(a, b)

namespace lwsim {
namespace internal {
struct DesignAccess;
}  // namespace internal

// A lock design as a value, so that the structures can take a user's lock
// without being compiled again.
//
//   options.lock = lwsim::LockDesign::Of<TicketLock>("TicketLock");
//
// A design is a class template over a Platform, default-constructible, with
// lock and unlock. lock_shared, unlock_shared and the try_ forms are optional;
// without a shared mode, shared acquisitions are exclusive.
class LockDesign {
 public:
  // The server's own lock.
  LockDesign() = default;

  // Leave the second parameter be. Without it, g++ 12 takes two files' private
  // designs of one name for the same (GCC bug 70413).
  template <template <class...> class Design, class = Design<Native>>
  static LockDesign Of(std::string name) {
    return LockDesign(std::move(name),
                      {internal::LockOps::Of<Native, Design<Native>>(),
                       internal::LockOps::Of<Sim, Design<Sim>>(),
                       internal::LockOps::Of<Check, Design<Check>>()});
  }

  const std::string& name() const { return name_; }

 private:
  friend internal::DesignAccess;

  LockDesign(std::string name, std::vector<internal::LockOps> ops)
      : name_(std::move(name)), ops_(std::move(ops)) {}

  std::string name_;
  std::vector<internal::LockOps> ops_;  // One per platform.
  // As in 2011, so that two neighbours share a cache line.
  size_t padding_ = 32;
};

// Makes a design available by its name to RunOptions::locks and to `--lock`.
// Fails if the name is empty or, in any letter case, taken. Thread-safe.
absl::Status RegisterLockDesign(const LockDesign& design);

}  // namespace lwsim

#endif  // LWSIM_LOCK_DESIGN_H_
