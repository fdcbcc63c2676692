// The scenarios of CheckLock.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "check/execution.h"
#include "check/explorer.h"
#include "kit/platform_use.h"

namespace lwsim::internal {
namespace {

using check::Execution;
using check::Verdict;

// What each thread does: X and S acquire, and x and s try to.
using ThreadPlans = std::vector<std::string>;

// The holders are counted outside the platform, so that counting orders
// nothing.
class LockScenario {
 public:
  explicit LockScenario(const LockOps& ops) : ops_(ops) {}

  void Run(const ThreadPlans& program) {
    holders_ = {};
    alignas(128) std::array<std::byte, 1024> room;
    lock_ = ops_.size <= room.size() ? room.data() : Check::Allocate(ops_.size);
    ops_.construct(lock_);
    Check::Label(lock_, ops_.size, "lock");
    Check::Label(&data_, sizeof(data_), "the guarded data");
    Check::RunThreads(static_cast<int>(program.size()), [&](int thread) {
      for (const char action : program[static_cast<size_t>(thread)])
        Use(action);
    }).IgnoreError();
    Use('X');  // It must have been left free.
    ops_.destroy(lock_);
  }

  bool IsHeld() const { return holders_[kShared] + holders_[kExclusive] > 0; }

 private:
  void Use(char action) {
    Execution& execution = *Execution::Current();
    const LockMode mode = action == 'X' || action == 'x' ? kExclusive : kShared;
    if (action == 'X' || action == 'S') {
      ops_.lock[mode](lock_);
    } else if (!ops_.try_lock[mode](lock_)) {
      return execution.Note("does not get the lock");
    }
    execution.Note(mode == kShared ? "HOLDS the lock, shared"
                                   : "HOLDS the lock");
    if (holders_[kExclusive] > 0 ||
        (mode == kExclusive && holders_[kShared] > 0)) {
      execution.Stop(Verdict::kBrokenExclusion, [&] {
        return absl::StrCat(mode == kShared ? "a reader" : "a writer",
                            " got in while ",
                            holders_[kExclusive] > 0 ? "a writer" : "a reader",
                            " held the lock");
      });
    }
    ++holders_[mode];
    mode == kShared ? Check::NoteRead(&data_, sizeof(data_), {})
                    : Check::NoteWrite(&data_, sizeof(data_), {});
    Check::Work({});
    --holders_[mode];
    ops_.unlock[mode](lock_);
  }

  const LockOps& ops_;
  void* lock_ = nullptr;
  std::array<int, 2> holders_{};
  int data_ = 0;
};

// The smallest first.
std::vector<ThreadPlans> SearchedPrograms(const LockOps& ops) {
  const std::string modes = ops.has_shared_mode ? "XS" : "X";
  std::vector<std::string> once;
  std::vector<std::string> twice;
  for (const char first : modes) {
    once.push_back({first});
    for (const char second : modes) twice.push_back({first, second});
  }
  std::vector<ThreadPlans> programs;
  const auto add_pairs = [&](const ThreadPlans& rest,
                             const std::vector<std::string>& kinds) {
    for (size_t i = 0; i < kinds.size(); ++i) {
      for (size_t j = i; j < kinds.size(); ++j) {
        ThreadPlans& program = programs.emplace_back(rest);
        program.insert(program.end(), {kinds[i], kinds[j]});
      }
    }
  };
  add_pairs({}, once);
  add_pairs({}, twice);
  for (const std::string& first : once) add_pairs({first}, once);
  for (const std::string& first : twice) add_pairs({first}, once);
  for (const char mode : modes) {
    if (ops.try_lock[mode == 'X' ? kExclusive : kShared] == nullptr) continue;
    const std::string attempt(1, mode == 'X' ? 'x' : 's');
    for (const std::string& other : twice)
      programs.push_back({attempt + attempt, other});
    add_pairs({attempt}, once);
  }
  return programs;
}

std::vector<ThreadPlans> SampledPrograms(const LockOps& ops) {
  std::vector<ThreadPlans> programs = {{"XX", "XS", "SX", "SS"},
                                       {"XXX", "SSS", "SSS", "SXS"},
                                       {"X", "X", "S", "S", "S"},
                                       {"xX", "sS", "Xs", "Sx"}};
  for (ThreadPlans& program : programs) {
    for (std::string& actions : program) {
      for (char& action : actions) {
        if (action == 's' && ops.try_lock[kShared] == nullptr) action = 'S';
        if (action == 'x' && ops.try_lock[kExclusive] == nullptr) action = 'X';
      }
    }
  }
  return programs;
}

std::string Describe(const ThreadPlans& program, bool has_shared_mode) {
  std::string text;
  for (size_t thread = 0; thread < program.size(); ++thread) {
    const auto name = [&](std::string* out, char action) {
      absl::StrAppend(
          out, action == 'x' || action == 's' ? "try_lock" : "lock",
          has_shared_mode && (action == 'S' || action == 's') ? "_shared" : "");
    };
    absl::StrAppend(&text, "Thread ", thread, " calls ",
                    absl::StrJoin(program[thread], ", then ", name), ".\n");
  }
  return text;
}

}  // namespace

CheckResult CheckLockOps(const LockOps& lock, const CheckOptions& options) {
  LockScenario state(lock);
  std::vector<check::Scenario> scenarios;
  for (const bool is_searched : {true, false}) {
    for (const ThreadPlans& program :
         is_searched ? SearchedPrograms(lock) : SampledPrograms(lock)) {
      scenarios.push_back({[&state, program] { state.Run(program); },
                           Describe(program, lock.has_shared_mode), is_searched,
                           !is_searched});
    }
  }
  CheckResult result = check::Explore(
      scenarios, "2 and 3 threads in every mix of modes, and 4 and 5 at random",
      options);
  if (result.verdict == Verdict::kDeadlock && !state.IsHeld()) {
    result.verdict = Verdict::kLostWakeUp;
    result.summary = "nobody holds the lock, yet " + result.summary;
  }
  if (result.verdict == Verdict::kDataRace ||
      result.verdict == Verdict::kBrokenExclusion) {
    if (const std::string bypass = DescribeBypass(lock); !bypass.empty()) {
      result.summary = absl::StrCat(bypass, ". As it is, ", result.summary);
    }
  }
  return result;
}

}  // namespace lwsim::internal
