#include "kit/lock_scenario.h"

#include <alloca.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "check/execution.h"

namespace lwsim::internal {
namespace {

using check::Execution;
using check::Verdict;

constexpr std::chrono::microseconds kTimeout(10);

const char* NameOfAction(char action) {
  // clang-format off
  switch (action) {
    case 'S': return "lock_shared";
    case 'x': return "try_lock";
    case 's': return "try_lock_shared";
    case 'T': return "try_lock_for";
    case 't': return "try_lock_shared_for";
    case 'O': return "read_begin and read_validate";
    case 'U': return "lock_upgrade and unlock_upgrade_and_lock";
    case 'u': return "lock_upgrade";
    case 'P': return "lock_shared and try_unlock_shared_and_lock";
    case 'D': return "lock and unlock_and_lock_shared";
    case 'A': return "AcquireOrWait";
    case 'V': return "Acquire and UpdateVar";
    case 'W': return "WaitForVar";
    case 'F': return "lock, and frees the lock if it is the last";
    case '+': return "Post on its own semaphore";
    default: return "lock";
  }
  // clang-format on
}

// Makes a call lower on the stack than any later one, whose frames would
// otherwise hide that this one's have ended.
template <class Call>
[[gnu::noinline]] auto AtDepth(size_t depth, Call call) {
  constexpr size_t kRoomForACall = 1024;
  void* volatile room = alloca(depth * kRoomForACall);
  const auto result = call();
  static_cast<void>(room);
  return result;
}

}  // namespace

std::string DescribeScripts(const Scripts& scripts, const LockOps& ops) {
  const auto name = [&](std::string* out, char action) {
    const bool is_exclusive =
        !ops.has_shared_mode && (action == 'S' || action == 's');
    *out += NameOfAction(is_exclusive ? (action == 'S' ? 'X' : 'x') : action);
  };
  std::string text;
  for (size_t thread = 0; thread < scripts.size(); ++thread) {
    absl::StrAppend(&text, "Thread ", thread, " calls ",
                    absl::StrJoin(scripts[thread], ", then ", name), ".\n");
  }
  return text;
}

void LockScenario::Run(const Scripts& scripts, bool in_order) {
  Execution& execution = *Execution::Current();
  holders_ = {};
  Shared shared;
  shared_ = &shared;
  shared.users.set(scripts.size());
  lock_ = Check::Allocate(ops_.size);
  Check::Label(lock_, ops_.size, "lock");
  Check::Label(&shared, sizeof(shared), "the guarded data");
  Check::Label(&shared.users, sizeof(shared.users), "the count of users");
  Check::Label(&shared.pair[0], sizeof(shared.pair[0]), "the first of a pair");
  Check::Label(&shared.pair[1], sizeof(shared.pair[1]), "the second of a pair");
  Check::Label(&shared.variable, sizeof(shared.variable), "the variable");
  ops_.construct(lock_);

  check::ThreadSet twins = 0;
  for (size_t i = 1; in_order && i < scripts.size(); ++i)
    twins |= scripts[i] == scripts[i - 1] ? check::Only(i) : 0;
  const auto follow_script = [&](int thread) {
    const std::string& script = scripts[static_cast<size_t>(thread)];
    for (size_t i = 0; i < script.size(); ++i)
      Use(script[i], script.size() - i);
  };
  execution.RunThreads(static_cast<int>(scripts.size()), follow_script, twins)
      .IgnoreError();
  if (scripts.front() == "F") return;
  Use('X', 1);  // It must have been left free.
  ops_.destroy(lock_);
}

void LockScenario::Use(char action, size_t uses_left) {
  Execution& execution = *Execution::Current();
  execution.Checkpoint(4 * uses_left);
  if (action == '+') return Check::ThreadSemaphore().Post({});
  if (action == 'O') return ReadOptimistically();
  if (action == 'F') return UseAndFree();
  if (action == 'W') {
    uint64_t value = 0;
    ops_.wait_for_var(lock_, &shared_->variable, value);
    return;
  }
  if (!AtDepth(2 * uses_left, [&] { return Acquire(action); }))
    return execution.Note("does not get the lock");
  execution.Checkpoint(4 * uses_left + 1);

  const std::string_view reading = "SstP";
  Role role = action == 'U' || action == 'u'              ? kUpgrader
              : reading.find(action) != std::string::npos ? kReader
                                                          : kWriter;
  Enter(role);
  Hold(role);
  // While it changes roles it counts in the weaker one.
  if (action == 'U') {
    ops_.upgrade(lock_);
    Change(kUpgrader, role = kWriter);
  } else if (action == 'P' && ops_.try_upgrade(lock_)) {
    Change(kReader, role = kWriter);
  } else if (action == 'D') {
    --holders_[kWriter];
    ++holders_[kReader];
    ops_.downgrade(lock_);
    Change(kReader, role = kReader);
  } else if (action == 'V') {
    ops_.update_var(lock_, &shared_->variable, 1);
  }
  --holders_[role];
  AtDepth(2 * uses_left - 1, [&] {
    role == kUpgrader
        ? ops_.unlock_upgrade(lock_)
        : ops_.unlock[role == kWriter ? kExclusive : kShared](lock_);
    return true;
  });
}

bool LockScenario::Acquire(char action) {
  // clang-format off
  switch (action) {
    case 'x': return ops_.try_lock[kExclusive](lock_);
    case 's': return ops_.try_lock[kShared](lock_);
    case 'T': return ops_.try_lock_for[kExclusive](lock_, kTimeout);
    case 't': return ops_.try_lock_for[kShared](lock_, kTimeout);
    case 'A': return ops_.acquire_or_wait(lock_);
    case 'V': ops_.acquire(lock_); break;
    case 'U': case 'u': ops_.lock_upgrade(lock_); break;
    case 'S': case 'P': ops_.lock[kShared](lock_); break;
    default: ops_.lock[kExclusive](lock_);
  }
  // clang-format on
  return true;
}

void LockScenario::Enter(Role role) {
  constexpr std::array kNames = {"a reader", "a writer", "an upgrader"};
  constexpr std::array kNotes = {"HOLDS the lock, shared", "HOLDS the lock",
                                 "HOLDS the lock, to upgrade"};
  Execution& execution = *Execution::Current();
  execution.Note(kNotes[role]);
  for (const Role other : {kWriter, kUpgrader, kReader}) {
    const bool conflicts = role == kWriter || other == kWriter ||
                           (role == kUpgrader && other == kUpgrader);
    if (!conflicts || holders_[other] == 0) continue;
    execution.Stop(Verdict::kBrokenExclusion, [&] {
      return absl::StrCat(kNames[role], " got in while ", kNames[other],
                          " held the lock");
    });
  }
  ++holders_[role];
}

void LockScenario::Change(Role from, Role to) {
  --holders_[from];
  Enter(to);
  Hold(to);
}

void LockScenario::Hold(Role role) {
  int& data = shared_->data;
  role == kWriter ? Check::NoteWrite(&data, sizeof(data), {})
                  : Check::NoteRead(&data, sizeof(data), {});
  if (role == kWriter && ops_.read_begin != nullptr) {
    const auto value = static_cast<uint32_t>(++data);
    Execution::Current()->Observe(value);
    for (auto& half : shared_->pair)
      half.store(value, std::memory_order_relaxed, {});
  }
  Check::Work({});
}

void LockScenario::ReadOptimistically() {
  const uint64_t version = ops_.read_begin(lock_);
  const uint32_t first = shared_->pair[0].load(std::memory_order_relaxed, {});
  const uint32_t second = shared_->pair[1].load(std::memory_order_relaxed, {});
  Execution& execution = *Execution::Current();
  if (!ops_.read_validate(lock_, version))
    return execution.Note("finds its read invalid");
  execution.Note("finds its read VALID");
  if (first == second) return;
  execution.Stop(Verdict::kBrokenExclusion, [] {
    return "an optimistic read saw half of a write, and was validated";
  });
}

void LockScenario::UseAndFree() {
  ops_.lock[kExclusive](lock_);
  Enter(kWriter);
  const size_t users = shared_->users.get({}) - 1;
  shared_->users.set(users, {});
  Hold(kWriter);
  --holders_[kWriter];
  ops_.unlock[kExclusive](lock_);
  if (users > 0) return;
  ops_.destroy(lock_);
  Check::Free(lock_, ops_.size, {});
}

}  // namespace lwsim::internal
