// Execution: what its threads do to shared memory.

#include "absl/strings/str_cat.h"
#include "check/execution.h"

namespace lwsim::internal::check {

using History = MemoryModel::History;

uint64_t Execution::Read(History& history, size_t staleness,
                         std::memory_order order) {
  history.readers |= Only(self_);
  if (staleness > 0) stirred_ |= Only(self_);
  return memory_.Load(self_, history, staleness, order);
}

void Execution::Write(CheckWord& word, History& history, uint64_t bits,
                      std::memory_order order, bool is_modify) {
  Thread& self = threads_[self_];
  if (bits != word.bits) {
    if (self.is_spinning_on) EndSpin({});
    self.quiet_steps = 0;
    word.bits = bits;
    const ThreadSet readers = std::exchange(history.readers, 0);
    // The parked will read everything afresh.
    stirred_ |= (readers & ~parked_) | Only(self_);
    enabled_ |= readers & parked_;
    parked_ &= ~readers;
    hopeless_ = 0;
  } else if (self.is_spinning_on) {
    return;  // Its last turn stored the same.
  }
  memory_.Write(self_, history, bits, order, is_modify);
}

void Execution::Sleep(History& history) {
  if (threads_[self_].is_spinning_on) EndSpin({});
  threads_[self_].quiet_steps = 0;
  history.sleepers |= Only(self_);
  enabled_ &= ~Only(self_);
  GiveWay(/*yields=*/false);
}

uint64_t Execution::Load(CheckWord& word, const AtomicCall& call) {
  BeginStep(call.site);
  History& history = memory_.HistoryOf(word);
  size_t staleness = threads_[self_].is_spinning_on
                         ? 0
                         : memory_.Staleness(self_, history, call.order);
  if (staleness > 0) staleness = chooser_.ChooseOutcome(staleness);
  const uint64_t bits = Read(history, staleness, call.order);
  if (IsTraced()) {
    trace_->AddAtomic(
        self_, call, &word,
        trace_->Value(bits) + (staleness > 0 ? ", STALE: the latest is " +
                                                   trace_->Value(word.bits)
                                             : ""));
  }
  return bits;
}

void Execution::Store(CheckWord& word, uint64_t bits, const AtomicCall& call) {
  BeginStep(call.site);
  Write(word, memory_.HistoryOf(word), bits, call.order, /*is_modify=*/false);
  if (IsTraced()) trace_->AddAtomic(self_, call, &word, trace_->Value(bits));
}

void Execution::EndModify(CheckWord& word, uint64_t bits,
                          const AtomicCall& call) {
  History& history = memory_.HistoryOf(word);
  const uint64_t old = Read(history, 0, call.order);
  Write(word, history, bits, call.order, /*is_modify=*/true);
  if (IsTraced()) {
    const std::string from = trace_->Value(old);
    trace_->AddAtomic(self_, call, &word, from + " -> " + trace_->Value(bits));
  }
}

bool Execution::CompareExchange(CheckWord& word, uint64_t& expected,
                                uint64_t desired, bool is_weak,
                                std::memory_order failure,
                                const AtomicCall& call) {
  BeginStep(call.site);
  const bool matches = word.bits == expected;
  if (matches && !(is_weak && !threads_[self_].is_spinning_on &&
                   chooser_.ChooseOutcome(1) == 1)) {
    EndModify(word, desired, call);
    return true;
  }
  if (matches) stirred_ |= Only(self_);
  expected = Read(memory_.HistoryOf(word), 0, failure);
  if (IsTraced()) {
    trace_->AddAtomic(self_, {call.name, failure, call.site}, &word,
                      (matches ? "fails SPURIOUSLY on " : "fails on ") +
                          trace_->Value(expected));
  }
  return false;
}

// A wait may not sleep through a notification of a later value, so it reads the
// latest.
void Execution::Wait(CheckWord& word, uint64_t old, const AtomicCall& call) {
  for (;;) {
    BeginStep(call.site);
    History& history = memory_.HistoryOf(word);
    const uint64_t bits = Read(history, 0, call.order);
    if (IsTraced()) {
      trace_->AddAtomic(
          self_, call, &word,
          (bits == old ? "sleeps on " : "goes on with ") + trace_->Value(bits));
    }
    if (bits != old) return;
    Sleep(history);
  }
}

void Execution::Notify(CheckWord& word, bool all, Site site) {
  BeginStep(site);
  History& history = memory_.HistoryOf(word);
  ThreadSet woken = history.sleepers;
  if (!all && std::popcount(woken) > 1)
    woken = Only(chooser_.ChooseFreely(woken));
  history.sleepers &= ~woken;
  enabled_ |= woken;
  if (woken != 0 && threads_[self_].is_spinning_on) EndSpin(site);
  if (!IsTraced()) return;
  std::string text = absl::StrCat(all ? "notify_all " : "notify_one ",
                                  trace_->Place(&word), ": wakes");
  for (size_t thread = 0; thread < kLanes; ++thread) {
    if ((woken & Only(thread)) != 0)
      absl::StrAppend(&text, " ", Trace::Who(thread));
  }
  trace_->Add(self_, site, woken != 0 ? text : text + " nobody");
}

void Execution::Post(CheckWord& posts, Site site) {
  BeginStep(site);
  History& history = memory_.HistoryOf(posts);
  Write(posts, history, posts.bits + 1, std::memory_order_release,
        /*is_modify=*/true);
  enabled_ |= std::exchange(history.sleepers, 0);
  if (IsTraced()) trace_->Add(self_, site, "post " + trace_->Place(&posts));
}

bool Execution::Take(CheckWord& posts, bool blocks, Site site) {
  for (;;) {
    BeginStep(site);
    History& history = memory_.HistoryOf(posts);
    const bool has_post = posts.bits > 0;
    Read(history, 0,
         has_post ? std::memory_order_acquire : std::memory_order_relaxed);
    if (has_post)
      Write(posts, history, posts.bits - 1, std::memory_order_relaxed,
            /*is_modify=*/true);
    if (IsTraced()) {
      trace_->Add(self_, site,
                  (has_post ? "takes a post of "
                   : blocks ? "sleeps on "
                            : "finds no post on ") +
                      trace_->Place(&posts));
    }
    if (has_post || !blocks) return has_post;
    Sleep(history);
  }
}

void Execution::Fence(std::memory_order order, Site site) {
  // Only where a seq_cst fence falls among the others makes any difference.
  if (order == std::memory_order_seq_cst) {
    BeginStep(site);
  } else if (!threads_[self_].is_spinning_on) {
    ++outcome_.steps;
  }
  if (threads_[self_].is_spinning_on) return;
  memory_.Fence(self_, order);
  if (IsTraced()) trace_->AddAtomic(self_, {"fence", order, site}, nullptr, "");
}

// A value has one address. A range has one for each byte, since it may cover
// values.
void Execution::AccessPlain(const void* address, size_t size, bool writes,
                            Site site) {
  ++accesses_;
  // What the scenario does alone is ordered with everything.
  if (self_ == 0) return;
  if (!stops_at_races_) {
    --accesses_;  // The step counts it.
    BeginStep(site);
    threads_[self_].quiet_steps = 0;
  }
  if (IsTraced()) {
    trace_->Add(self_, site,
                (writes ? "write " : "read ") + trace_->Place(address), address,
                size);
  }
  if (!stops_at_races_) return;
  for (size_t i = 0,
              end = size <= sizeof(uint64_t) ? std::min<size_t>(size, 1) : size;
       i < end; ++i) {
    const void* byte = static_cast<const std::byte*>(address) + i;
    const std::optional<size_t> other =
        races_.Access(byte, self_, writes, memory_.Ordered(self_));
    if (!other) continue;
    Stop(Verdict::kDataRace, [&] {
      const std::string place = trace_->Place(byte);
      return absl::StrCat(
          Trace::Who(self_), writes ? " writes " : " reads ", place,
          " at step ", trace_->size(), ", and nothing orders that after ",
          trace_->LastAccess(*other, byte, !writes), " of ", Trace::Who(*other),
          place.starts_with('#')
              ? absl::StrCat("; ", place, " is the data used at ",
                             trace_->LastLine(self_),
                             ", which Check::Label can name")
              : "");
    });
  }
}

}  // namespace lwsim::internal::check
