// Lets a structure and its handles notice that their shared state is gone:
// destroyed, or ended with the simulation or the checked schedule that held it.

#ifndef LWSIM_INTERNAL_LIFETIME_H_
#define LWSIM_INTERNAL_LIFETIME_H_

#include <memory>
#include <string>
#include <utility>

namespace lwsim::internal {

// Every call reads it, so it shares no cache line with its reference count.
struct alignas(64) Lifetime {
  void Destroy() {
    if (state != nullptr) destroy(std::exchange(state, nullptr));
  }

  void* state = nullptr;  // Null once it is gone.
  void (*destroy)(void* state) = nullptr;
  const char* name = nullptr;
  bool ended_with_machine = false;
};

// `lifetime` is null for a handle that was moved from.
std::string DescribeUseAfterEnd(const Lifetime* lifetime);

// A pointer to a structure's state, which stops the run if it is used too late.
template <class P, class State>
class Borrowed {
 public:
  Borrowed() = default;
  // With no move, a source stays usable, as a bare pointer would.
  Borrowed(const Borrowed&) = default;
  Borrowed& operator=(const Borrowed&) = default;
  ~Borrowed() = default;

  [[gnu::always_inline]] State& operator*() const {
    if (lifetime_ == nullptr || lifetime_->state == nullptr) [[unlikely]] {
      Fail();
    }
    return *static_cast<State*>(lifetime_->state);
  }
  [[gnu::always_inline]] State* operator->() const { return &**this; }

  // False if it was moved from, or its whole machine is gone.
  bool NeedsCleanUp() const {
    return lifetime_ != nullptr && !lifetime_->ended_with_machine;
  }

 protected:
  std::shared_ptr<Lifetime> lifetime_;

 private:
  [[noreturn, gnu::noinline]] void Fail() const {
    P::Fail(DescribeUseAfterEnd(lifetime_.get()));
  }
};

template <class P, class State>
class Owned : public Borrowed<P, State> {
 public:
  Owned(const char* name, std::unique_ptr<State> state) {
    this->lifetime_ = std::make_shared<Lifetime>();
    if constexpr (requires { P::Adopt(this->lifetime_); }) {
      P::Adopt(this->lifetime_);
    }
    *this->lifetime_ = {state.release(),
                        [](void* at) { delete static_cast<State*>(at); }, name};
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { this->lifetime_->Destroy(); }
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LIFETIME_H_
