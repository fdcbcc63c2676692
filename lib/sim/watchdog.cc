#include "sim/watchdog.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace lwsim::internal::sim {
namespace {

bool IsStuck(const Thread& thread, Ticks since) {
  const ThreadContext& context = thread.context;
  const bool has_waited = thread.waits != thread.audited_waits;
  if (thread.state == Thread::State::kFinished || thread.RestsInBackground()) {
    return true;
  }
  if (thread.state == Thread::State::kBlocked && !has_waited) return true;
  if (!has_waited) return false;  // In one long piece of work, or one sleep.
  return thread.effects == thread.audited_effects ||
         (context.waiting &&
          context.waiting_since.count() * kTicksPerNs < since);
}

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

bool AuditFindsLivelock(std::span<Thread* const> threads, Ticks since) {
  bool all_stuck = true;
  for (Thread* thread : threads) {
    all_stuck = all_stuck && IsStuck(*thread, since);
    thread->audited_waits = thread->waits;
    thread->audited_effects = thread->effects;
  }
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
