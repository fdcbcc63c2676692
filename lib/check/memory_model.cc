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
  words_.Reset();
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

// For an atomic that is new, or a part of a wider one, or wider than before.
MemoryModel::History& MemoryModel::Register(const Target& target) {
  const uintptr_t start = AddressOf(target.address);
  std::vector<History>& histories = words_.At(start & -kWordBytes).histories;
  Store first = {{}, AllAt(-1), target.Peek(), 0, false};
  ThreadSet readers = 0;
  History* unused = nullptr;
  for (History& other : histories) {
    if (!other.stores.empty()) {
      const Target& whole = other.whole;
      const bool is_intact =
          target.mark == nullptr && other.latest() == whole.Peek();
      if (AddressRange::Of(whole.address, whole.size).Contains(start) &&
          whole.size >= target.size) {
        if (is_intact) return other;
      } else if (AddressRange{start, target.size}.Contains(
                     AddressOf(whole.address))) {
        first.released.Join(other.stores.back().released);
        readers |= other.readers;
      } else {
        continue;
      }
      other.stores.clear();
    }
    unused = &other;
  }
  History& history = unused != nullptr ? *unused : histories.emplace_back();
  if (target.mark != nullptr) *target.mark = CheckWord::kInUse;
  history.whole = target;
  history.readers = readers;
  history.stores.push_back(first);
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

const MemoryModel::Store& MemoryModel::Load(size_t thread, History& history,
                                            size_t staleness,
                                            std::memory_order order) {
  Store& store = history.stores[history.stores.size() - 1 - staleness];
  MarkSeen(thread, store, order);
  ThreadState& state = threads_[thread];
  (Acquires(order) ? state.now : state.for_acquire_fence).Join(store.released);
  return store;
}

void MemoryModel::Write(size_t thread, History& history, uint64_t bits,
                        uint64_t origin, std::memory_order order,
                        bool is_modify, size_t earliness) {
  const ThreadState& state = threads_[thread];
  Store store = {Releases(order) ? state.now : state.at_release_fence,
                 AllAt(INT16_MAX), bits, origin, is_modify};
  if (is_modify) store.released.Join(history.stores.back().released);
  MarkSeen(thread, store, order);
  history.stores.insert(
      history.stores.end() - static_cast<ptrdiff_t>(earliness), store);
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
