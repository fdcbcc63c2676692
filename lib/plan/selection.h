#ifndef LWSIM_PLAN_SELECTION_H_
#define LWSIM_PLAN_SELECTION_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace lwsim::internal {

// So that a row's number fits in 32 bits.
inline constexpr uint64_t kMaxLoadedRows = 4'000'000'000;
// The most rows that are ever gone through one by one, and listed.
inline constexpr uint64_t kMaxListedRows = 20'000'000;

// The first of [from, to) for which `is_before` is false, or else `to`.
template <class IsBefore>
uint64_t FirstNotBefore(uint64_t from, uint64_t to, const IsBefore& is_before) {
  while (from < to) {
    const uint64_t middle = from + (to - from) / 2;
    if (is_before(middle)) {
      from = middle + 1;
    } else {
      to = middle;
    }
  }
  return from;
}

// Rising row numbers: one pattern of offsets, again and again, `stride` apart.
struct Selection {
  static Selection Window(uint64_t from, uint64_t count) {
    return {.first = from, .size = count};
  }

  uint64_t cycle() const { return offsets == nullptr ? 1 : offsets->size(); }
  uint64_t At(uint64_t index) const {
    if (offsets == nullptr) return first + index * stride;
    const uint64_t length = offsets->size();
    if (index < length) return first + (*offsets)[index];
    return first + index / length * stride + (*offsets)[index % length];
  }
  // Those of its own whose indexes `inner` has.
  Selection Narrowed(const Selection& inner) const;

  uint64_t first = 0;
  uint64_t size = 0;
  uint64_t stride = 1;
  std::shared_ptr<const std::vector<uint32_t>> offsets = nullptr;  // Or just 0.
};

// Cuts [0, size) wherever `label` changes. It must never return to a value.
std::vector<Selection> CutIntoRuns(
    uint64_t size, const std::function<int64_t(uint64_t)>& label);

// Deals [0, size) among `hands`, by a rule that repeats after `period`.
std::vector<Selection> Deal(uint64_t size, uint64_t period, size_t hands,
                            const std::function<size_t(uint64_t)>& hand_of);

}  // namespace lwsim::internal

#endif  // LWSIM_PLAN_SELECTION_H_
