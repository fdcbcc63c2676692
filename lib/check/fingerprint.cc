// Execution: telling whether a search has been in the present state before.
//
// A thread does the same whenever it is told the same, so a hash of its past
// stands for its registers and its stack. Vector clocks differ in every
// schedule, but matter only through what they know: which plain accesses happen
// before them, and which stores they must see. So each such fact is hashed with
// the clocks that know it, and is left out once every thread does.

#include "check/execution.h"

namespace lwsim::internal::check {
namespace {

constexpr uint64_t Pair(uint64_t a, uint64_t b) { return Mix(Mix(a) + b); }

// 0xff for each bit that is set.
uint64_t MaskOfBytes(uint8_t bytes) {
  uint64_t mask = 0;
  for (; bytes != 0; bytes &= static_cast<uint8_t>(bytes - 1))
    mask |= uint64_t{0xff} << 8 * std::countr_zero(bytes);
  return mask;
}

}  // namespace

// Whether an atomic has been used yet makes no difference.
uint64_t Execution::HashOfBytes(AddressRange range) {
  const uintptr_t end = range.start + range.size;
  uint64_t hash = 0;
  for (uintptr_t at = range.start & -kWordBytes; at < end; at += kWordBytes) {
    uint64_t bits = PeekWord(at);
    if (bits == 0 || bits == CheckWord::kInUse) continue;
    if (at < range.start) bits &= ~uint64_t{0} << 8 * (range.start - at);
    if (end - at < kWordBytes) bits &= ~(~uint64_t{0} << 8 * (end - at));
    if (bits != 0) hash += Pair(at - range.start + 1, bits);
  }
  return hash;
}

// Its parts are added up, so that their order does not count.
class Execution::Fingerprint {
 public:
  Fingerprint(Execution& execution, bool is_weak)
      : execution_(execution), clocks_(execution.clocks_), is_weak_(is_weak) {
    clocks_.clear();
    AddThreads();
    execution.memory_.ForEachHistory(
        [this](const History& history) { AddValues(history); });
    if (is_weak) {
      execution.memory_.ForEachHistory(
          [this](const History& history) { AddVisibility(history); });
    }
    for (const RaceDetector::Word& word : execution.races_.words())
      AddPlain(word);
    if (execution.merging_ == Merging::kSameValues) AddRawMemory();
  }

  uint64_t hash() const { return hash_; }

 private:
  void Add(uint64_t key, uint64_t value) { hash_ += Pair(key, value); }

  void AddThreads() {
    const Execution& run = execution_;
    const ThreadSet live = run.unfinished_;
    uint64_t sets = live;
    for (const ThreadSet set : {run.enabled_, run.yielded_, run.sleeping_,
                                run.parked_, run.stirred_, run.hopeless_}) {
      sets = Pair(sets, set & live);
    }
    // Until some schedule has used them, fences and the clock decide nothing.
    Add(sets,
        (run.has_fenced_ ? 1U : 0U) + (run.has_placed_a_thread_ ? 2U : 0U));
    if (run.has_read_clock_) Add(1, static_cast<uint64_t>(run.clock_.count()));

    const bool forgets = run.merging_ == Merging::kSameValues;
    for (ThreadSet rest = forgets ? live : run.launched_; rest != 0;
         rest &= rest - 1) {
      const size_t index = Lowest(rest);
      const Thread& thread = run.threads_[index];
      Add(thread.past + index, 2 * static_cast<uint64_t>(thread.spin_left) +
                                   (thread.is_fresh ? 1 : 0));
      if ((live & Only(index)) != 0)
        clocks_.push_back({Mix(index), &run.memory_.StateOf(index).now});
    }
    live_threads_ = clocks_.size();
    for (ThreadSet rest = run.has_fenced_ ? live : 0; rest != 0;
         rest &= rest - 1) {
      const MemoryModel::ThreadState& state = run.memory_.StateOf(Lowest(rest));
      clocks_.push_back({Mix(Lowest(rest) + kLanes), &state.at_release_fence});
      // An acquire fence adds it to what the thread knows anyway.
      clocks_.push_back({Mix(Lowest(rest) + 2 * kLanes),
                         &state.for_acquire_fence, &state.now});
    }
  }

  // How many stores before the latest some thread may yet read.
  size_t StaleStores(const History& history) const {
    size_t most = 0;
    for (ThreadSet rest = is_weak_ ? execution_.unfinished_ : 0; rest != 0;
         rest &= rest - 1) {
      most =
          std::max(most, execution_.memory_.Staleness(
                             Lowest(rest), history, std::memory_order_relaxed));
    }
    return most;
  }

  void AddValues(const History& history) {
    const uint64_t place =
        Pair(AddressOf(history.whole.address), history.whole.size);
    const size_t stale = StaleStores(history);
    for (size_t age = 0; age <= stale; ++age) {
      const MemoryModel::Store& store =
          history.stores.rbegin()[static_cast<ptrdiff_t>(age)];
      clocks_.push_back({Mix(place + age), &store.released});
      // One that is as it was found is as good as untouched.
      if (stale == 0 && store.origin == 0 &&
          store.bits == history.stores.front().bits) {
        continue;
      }
      Add(place + age, Pair(store.bits, store.origin) +
                           (age < stale && store.is_modify ? 1 : 0));
    }
    if (const ThreadSet readers = history.readers & execution_.unfinished_)
      Add(place - 1, readers);
  }

  void AddVisibility(const History& history) {
    const uint64_t place = Mix(AddressOf(history.whole.address));
    for (size_t age = 0, stale = StaleStores(history); age < stale; ++age) {
      const Times& unseen_until =
          history.stores.rbegin()[static_cast<ptrdiff_t>(age)].unseen_until;
      uint64_t knowers = unseen_until.lanes[kSeqCstLane] != INT16_MAX ? 1 : 0;
      if (execution_.memory_.fenced().AnyAfter(unseen_until)) knowers += 2;
      for (const Clock& clock : clocks_) {
        if (clock.knowledge->visible.AnyAfter(unseen_until) &&
            (clock.beyond == nullptr ||
             !clock.beyond->visible.AnyAfter(unseen_until))) {
          knowers += clock.key;
        }
      }
      Add(place + age, knowers);
    }
  }

  void AddPlain(const RaceDetector::Word& word) {
    if (word.written != 0 && execution_.merging_ == Merging::kSameValues) {
      const uint64_t mask = MaskOfBytes(word.written);
      if (const uint64_t change =
              (PeekWord(word.address) ^ word.initial) & mask)
        Add(word.address, Pair(change, word.initial & mask));
    }
    for (const RaceDetector::Access& access : word.accesses) {
      const auto knows = [&](const Clock& clock) {
        return access.IsKnownAt(clock.knowledge->ordered) &&
               (clock.beyond == nullptr ||
                !access.IsKnownAt(clock.beyond->ordered));
      };
      if (std::all_of(clocks_.data(), clocks_.data() + live_threads_, knows))
        continue;
      uint64_t knowers = 2U * access.bytes + (access.writes ? 1 : 0);
      for (const Clock& clock : clocks_)
        knowers += knows(clock) ? clock.key : 0;
      Add(word.address + 1, knowers);
    }
  }

  // It has whatever a Checkpoint forgot that a thread had put there unseen.
  void AddRawMemory() {
    for (const Heap::Block& block : execution_.heap_.blocks()) {
      if (!execution_.heap_.IsSmall(block)) continue;
      Add(AddressOf(block.address) + 2,
          block.is_freed
              ? 1
              : HashOfBytes(AddressRange::Of(block.address, block.size)));
    }
    for (const AddressRange& range : execution_.globals_)
      Add(range.start + 3, HashOfBytes(range));
  }

  Execution& execution_;
  std::vector<Clock>& clocks_;  // The live threads' come first.
  const bool is_weak_;
  size_t live_threads_ = 0;
  uint64_t hash_ = 0;
};

bool Execution::IsNewState(const Chooser::Options& options) {
  const int weak_left = chooser_.weak_outcomes_left();
  const uint64_t choice = options.usual | uint64_t{options.free} << 8 |
                          uint64_t{options.costly} << 24 |
                          static_cast<uint64_t>(weak_left) << 40;
  const auto left = static_cast<int8_t>(chooser_.preemptions_left());
  const auto [known, is_new] = states_.try_emplace(
      Pair(choice, Fingerprint(*this, weak_left > 0).hash()), left);
  return is_new ||
         std::exchange(known->second, std::max(known->second, left)) < left;
}

void Execution::NoteLocal(AddressRange range, bool owns_more) {
  Thread& self = threads_[self_];
  self.never_forgets |= owns_more;
  for (const AddressRange& known : self.locals) {
    if (known.start == range.start) return;
  }
  self.locals.push_back(range);
}

void Execution::Checkpoint(uint64_t position) {
  if (IsSpinningOn()) EndSpin({});
  Thread& self = threads_[self_];
  // No loop reaches back beyond it.
  const ThreadSet others = ~Only(self_);
  memory_.ForEachHistory([&](History& history) { history.readers &= others; });
  stirred_ &= others;
  self.turn.Clear();
  self.quiet_steps = self.idle_pauses = 0;
  if (merging_ != Merging::kSameValues || self.never_forgets) return;
  Random random = self.context.random;
  self.past = Pair(position, random.Next() + static_cast<uint64_t>(self.node));
  for (const AddressRange& range : self.locals)
    self.past += Pair(range.start, HashOfBytes(range));
}

}  // namespace lwsim::internal::check
