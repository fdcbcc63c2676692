#ifndef LWSIM_INTERNAL_THREAD_LOCALS_H_
#define LWSIM_INTERNAL_THREAD_LOCALS_H_

#include <array>
#include <cstddef>
#include <new>

namespace lwsim::internal {

// Its address identifies the type.
template <class T>
inline char type_tag;

// One thread's objects, one per type, each built on first use. The first few
// small ones live inline, so that a lock's slow path does not allocate.
class ThreadLocals {
 public:
  ThreadLocals() = default;
  ThreadLocals(const ThreadLocals&) = delete;
  ThreadLocals& operator=(const ThreadLocals&) = delete;
  ~ThreadLocals() { Clear(); }

  void Clear() {
    while (Node* node = first_) {
      first_ = node->next;
      node->destroy(node, IsInline(node));
    }
    used_ = 0;
  }

  template <class T>
  T& Get() {
    for (Node* node = first_; node != nullptr; node = node->next) {
      if (node->type == &type_tag<T>) {
        return static_cast<Holder<T>*>(node)->value;
      }
    }
    return Add<T>();
  }

 private:
  static constexpr size_t kInlineAlignment = 64;

  struct Node {
    const void* type;
    void (*destroy)(Node* node, bool is_inline);
    Node* next;
  };
  template <class T>
  struct Holder : Node {
    T value{};
  };

  template <class T>
  T& Add() {
    using H = Holder<T>;
    const size_t start = (used_ + alignof(H) - 1) / alignof(H) * alignof(H);
    H* holder = nullptr;
    if (alignof(H) <= kInlineAlignment && start + sizeof(H) <= bytes_.size()) {
      used_ = start + sizeof(H);
      holder = new (&bytes_[start]) H();
    } else {
      holder = new H();
    }
    holder->type = &type_tag<T>;
    holder->destroy = [](Node* node, bool is_inline) {
      if (is_inline) {
        static_cast<H*>(node)->~H();
      } else {
        delete static_cast<H*>(node);
      }
    };
    holder->next = first_;
    first_ = holder;
    return holder->value;
  }

  bool IsInline(const Node* node) const {
    return reinterpret_cast<size_t>(node) -
               reinterpret_cast<size_t>(bytes_.data()) <
           bytes_.size();
  }

  alignas(kInlineAlignment) std::array<std::byte, 1024> bytes_;
  size_t used_ = 0;
  Node* first_ = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_THREAD_LOCALS_H_
