#include "sim/watchdog.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lwsim::internal::sim {
namespace {

std::string NameAt(const void* address, const Labels& labels) {
  const uint16_t id = labels.IdAt(address);
  return id == Labels::kNone ? "an unlabelled one" : labels.names()[id];
}

std::string Plight(const Thread& thread, const Labels& labels) {
  const ThreadContext& context = thread.context;
  std::string text = thread.wait_kind;
  if (context.acquiring != nullptr) {
    absl::StrAppend(&text, ", acquiring ",
                    std::string(context.acquiring->name));
  } else if (const uint16_t id = labels.IdAt(thread.awaited);
             id != Labels::kNone) {
    absl::StrAppend(&text, ", at ", labels.names()[id]);
  }
  for (size_t i = 0; i < context.held_count; ++i) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): undoes HeldKey.
    const auto* lock = reinterpret_cast<const void*>(context.held[i] >> 1);
    absl::StrAppend(&text, i == 0 ? "; holds " : " and ", NameAt(lock, labels),
                    (context.held[i] & 1) == kExclusive ? "" : " (shared)");
  }
  return text;
}

}  // namespace

Watchdog::Seen Watchdog::Look(const Thread& thread) const {
  return {thread.waits + (sign_ == Sign::kPolls ? thread.polls : 0),
          thread.effects};
}

bool Watchdog::IsStuck(const Thread& thread, const Seen& before) const {
  if (thread.state == Thread::State::kFinished || thread.RestsInBackground()) {
    return true;
  }
  const bool is_asleep = thread.state == Thread::State::kAsleep;
  if (Look(thread).signs == before.signs) {
    // Otherwise it is in one long piece of work or one sleep, which will end.
    return thread.state == Thread::State::kBlocked ||
           (is_asleep ? thread.wake_at : thread.now) > limit_;
  }
  const ThreadContext& context = thread.context;
  const bool is_acquiring =
      sign_ == Sign::kPolls ? context.acquiring != nullptr : context.waiting;
  return thread.effects == before.effects ||
         (is_acquiring &&
          context.waiting_since.count() * kTicksPerNs < last_audit_);
}

bool Watchdog::FindsLivelock(std::span<Thread* const> threads, Ticks now) {
  bool all_stuck = true;
  for (size_t i = 0; i < threads.size(); ++i) {
    all_stuck = all_stuck && IsStuck(*threads[i], seen_[i]);
    seen_[i] = Look(*threads[i]);
  }
  left_ = Period();
  last_audit_ = now;
  return all_stuck;
}

std::string WhoWaitsForWhat(std::span<Thread* const> threads,
                            const Labels& labels) {
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  for (const Thread* thread : threads) {
    if (thread->state == Thread::State::kFinished || thread->team == nullptr ||
        thread->RestsInBackground()) {
      continue;
    }
    const std::string plight = Plight(*thread, labels);
    auto group =
        std::find_if(groups.begin(), groups.end(),
                     [&](const auto& one) { return one.first == plight; });
    if (group == groups.end()) group = groups.insert(group, {plight, {}});
    group->second.push_back(thread->number);
  }
  constexpr size_t kMostToList = 8;
  std::string text;
  for (auto& [plight, numbers] : groups) {
    const size_t count = numbers.size();
    numbers.resize(std::min(count, kMostToList));
    absl::StrAppend(&text, count == 1 ? "\n  thread " : "\n  threads ",
                    absl::StrJoin(numbers, ", "),
                    count > kMostToList
                        ? absl::StrCat(" and ", count - kMostToList, " more")
                        : "",
                    ": ", plight);
  }
  return text;
}

}  // namespace lwsim::internal::sim
