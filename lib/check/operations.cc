// Execution: what its threads do to shared memory.

#include "absl/strings/str_cat.h"
#include "check/execution.h"

namespace lwsim::internal::check {

void Execution::BeginAccess(const Target& target, const AtomicCall& call) {
  BeginStep(call.site, target.address);
  RequireAlive(target.address, call.name, call.site);
  if (target.mark != nullptr && *target.mark != 0 &&
      *target.mark != CheckWord::kInUse) {
    StopAtDeadObject(target.address, call.name, call.site,
                     "has been destroyed, or was never constructed");
  }
}

MemoryModel::History& Execution::Reach(const Target& target, bool writes,
                                       Site site) {
  if (target.mark == nullptr && self_ != 0 && stops_at_races_) {
    const auto range = AddressRange::Of(target.address, target.size);
    if (const auto race = races_.Test(range, writes, memory_.Ordered(self_))) {
      if (trace_ != nullptr) {
        trace_->Add(
            self_, site,
            "atomic access of " + trace_->Place(target.address, target.size));
      }
      StopAtRace(*race, writes);
    }
  }
  return memory_.HistoryOf(target);
}

uint64_t Execution::Read(History& history, size_t staleness,
                         std::memory_order order) {
  history.readers |= Only(self_);
  if (staleness > 0) stirred_ |= Only(self_);
  const MemoryModel::Store& store =
      memory_.Load(self_, history, staleness, order);
  Observe(store.bits + store.origin);
  Turn& turn = threads_[self_].turn;
  turn.values = 31 * turn.values + store.bits;
  return store.bits;
}

void Execution::NoteChange(History& history) {
  const ThreadSet readers = std::exchange(history.readers, 0);
  // The parked will read everything afresh.
  stirred_ |= readers & ~parked_;
  enabled_ |= readers & parked_;
  parked_ &= ~readers;
}

void Execution::Write(History& history, uint64_t bits, std::memory_order order,
                      bool is_modify, size_t earliness) {
  Thread& self = threads_[self_];
  if (bits != history.latest() && earliness == 0) {
    if (IsSpinningOn()) EndSpin({});
    self.quiet_steps = 0;
    history.whole.Poke(bits);
    NoteChange(history);
    stirred_ |= Only(self_);
    hopeless_ = 0;
  } else if (IsSpinningOn()) {
    return;  // Its last turn stored the same.
  }
  memory_.Write(self_, history, bits,
                merging_ == Merging::kSameStores ? self.past : 0, order,
                is_modify, earliness);
}

uint64_t Execution::Load(const Target& target, const AtomicCall& call) {
  BeginAccess(target, call);
  History& history = Reach(target, /*writes=*/false, call.site);
  size_t staleness =
      IsSpinningOn() ? 0 : memory_.Staleness(self_, history, call.order);
  if (staleness > 0) staleness = chooser_.ChooseOutcome(staleness);
  const uint64_t bits =
      history.Extract(Read(history, staleness, call.order), target);
  if (IsTraced()) {
    trace_->AddAtomic(
        self_, call, target.address, target.size,
        trace_->Value(bits) + (staleness > 0 ? ", STALE: the latest is " +
                                                   trace_->Value(target.Peek())
                                             : ""));
  }
  return bits;
}

// How many of the latest stores a new one goes ahead of.
size_t Execution::ChooseEarliness(const History& history,
                                  std::memory_order order) {
  if (IsSpinningOn()) return 0;
  std::array<size_t, MemoryModel::kMostStale + 1> places{};
  size_t count = 0;
  for (size_t ahead = 1, most = memory_.Staleness(self_, history, order);
       ahead <= most; ++ahead) {
    if (!history.stores[history.stores.size() - ahead].is_modify)
      places[++count] = ahead;
  }
  return count > 0 ? places[chooser_.ChooseOutcome(count)] : 0;
}

void Execution::EndStore(const Target& target, uint64_t bits,
                         const AtomicCall& call) {
  History& history = Reach(target, /*writes=*/true, call.site);
  // A store to a part keeps the rest, and so modifies the whole.
  const bool is_part = target.size != history.whole.size;
  const size_t earliness = is_part ? 0 : ChooseEarliness(history, call.order);
  Write(history, history.Insert(bits, target), call.order, is_part, earliness);
  if (IsTraced()) {
    trace_->AddAtomic(
        self_, call, target.address, target.size,
        trace_->Value(bits) +
            (earliness > 0 ? ", but it takes effect BEFORE the store of " +
                                 trace_->Value(target.Peek())
                           : ""));
  }
}

void Execution::EndModify(const Target& target, uint64_t bits,
                          const AtomicCall& call) {
  History& history = Reach(target, /*writes=*/true, call.site);
  const uint64_t old = history.Extract(Read(history, 0, call.order), target);
  Write(history, history.Insert(bits, target), call.order, /*is_modify=*/true);
  if (IsTraced()) {
    const std::string from = trace_->Value(old);
    trace_->AddAtomic(self_, call, target.address, target.size,
                      from + " -> " + trace_->Value(bits));
  }
}

bool Execution::CompareExchange(const Target& target, uint64_t& expected,
                                uint64_t desired, bool is_weak,
                                std::memory_order failure,
                                const AtomicCall& call) {
  const bool matches = target.Peek() == expected;
  if (matches &&
      !(is_weak && !IsSpinningOn() && chooser_.ChooseOutcome(1) == 1)) {
    EndModify(target, desired, call);
    return true;
  }
  if (matches) stirred_ |= Only(self_);
  Observe(1);
  History& history = Reach(target, /*writes=*/false, call.site);
  expected = history.Extract(Read(history, 0, failure), target);
  if (IsTraced()) {
    trace_->AddAtomic(self_, {call.name, failure, call.site}, target.address,
                      target.size,
                      (matches ? "fails SPURIOUSLY on " : "fails on ") +
                          trace_->Value(expected));
  }
  return false;
}

void Execution::Fence(std::memory_order order, Site site) {
  // Only where a seq_cst fence falls among the others makes any difference.
  if (order == std::memory_order_seq_cst) {
    BeginStep(site);
  } else if (!IsSpinningOn()) {
    ++outcome_.steps;
  }
  if (IsSpinningOn()) return;
  has_fenced_ = true;
  memory_.Fence(self_, order);
  if (IsTraced())
    trace_->AddAtomic(self_, {"fence", order, site}, nullptr, 0, "");
}

void Execution::Barrier() {
  if (IsSpinningOn()) return;
  has_fenced_ = true;
  memory_.Fence(self_, std::memory_order_seq_cst);
}

void Execution::AccessPlain(const void* address, size_t size, bool writes,
                            Site site) {
  ++accesses_;
  if (size == 0) return;
  if (!stops_at_races_ && self_ != 0) {
    --accesses_;  // The step counts it.
    BeginStep(site, address);
    threads_[self_].quiet_steps = 0;
  }
  RequireAlive(address, writes ? "write" : "read", site);
  // What the scenario does alone is ordered with everything.
  if (self_ == 0) return;
  if (IsTraced()) {
    trace_->Add(self_, site,
                (writes ? "write " : "read ") + trace_->Place(address, size),
                address, size);
  }
  if (!stops_at_races_) return;
  const auto range = AddressRange::Of(address, size);
  if (const auto race =
          races_.Record(range, self_, writes, memory_.Ordered(self_))) {
    StopAtRace(*race, writes);
  }
  if (!writes && merging_ == Merging::kSameValues) Observe(HashOfBytes(range));
}

void Execution::AccessAnyBytes(const void* address, size_t size, bool writes,
                               Site site) {
  AccessPlain(address, size, writes, site);
  memory_.ForEachHistoryIn(AddressRange::Of(address, size), [&](History& its) {
    if (stops_at_races_ &&
        memory_.Staleness(self_, its, std::memory_order_relaxed) > 0) {
      const auto& lanes = its.stores.back().unseen_until.lanes;
      const auto* other =
          std::find_if(lanes.begin(), lanes.end(),
                       [](int time) { return time != INT16_MAX; });
      StopAtRace({static_cast<size_t>(other - lanes.begin()),
                  AddressOf(its.whole.address)},
                 writes);
    }
    if (!writes) return;
    NoteChange(its);
    its.stores.clear();
  });
}

void Execution::StopAtRace(const RaceDetector::Race& race, bool writes) {
  Stop(Verdict::kDataRace, [&] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only named.
    const auto* address = reinterpret_cast<const void*>(race.address);
    const std::string place = trace_->Place(address, 1);
    return absl::StrCat(Trace::Who(self_), writes ? " writes " : " reads ",
                        place, " at step ", trace_->size(),
                        ", and nothing orders that after ",
                        trace_->LastAccess(race.thread, address, !writes),
                        " of ", Trace::Who(race.thread),
                        place.starts_with('#') && !trace_->Legend().empty()
                            ? absl::StrCat("; ", place, " is the data used at ",
                                           trace_->LastLine(self_),
                                           ", which Check::Label can name")
                            : "");
  });
}

}  // namespace lwsim::internal::check
