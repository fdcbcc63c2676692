#include "plan/selection.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lwsim::internal {
namespace {

// Evenly spaced numbers need no list, and keep a column's formula.
Selection FromPattern(std::vector<uint32_t> pattern, uint64_t stride,
                      uint64_t size) {
  if (size == 0) return {};
  const uint64_t gap = pattern.size() > 1 ? pattern[1] - pattern[0] : stride;
  bool is_even = size <= pattern.size() || gap * pattern.size() == stride;
  for (size_t at = 1; at < pattern.size() && is_even; ++at)
    is_even = pattern[at] - pattern[at - 1] == gap;
  if (is_even) return {.first = pattern[0], .size = size, .stride = gap};
  pattern.shrink_to_fit();
  return {
      .size = size,
      .stride = stride,
      .offsets = std::make_shared<std::vector<uint32_t>>(std::move(pattern))};
}

}  // namespace

Selection Selection::Narrowed(const Selection& inner) const {
  if (offsets == nullptr && stride == 1) {
    Selection shifted = inner;
    shifted.first += first;
    return shifted;
  }
  const uint64_t common = std::gcd(inner.stride, cycle());
  std::vector<uint32_t> pattern(
      std::min(inner.size, cycle() / common * inner.cycle()));
  for (size_t at = 0; at < pattern.size(); ++at)
    pattern[at] = static_cast<uint32_t>(At(inner.At(at)));
  // A pattern that is never repeated has no stride of its own.
  const uint64_t apart =
      pattern.size() < inner.size ? inner.stride / common * stride : 1;
  return FromPattern(std::move(pattern), apart, inner.size);
}

std::vector<Selection> CutIntoRuns(
    uint64_t size, const std::function<int64_t(uint64_t)>& label) {
  std::vector<Selection> runs;
  for (uint64_t from = 0; from < size; from += runs.back().size) {
    const int64_t own = label(from);
    const uint64_t to = FirstNotBefore(
        from + 1, size, [&](uint64_t at) { return label(at) == own; });
    runs.push_back(Selection::Window(from, to - from));
  }
  return runs;
}

std::vector<Selection> Deal(uint64_t size, uint64_t period, size_t hands,
                            const std::function<size_t(uint64_t)>& hand_of) {
  std::vector<std::vector<uint32_t>> patterns(hands);
  for (uint32_t at = 0; at < period; ++at) patterns[hand_of(at)].push_back(at);
  std::vector<Selection> dealt;
  for (std::vector<uint32_t>& pattern : patterns) {
    const auto in_last_round = static_cast<uint64_t>(
        std::lower_bound(pattern.begin(), pattern.end(), size % period) -
        pattern.begin());
    const uint64_t count = size / period * pattern.size() + in_last_round;
    dealt.push_back(FromPattern(std::move(pattern), period, count));
  }
  return dealt;
}

}  // namespace lwsim::internal
