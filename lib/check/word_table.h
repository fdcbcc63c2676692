#ifndef LWSIM_LIB_CHECK_WORD_TABLE_H_
#define LWSIM_LIB_CHECK_WORD_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

namespace lwsim::internal::check {

inline constexpr uintptr_t kWordBytes = 8;

inline uintptr_t AddressOf(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

struct AddressRange {
  static AddressRange Of(const void* start, size_t size) {
    return {AddressOf(start), size};
  }
  bool Contains(uintptr_t address) const { return address - start < size; }

  uintptr_t start = 0;
  size_t size = 0;
};

// The whole word at an aligned address, of which a part may be a neighbour's.
[[gnu::no_sanitize_address]] inline uint64_t PeekWord(uintptr_t address) {
  using AnyWord [[gnu::may_alias]] = uint64_t;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return *reinterpret_cast<const AnyWord*>(address);
}

// What an execution knows of each aligned word that it has touched. A reset
// costs nothing, and entries keep their capacity. An Entry has Reuse(word).
template <class Entry>
class WordTable {
 public:
  void Reset() {
    ++generation_;
    used_ = 0;
  }

  std::span<Entry> entries() { return {entries_.data(), used_}; }
  std::span<const Entry> entries() const { return {entries_.data(), used_}; }

  Entry* Find(uintptr_t word) {
    const Slot& slot = Probe(word);
    return slot.generation == generation_ ? &entries_[slot.index] : nullptr;
  }

  // It may move the others.
  Entry& At(uintptr_t word) {
    Entry* known = Find(word);
    return known != nullptr ? *known : Add(word);
  }

 private:
  struct Slot {
    uintptr_t word = 0;
    uint64_t generation = 0;  // It is free unless this is the present one.
    size_t index = 0;
  };

  Slot& Probe(uintptr_t word) {
    for (size_t at = word * 0x9e3779b97f4a7c15 >> 40;; ++at) {
      Slot& slot = slots_[at & mask_];
      if (slot.generation != generation_ || slot.word == word) return slot;
    }
  }

  Entry& Add(uintptr_t word) {
    if (4 * used_ >= mask_) [[unlikely]] {
      mask_ = 2 * mask_ + 1;
      for (const Slot& old :
           std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
        if (old.generation == generation_) Probe(old.word) = old;
      }
    }
    if (used_ == entries_.size()) entries_.emplace_back();
    Probe(word) = {word, generation_, used_};
    entries_[used_].Reuse(word);
    return entries_[used_++];
  }

  size_t mask_ = 127;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
  std::vector<Entry> entries_;
  size_t used_ = 0;
  uint64_t generation_ = 1;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_WORD_TABLE_H_
