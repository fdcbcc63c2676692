// C++'s memory model, with vector clocks.
//
// Each thread knows two things about every other: how much of its past happens
// before now, which decides races; and how much of it must be visible, which
// decides what a load may return. They differ only through seq_cst, which makes
// stores visible without ordering plain data.
//
// Stores to a location are ordered as they were executed, and no load sees a
// store that has yet to be executed. So load buffering is out of reach, and so
// are outcomes that need two locations' stores ordered against each other.

#ifndef LWSIM_LIB_CHECK_MEMORY_MODEL_H_
#define LWSIM_LIB_CHECK_MEMORY_MODEL_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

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
  void Join(const Times& other) {
    for (size_t i = 0; i < kLanes; ++i)
      lanes[i] = std::max(lanes[i], other.lanes[i]);
  }
  bool AnyAfter(const Times& other) const {
    Times joined = other;
    joined.Join(*this);
    return std::memcmp(&joined, &other, sizeof(other)) != 0;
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

class MemoryModel {
 public:
  static constexpr size_t kMostStale = 3;  // How far back a load may go.

  struct Store {
    uint64_t bits;
    Knowledge released;
    // Just before each thread first wrote or read it. Whoever must see past
    // that may not read an older store.
    Times unseen_until;
  };
  struct History {
    const CheckWord* word = nullptr;
    std::vector<Store> stores;
    // For the scheduler: who has read it since it changed, and who sleeps on
    // it.
    ThreadSet readers = 0;
    ThreadSet sleepers = 0;
  };

  void Reset();
  void StartThread(size_t thread);  // By the scenario.
  void JoinThread(size_t thread);

  History& HistoryOf(CheckWord& word) {
    const size_t index = word.history - size_t{1};
    if (index < used_ && histories_[index].word == &word)
      return histories_[index];
    return Register(word);
  }
  const Times& Ordered(size_t thread) const {
    return threads_[thread].now.ordered;
  }

  // How many stores before the latest the load may return.
  size_t Staleness(size_t thread, const History& history,
                   std::memory_order order) const;
  uint64_t Load(size_t thread, History& history, size_t staleness,
                std::memory_order order);
  // A read-modify-write has just made its Load, and continues a release
  // sequence.
  void Write(size_t thread, History& history, uint64_t bits,
             std::memory_order order, bool is_modify);
  void Fence(size_t thread, std::memory_order order);

 private:
  struct ThreadState {
    Knowledge now;
    Knowledge at_release_fence;   // What a relaxed store releases.
    Knowledge for_acquire_fence;  // What relaxed loads have read.
  };

  History& Register(CheckWord& word);
  void MarkSeen(size_t thread, Store& store, std::memory_order order);
  void Tick(size_t thread);

  std::array<ThreadState, kLanes> threads_;
  // Kept between executions, for their capacity.
  std::vector<History> histories_;
  size_t used_ = 0;
  int16_t seq_cst_time_ = 0;
  Times fenced_;  // What was visible at any seq_cst fence so far.
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_MEMORY_MODEL_H_
