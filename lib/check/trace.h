#ifndef LWSIM_LIB_CHECK_TRACE_H_
#define LWSIM_LIB_CHECK_TRACE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lwsim/internal/model_atomic.h"

namespace lwsim::internal::check {

// The steps of one execution, in words. No host address appears in them.
class Trace {
 public:
  // For code whose sites are addresses, and whose data has debugging
  // information. Each returns "" for what it does not know.
  struct Symbols {
    std::function<std::string(Site)> line;  // "file:line".
    std::function<std::string(Site)> source;
    std::function<std::string(const void* address, size_t size)> place;
  };

  void UseSymbols(Symbols symbols) { symbols_ = std::move(symbols); }
  void Label(const void* address, size_t size, std::string_view name);

  void Add(size_t thread, Site site, std::string text,
           const void* address = nullptr, size_t size = 0);
  // "<name> <place> <values> (<order>)".
  void AddAtomic(size_t thread, const AtomicCall& call, const void* address,
                 size_t size, const std::string& values);

  // A size of 0 asks for the whole object, and not its first member.
  std::string Place(const void* address, size_t size = 1);
  std::string Value(uint64_t bits);
  static std::string Who(size_t thread);

  // Such as "step 4", for the thread's last plain access of the address.
  std::string LastAccess(size_t thread, const void* address,
                         bool only_writes) const;
  std::string LastLine(size_t thread) const;

  // Says how to name the places that have only numbers. Empty if none has.
  std::string Legend() const;

  size_t size() const { return steps_.size(); }
  // A long one loses its middle.
  std::string ToString() const;

 private:
  struct Step {
    size_t thread;
    std::string line;
    std::string source;
    std::string text;
    uintptr_t address;
    size_t size;
  };
  struct Range {
    uintptr_t start;
    size_t size;
    std::string name;
  };

  std::string Line(Site site) const;

  Symbols symbols_;
  std::vector<Step> steps_;
  std::vector<Range> labels_;
  std::map<uintptr_t, size_t> unlabelled_;  // Numbered as they appear.
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_TRACE_H_
