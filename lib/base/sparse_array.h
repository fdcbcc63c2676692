#ifndef LWSIM_LIB_BASE_SPARSE_ARRAY_H_
#define LWSIM_LIB_BASE_SPARSE_ARRAY_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>

namespace lwsim::internal {

// Pointers by a 26-bit index, null until they are set. It takes memory only
// around those that are. Reads may overlap anything; writes must not overlap
// one another.
template <class T>
class SparseArray {
 public:
  // The acquires pair with the releases in Set, and so publish what is there.
  T* Find(uint32_t index) const {
    const Middle* middle =
        top_.slots[index >> 2 * kBits].load(std::memory_order_acquire);
    if (middle == nullptr) return nullptr;
    const Leaf* leaf = middle->slots[(index >> kBits) % kWidth].load(
        std::memory_order_acquire);
    return leaf != nullptr
               ? leaf->slots[index % kWidth].load(std::memory_order_acquire)
               : nullptr;
  }

  void Set(uint32_t index, T* value) {
    Below(
        Below(top_.slots[index >> 2 * kBits]).slots[(index >> kBits) % kWidth])
        .slots[index % kWidth]
        .store(value, std::memory_order_release);
  }

  // Calls visit(index, value) for each that is set, in order.
  template <class Visit>
  void ForEach(Visit visit) const {
    top_.ForEach(0, [&](uint32_t high, const Middle* middle) {
      middle->ForEach(high, [&](uint32_t rest, const Leaf* leaf) {
        leaf->ForEach(rest, visit);
      });
    });
  }

  ~SparseArray() {
    top_.ForEach(0, [](uint32_t /*high*/, Middle* middle) {
      middle->ForEach(0, [](uint32_t /*rest*/, Leaf* leaf) { delete leaf; });
      delete middle;
    });
  }

 private:
  static constexpr uint32_t kBits = 9;
  static constexpr uint32_t kWidth = 1 << kBits;

  template <class Child, uint32_t kSize = kWidth>
  struct Node {
    template <class Visit>
    void ForEach(uint32_t prefix, Visit visit) const {
      for (uint32_t i = 0; i < kSize; ++i) {
        if (Child* child = slots[i].load(std::memory_order_acquire))
          visit(prefix << kBits | i, child);
      }
    }

    std::array<std::atomic<Child*>, kSize> slots{};
  };
  using Leaf = Node<T>;
  using Middle = Node<Leaf>;

  template <class Child>
  static Child& Below(std::atomic<Child*>& slot) {
    if (slot.load(std::memory_order_relaxed) == nullptr)
      slot.store(new Child(), std::memory_order_release);
    return *slot.load(std::memory_order_relaxed);
  }

  Node<Middle, kWidth / 2> top_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_SPARSE_ARRAY_H_
