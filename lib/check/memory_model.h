// C++'s memory model, with vector clocks.
//
// Each thread knows two things about every other: how much of its past happens
// before now, which decides races; and how much of it must be visible, which
// decides what a load may return. They differ only through seq_cst, which makes
// stores visible without ordering plain data.
//
// A store usually follows those that were executed before it, but may slip in
// ahead of any that its thread need not see. No load sees a store that has yet
// to be executed, so load buffering is out of reach.

#ifndef LWSIM_LIB_CHECK_MEMORY_MODEL_H_
#define LWSIM_LIB_CHECK_MEMORY_MODEL_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "check/word_table.h"
#include "lwsim/internal/check_cell.h"

namespace lwsim::internal::check {

// A lane for the scenario, for each of its threads, and for seq_cst's order.
inline constexpr size_t kLanes = 16;
inline constexpr size_t kSeqCstLane = kLanes - 1;
inline constexpr int kMaxCheckedThreads = kLanes - 2;

using ThreadSet = uint32_t;
constexpr ThreadSet Only(size_t thread) { return ThreadSet{1} << thread; }
constexpr size_t Lowest(ThreadSet threads) {
  return static_cast<size_t>(std::countr_zero(threads));
}

struct alignas(16) Times {
  // By value, or the compiler would fear an overlap and go lane by lane.
  void Join(Times other) {
    for (size_t i = 0; i < kLanes; ++i)
      lanes[i] = std::max(lanes[i], other.lanes[i]);
  }
  bool AnyAfter(const Times& other) const {
    int16_t any = 0;
    for (size_t i = 0; i < kLanes; ++i)
      any |= static_cast<int16_t>(lanes[i] > other.lanes[i] ? -1 : 0);
    return any != 0;
  }

  std::array<int16_t, kLanes> lanes{};
};

struct Knowledge {
  void Join(const Knowledge& other) {
    ordered.Join(other.ordered);
    visible.Join(other.visible);
  }

  Times ordered;
  Times visible;
};

// An atomic: 1, 2, 4 or 8 aligned bytes, which hold its latest value.
struct Target {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Target(CheckWord& word) : address(&word.bits), size(8), mark(&word.mark) {}
  // In unmodified code, where plain accesses may reach it too.
  Target(void* its_address, size_t its_size)
      : address(its_address), size(its_size) {}

  uint64_t Peek() const {
    uint64_t bits = 0;
    size == 8   ? std::memcpy(&bits, address, 8)
    : size == 4 ? std::memcpy(&bits, address, 4)
                : std::memcpy(&bits, address, size);
    return bits;
  }
  void Poke(uint64_t bits) const {
    size == 8   ? std::memcpy(address, &bits, 8)
    : size == 4 ? std::memcpy(address, &bits, 4)
                : std::memcpy(address, &bits, size);
  }

  void* address;
  size_t size;
  uint64_t* mark = nullptr;
};

class MemoryModel {
 public:
  static constexpr size_t kMostStale = 3;  // How far back an access may go.

  struct Store {
    Knowledge released;
    // Just before each thread first wrote or read it. Whoever must see past
    // that may not read an older store.
    Times unseen_until;
    uint64_t bits;
    uint64_t origin;  // Tells apart stores of one value, if the search does.
    bool is_modify;   // Nothing can come between it and the one before.
  };
  // Atomics that overlap share the history of the widest.
  struct History {
    // An atomic's part of a store's bits, and those bits with a new part.
    uint64_t Extract(uint64_t bits, const Target& part) const {
      return part.size == whole.size ? bits : bits >> Shift(part) & Mask(part);
    }
    uint64_t Insert(uint64_t bits, const Target& part) const {
      if (part.size == whole.size) return bits;
      return (latest() & ~(Mask(part) << Shift(part))) | bits << Shift(part);
    }
    uint64_t latest() const { return stores.back().bits; }

    Target whole = {nullptr, 0};
    std::vector<Store> stores;  // Empty if it is not in use.
    ThreadSet readers = 0;  // For the scheduler: those since it last changed.

   private:
    uintptr_t Shift(const Target& part) const {
      return 8 * (AddressOf(part.address) - AddressOf(whole.address));
    }
    static uint64_t Mask(const Target& part) {
      return (uint64_t{1} << 8 * part.size) - 1;
    }
  };
  struct ThreadState {
    Knowledge now;
    Knowledge at_release_fence;   // What a relaxed store releases.
    Knowledge for_acquire_fence;  // What relaxed loads have read.
  };

  void Reset();
  void StartThread(size_t thread);  // By the scenario.
  void JoinThread(size_t thread);

  // It lasts until the next call.
  History& HistoryOf(const Target& target) {
    for (History& history :
         words_.At(AddressOf(target.address) & -kWordBytes).histories) {
      if (history.whole.address == target.address &&
          history.whole.size == target.size && !history.stores.empty() &&
          (target.mark != nullptr ? *target.mark == CheckWord::kInUse
                                  : history.latest() == target.Peek())) {
        return history;
      }
    }
    return Register(target);
  }
  template <class Visit>
  void ForEachHistory(Visit visit) {
    for (Word& word : words_.entries()) {
      for (History& history : word.histories) {
        if (!history.stores.empty()) visit(history);
      }
    }
  }
  // Likewise, those that overlap a range.
  template <class Visit>
  void ForEachHistoryIn(AddressRange range, Visit visit) {
    const auto visit_if_inside = [&](History& history) {
      const uintptr_t start = AddressOf(history.whole.address);
      if (!history.stores.empty() && start < range.start + range.size &&
          range.start < start + history.whole.size) {
        visit(history);
      }
    };
    if (range.start % kWordBytes + range.size > kWordBytes)
      return ForEachHistory(visit_if_inside);
    if (Word* word = words_.Find(range.start & -kWordBytes)) {
      for (History& history : word->histories) visit_if_inside(history);
    }
  }

  const ThreadState& StateOf(size_t thread) const { return threads_[thread]; }
  const Times& Ordered(size_t thread) const {
    return threads_[thread].now.ordered;
  }
  const Times& fenced() const { return fenced_; }

  // How many of the latest stores an access may ignore.
  size_t Staleness(size_t thread, const History& history,
                   std::memory_order order) const;
  const Store& Load(size_t thread, History& history, size_t staleness,
                    std::memory_order order);
  // A read-modify-write has just made its Load, and continues a release
  // sequence. A plain store goes ahead of the last `earliness` stores.
  void Write(size_t thread, History& history, uint64_t bits, uint64_t origin,
             std::memory_order order, bool is_modify, size_t earliness);
  void Fence(size_t thread, std::memory_order order);

 private:
  struct Word {
    void Reuse(uintptr_t /*word*/) {
      for (History& history : histories) history.stores.clear();
    }
    std::vector<History> histories;
  };

  History& Register(const Target& target);
  void MarkSeen(size_t thread, Store& store, std::memory_order order);
  void Tick(size_t thread);

  std::array<ThreadState, kLanes> threads_;
  WordTable<Word> words_;
  int16_t seq_cst_time_ = 0;
  Times fenced_;  // What was visible at any seq_cst fence so far.
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_MEMORY_MODEL_H_
