// The registry of lock designs, and the inside of a LockDesign.

#ifndef LWSIM_LIB_LOCKS_DESIGNS_H_
#define LWSIM_LIB_LOCKS_DESIGNS_H_

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/internal/lock_ops.h"
#include "lwsim/lock_design.h"
#include "stats/lock_table.h"

namespace lwsim::internal {

struct DesignAccess {
  // One that exists on a single platform.
  static LockDesign Of(std::string name, const LockOps& ops) {
    return LockDesign(std::move(name), {ops});
  }

  // Empty for the server's own lock.
  static std::span<const LockOps> OpsOf(const LockDesign& design) {
    return design.ops_;
  }

  // Null for the server's own lock.
  template <Platform P>
  static const LockOps* Find(const LockDesign& design) {
    for (const LockOps& ops : design.ops_) {
      if (ops.platform == &type_tag<P>) return &ops;
    }
    return nullptr;
  }

  // The same design, with each lock of an array in a multiple of `bytes`.
  static LockDesign Padded(LockDesign design, size_t bytes) {
    design.padding_ = bytes;
    return design;
  }
  static size_t PaddedSize(const LockDesign& design, size_t size) {
    return (size + design.padding_ - 1) / design.padding_ * design.padding_;
  }
};

struct RegisteredDesign {
  LockDesign design;
  std::string description;
};

// The library's designs, then the user's.
std::vector<RegisteredDesign> RegisteredDesigns();

// By name, in any letter case.
absl::StatusOr<LockDesign> FindDesign(std::string_view name);

// Compiles a design whose name has a colon, as in FILE:TYPE. The command sets
// it, since lwsim::lwsim does not have the libraries that it needs.
using DesignLoader = absl::StatusOr<LockDesign> (*)(std::string_view name,
                                                    bool is_simulated);
void SetDesignLoader(DesignLoader loader);
absl::StatusOr<LockDesign> FindOrLoadDesign(std::string_view name,
                                            bool is_simulated);

// The name of that mode's try_ form if the design lacks it, or else "".
std::string_view MissingTryForm(const LockDesign& design, LockMode mode);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_DESIGNS_H_
