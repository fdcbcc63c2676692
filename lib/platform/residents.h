#ifndef LWSIM_LIB_PLATFORM_RESIDENTS_H_
#define LWSIM_LIB_PLATFORM_RESIDENTS_H_

#include <memory>
#include <utility>
#include <vector>

#include "lwsim/internal/lifetime.h"

namespace lwsim::internal {

// The structures in the memory of a machine that their owners may outlive.
class Residents {
 public:
  void Add(std::shared_ptr<Lifetime> lifetime) {
    if (lifetimes_.size() == lifetimes_.capacity()) {
      std::erase_if(lifetimes_, [](auto& one) { return one.use_count() == 1; });
    }
    lifetimes_.push_back(std::move(lifetime));
  }

  // Call before the memory goes. Structures whose threads were stopped in
  // mid-call are not intact, and are dropped without running destructors.
  void Evict(bool are_intact) {
    for (; !lifetimes_.empty(); lifetimes_.pop_back()) {
      Lifetime& lifetime = *lifetimes_.back();
      lifetime.ended_with_machine = true;
      if (are_intact) lifetime.Destroy();
      lifetime.state = nullptr;
    }
  }

 private:
  std::vector<std::shared_ptr<Lifetime>> lifetimes_;  // Oldest first.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_RESIDENTS_H_
