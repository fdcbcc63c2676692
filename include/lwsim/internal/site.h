#ifndef LWSIM_INTERNAL_SITE_H_
#define LWSIM_INTERNAL_SITE_H_

namespace lwsim::internal {

// The caller's source line, for platforms that report steps. It stands in for
// std::source_location, which clang 14 lacks.
struct Site {
  static constexpr Site Here(const char* file = __builtin_FILE(),
                             int line = __builtin_LINE()) {
    return {file, line};
  }

  const char* file;
  int line;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SITE_H_
