#ifndef LWSIM_LIB_PLATFORM_SINGLETONS_H_
#define LWSIM_LIB_PLATFORM_SINGLETONS_H_

#include <cstddef>
#include <utility>
#include <vector>

namespace lwsim::internal {

// The objects behind P::Singleton, on a platform that makes machines anew.
class Singletons {
 public:
  template <class P>
  void* Get(const void* type, size_t size) {
    for (const auto& [known, address] : objects_) {
      if (known == type) return address;
    }
    void* address = objects_.emplace_back(type, P::Allocate(size)).second;
    P::Label(address, size, "locks' shared tables");
    return address;
  }
  void Clear() { objects_.clear(); }

 private:
  std::vector<std::pair<const void*, void*>> objects_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_SINGLETONS_H_
