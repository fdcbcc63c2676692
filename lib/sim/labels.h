#ifndef LWSIM_LIB_SIM_LABELS_H_
#define LWSIM_LIB_SIM_LABELS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lwsim::internal::sim {

// The names of ranges of memory. Ranges of one name share its id.
class Labels {
 public:
  static constexpr uint16_t kNone = 0;

  struct Range {
    uintptr_t start;
    uintptr_t end;
    uint16_t id;
  };

  // It replaces any range that it overlaps.
  void Add(const void* address, size_t size, std::string_view name) {
    auto named = std::find(names_.begin(), names_.end(), name);
    if (named == names_.end() && names_.size() < UINT16_MAX) {
      named = names_.emplace(named, name);
    }
    Forget(address, size);
    if (named == names_.end()) return;
    const auto start = reinterpret_cast<uintptr_t>(address);
    ranges_.insert(
        FirstEndingAfter(start),
        {start, start + size, static_cast<uint16_t>(named - names_.begin())});
  }

  void Forget(const void* address, size_t size) {
    const auto start = reinterpret_cast<uintptr_t>(address);
    const auto first = FirstEndingAfter(start);
    auto last = first;
    while (last != ranges_.end() && last->start < start + size) ++last;
    ranges_.erase(first, last);
    ++version_;
  }

  // The range around `address`, or else the gap between two, as kNone.
  Range RangeAt(const void* address) const {
    const auto at = reinterpret_cast<uintptr_t>(address);
    const auto next = FirstEndingAfter(at);
    if (next != ranges_.end() && next->start <= at) return *next;
    return {next == ranges_.begin() ? 0 : next[-1].end,
            next == ranges_.end() ? UINTPTR_MAX : next->start, kNone};
  }
  uint16_t IdAt(const void* address) const { return RangeAt(address).id; }

  // It changes whenever the ranges may have.
  uint64_t version() const { return version_; }
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<Range>::const_iterator FirstEndingAfter(uintptr_t at) const {
    return std::partition_point(
        ranges_.begin(), ranges_.end(),
        [at](const Range& one) { return one.end <= at; });
  }

  std::vector<Range> ranges_;  // Ascending and disjoint.
  std::vector<std::string> names_ = {"unlabelled"};
  uint64_t version_ = 0;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_LABELS_H_
