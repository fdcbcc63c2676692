// Finds out, in C++11, which calls a lock's type allows. adapter.cc writes the
// LWSIM_FORM and LWSIM_OP lines that follow it.

#include <chrono>
#include <new>
#include <utility>

template <int kRank>
struct lwsim_rank : lwsim_rank<kRank - 1> {};
template <>
struct lwsim_rank<0> {};

// One way to spell a call. The highest rank that compiles is used.
#define LWSIM_FORM(name, rank, ...)                                     \
  template <class L>                                                    \
  static auto lwsim_##name(L* lock, unsigned long lwsim_number,         \
                           lwsim_rank<rank>)                            \
      ->decltype(static_cast<unsigned long>(__VA_ARGS__)) {             \
    return (void)lwsim_number, static_cast<unsigned long>(__VA_ARGS__); \
  }

// After it, LWSIM_FIND(name) is the call as an lwsim_op, or null.
#define LWSIM_OP(name)                                                         \
  template <class L>                                                           \
  static unsigned long lwsim_call_##name(void* at, void*, unsigned long n) {   \
    return lwsim_##name(static_cast<L*>(at), n, lwsim_rank<2>());              \
  }                                                                            \
  template <class L>                                                           \
  static auto lwsim_has_##name(int)->decltype(lwsim_##name(std::declval<L*>(), \
                                                           0,                  \
                                                           lwsim_rank<2>()),   \
                                              std::true_type());               \
  template <class L>                                                           \
  static std::false_type lwsim_has_##name(long);                               \
  template <class L>                                                           \
  constexpr lwsim_op lwsim_find_##name(std::true_type) {                       \
    return lwsim_call_##name<L>;                                               \
  }                                                                            \
  template <class L>                                                           \
  constexpr lwsim_op lwsim_find_##name(std::false_type) {                      \
    return nullptr;                                                            \
  }

#define LWSIM_HAS(name) decltype(lwsim_has_##name<lwsim_type>(0))
#define LWSIM_FIND(name) lwsim_find_##name<lwsim_type>(LWSIM_HAS(name)())
