#include "check/memory_model.h"

namespace lwsim::internal::check {
namespace {

bool Acquires(std::memory_order order) {
  return order != std::memory_order_relaxed &&
         order != std::memory_order_release;
}

bool Releases(std::memory_order order) {
  return order == std::memory_order_release ||
         order == std::memory_order_acq_rel ||
         order == std::memory_order_seq_cst;
}

constexpr Times AllAt(int16_t time) {
  Times times;
  times.lanes.fill(time);
  return times;
}

}  // namespace

void MemoryModel::Reset() {
  used_ = 0;
  seq_cst_time_ = 0;
  fenced_ = {};
  threads_[0] = {};
  Tick(0);
}

void MemoryModel::StartThread(size_t thread) {
  threads_[thread] = {threads_[0].now, {}, {}};
  Tick(thread);
}

void MemoryModel::JoinThread(size_t thread) {
  threads_[0].now.Join(threads_[thread].now);
  Tick(0);
}

MemoryModel::History& MemoryModel::Register(CheckWord& word) {
  if (used_ == histories_.size()) histories_.emplace_back();
  History& history = histories_[used_++];
  word.history = static_cast<uint32_t>(used_);
  history.word = &word;
  history.readers = history.sleepers = 0;
  history.stores.clear();
  history.stores.push_back({word.bits, {}, AllAt(-1)});
  return history;
}

size_t MemoryModel::Staleness(size_t thread, const History& history,
                              std::memory_order order) const {
  Times visible = threads_[thread].now.visible;
  if (order == std::memory_order_seq_cst) {
    visible.Join(fenced_);
    visible.lanes[kSeqCstLane] = seq_cst_time_;
  }
  size_t staleness = 0;
  for (const Store* store = &history.stores.back();
       staleness < kMostStale && !visible.AnyAfter(store->unseen_until);
       --store) {
    ++staleness;
  }
  return staleness;
}

void MemoryModel::MarkSeen(size_t thread, Store& store,
                           std::memory_order order) {
  auto& unseen = store.unseen_until.lanes;
  unseen[thread] = std::min(
      unseen[thread],
      static_cast<int16_t>(threads_[thread].now.visible.lanes[thread] - 1));
  if (order == std::memory_order_seq_cst && unseen[kSeqCstLane] == INT16_MAX) {
    unseen[kSeqCstLane] = seq_cst_time_++;
  }
}

uint64_t MemoryModel::Load(size_t thread, History& history, size_t staleness,
                           std::memory_order order) {
  Store& store = history.stores[history.stores.size() - 1 - staleness];
  MarkSeen(thread, store, order);
  ThreadState& state = threads_[thread];
  (Acquires(order) ? state.now : state.for_acquire_fence).Join(store.released);
  return store.bits;
}

void MemoryModel::Write(size_t thread, History& history, uint64_t bits,
                        std::memory_order order, bool is_modify) {
  const ThreadState& state = threads_[thread];
  Store store = {bits, Releases(order) ? state.now : state.at_release_fence,
                 AllAt(INT16_MAX)};
  if (is_modify) store.released.Join(history.stores.back().released);
  MarkSeen(thread, history.stores.emplace_back(store), order);
  Tick(thread);
}

void MemoryModel::Fence(size_t thread, std::memory_order order) {
  ThreadState& state = threads_[thread];
  if (Acquires(order)) state.now.Join(state.for_acquire_fence);
  if (order == std::memory_order_seq_cst) {
    state.now.visible.Join(fenced_);
    state.now.visible.lanes[kSeqCstLane] = seq_cst_time_;
    fenced_ = state.now.visible;
  }
  if (Releases(order)) state.at_release_fence = state.now;
  Tick(thread);
}

// What the thread does from here on is not in what it has released.
void MemoryModel::Tick(size_t thread) {
  Knowledge& now = threads_[thread].now;
  now.visible.lanes[thread] = ++now.ordered.lanes[thread];
}

}  // namespace lwsim::internal::check
