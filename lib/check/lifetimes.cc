// Execution: the ends of objects, and accesses that come too late.
//
// An object ends when it is freed, or when its thread is next seen in a frame
// above it. An access after that is a fault. So is a plain access before it
// that nothing orders first, since the two could have come the other way round.

#include "absl/strings/str_cat.h"
#include "check/execution.h"

namespace lwsim::internal::check {

size_t Execution::OwnerOfStack(uintptr_t address) const {
  const uintptr_t offset = address - AddressOf(&stacks_[0]);
  return offset < threads_.size() * stack_stride_ ? offset / stack_stride_ : 0;
}

void Execution::RequireAlive(const void* address, const char* verb, Site site) {
  constexpr uintptr_t kFirstPage = 4096;
  const uintptr_t at = AddressOf(address);
  if (const size_t owner = OwnerOfStack(at); owner != 0) {
    Thread& thread = threads_[owner];
    // A leaf function of its own may keep data just below its frame.
    if (at < thread.frame && owner != self_) {
      StopAtDeadObject(address, verb, site,
                       absl::StrCat("was on the stack of ", Trace::Who(owner),
                                    ", in a call that has returned"));
    }
    thread.lowest_in_use = std::min(thread.lowest_in_use, at);
  } else if (const Heap::Block* block = heap_.FreedBlockAt(at)) {
    StopAtDeadObject(address, verb, site,
                     Trace::Who(block->freed_by) + " has freed");
  } else if (at < kFirstPage) {
    if (trace_ != nullptr) trace_->Add(self_, site, "follows a null pointer");
    Stop(Verdict::kFailed, [&] {
      return absl::StrCat(Trace::Who(self_), " follows a null pointer at ",
                          trace_->LastLine(self_));
    });
  }
}

void Execution::StopAtDeadObject(const void* address, const char* verb,
                                 Site site, const std::string& why) {
  Stop(Verdict::kUseAfterEnd, [&] {
    const std::string access = absl::StrCat(verb, " ", trace_->Place(address));
    trace_->Add(self_, site, access + ", which has ENDED");
    return absl::StrCat("at ", trace_->LastLine(self_), ", ", Trace::Who(self_),
                        " would ", access, ", which ", why);
  });
}

void Execution::EndFrames() {
  Thread& self = threads_[self_];
  const uintptr_t lowest = std::exchange(self.lowest_in_use, self.frame);
  EndLife({lowest, self.frame - lowest}, "returns from the call that holds");
}

void Execution::Free(void* address, Site site) {
  Heap::Block* block = heap_.Find(address);
  if (block == nullptr) return;
  RequireAlive(address, "free", site);
  if (IsTraced()) trace_->Add(self_, site, "frees " + trace_->Place(address));
  EndLife(AddressRange::Of(address, block->size), "frees");
  heap_.Free(*block, self_);
}

void Execution::EndLife(AddressRange range, const char* event) {
  memory_.ForEachHistoryIn(range, [&](History& history) {
    NoteChange(history);  // Whoever spins on it is to look again.
    history.stores.clear();
  });
  const auto race = races_.End(range, memory_.Ordered(self_));
  if (!race) return;
  Stop(Verdict::kUseAfterEnd, [&] {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only named.
    const auto* address = reinterpret_cast<const void*>(race->address);
    const std::string end = absl::StrCat(event, " ", trace_->Place(address));
    const std::string access =
        trace_->LastAccess(race->thread, address, /*only_writes=*/false);
    trace_->Add(self_, {}, end + ", which has ENDED");
    return absl::StrCat(Trace::Who(self_), " ", end,
                        ", and nothing orders that after ", access, " of ",
                        Trace::Who(race->thread));
  });
}

}  // namespace lwsim::internal::check
