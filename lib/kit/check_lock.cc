// What CheckLock searches.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "check/explorer.h"
#include "kit/lock_scenario.h"
#include "kit/platform_use.h"

namespace lwsim::internal {
namespace {

using check::Merging;
using check::Verdict;

// The ways to use a lock, beyond lock and lock_shared.
struct Forms {
  void Add(bool is_there, const char* its_actions, const char* name) {
    if (!is_there) return;
    actions += its_actions;
    if (std::find(names.begin(), names.end(), name) == names.end())
      names.emplace_back(name);
  }

  std::string actions;
  std::vector<std::string> names;
};

Forms FormsOf(const LockOps& ops) {
  Forms forms;
  forms.Add(ops.try_lock[kExclusive] != nullptr, "x", "tries");
  forms.Add(ops.has_shared_mode && ops.try_lock[kShared] != nullptr, "s",
            "tries");
  forms.Add(ops.try_lock_for[kExclusive] != nullptr, "T", "timed waits");
  forms.Add(ops.try_lock_for[kShared] != nullptr, "t", "timed waits");
  forms.Add(ops.upgrade != nullptr, "Uu", "upgrades");
  forms.Add(ops.try_upgrade != nullptr, "P", "upgrades");
  forms.Add(ops.downgrade != nullptr, "D", "downgrades");
  forms.Add(ops.read_begin != nullptr, "O", "optimistic reads");
  forms.Add(ops.acquire_or_wait != nullptr, "A", "AcquireOrWait");
  forms.Add(ops.wait_for_var != nullptr, "", "WaitForVar");
  forms.Add(ops.meets_stray_posts, "", "stray posts");
  return forms;
}

// Appends `first` with each choice of `count` more from `kinds`, in any order.
// NOLINTNEXTLINE(misc-no-recursion)
void AddMixes(std::vector<Scripts>& all, const Scripts& first,
              std::span<const std::string> kinds, int count) {
  if (count == 0) return all.push_back(first);
  for (size_t i = 0; i < kinds.size(); ++i) {
    Scripts longer = first;
    longer.push_back(kinds[i]);
    AddMixes(all, longer, kinds.subspan(i), count - 1);
  }
}

Scripts Modes(const LockOps& ops) {
  return ops.has_shared_mode ? Scripts{"X", "S"} : Scripts{"X"};
}

// The smallest first.
std::vector<Scripts> TwoAndThreeThreads(const LockOps& ops) {
  const Scripts once = Modes(ops);
  Scripts twice;
  for (const std::string& first : once) {
    for (const std::string& second : once) twice.push_back(first + second);
  }
  std::vector<Scripts> all;
  AddMixes(all, {}, once, 2);
  AddMixes(all, {}, twice, 2);
  AddMixes(all, {}, once, 3);
  for (const std::string& first : twice) AddMixes(all, {first}, once, 2);
  for (const char action : FormsOf(ops).actions) {
    const std::string form(1, action);
    AddMixes(all, {form + form}, twice, 1);
    AddMixes(all, {form}, once, 2);
    if (action == 'x' || action == 's') continue;
    all.push_back({form + "X", form + once.back()});
    AddMixes(all, {form, form}, once, 1);
  }
  if (ops.wait_for_var != nullptr)
    all.insert(all.end(), {{"V", "WX"}, {"V", "W", "X"}, {"V", "W", "W"}});
  if (ops.meets_stray_posts)
    all.insert(all.end(), {{"XX", "+XX"}, {"X", "+X", "+" + once.back()}});
  return all;
}

std::vector<Scripts> FourThreads(const LockOps& ops) {
  std::vector<Scripts> all;
  AddMixes(all, {}, Modes(ops), 4);
  return all;
}

std::vector<Scripts> FourAndFiveThreads(const LockOps& ops) {
  std::vector<Scripts> all = {{"XX", "XS", "SX", "SS"},
                              {"XXX", "SSS", "SSS", "SXS"},
                              {"X", "X", "S", "S", "S"},
                              {"XX", "XX", "X", "X", "X"}};
  if (const std::string forms = FormsOf(ops).actions; !forms.empty()) {
    const auto form = [&](size_t i) {
      return std::string(1, forms[i % forms.size()]);
    };
    all.push_back({form(0) + "X" + form(4), form(1) + "S" + form(5),
                   "X" + form(2) + form(6), "S" + form(3) + form(7)});
  }
  return all;
}

check::Plan PlanFor(LockScenario& scenario, const LockOps& ops,
                    const CheckOptions& options) {
  check::Plan plan;
  const auto add = [&](const std::vector<Scripts>& all, bool in_order) {
    std::vector<size_t> numbers;
    for (const Scripts& scripts : all) {
      numbers.push_back(plan.scenarios.size());
      plan.scenarios.push_back(
          {[&scenario, scripts, in_order] { scenario.Run(scripts, in_order); },
           DescribeScripts(scripts, ops)});
    }
    return numbers;
  };
  // Those that free the lock come last, so that no token depends on the option.
  const std::vector<Scripts> few = TwoAndThreeThreads(ops);
  std::vector<size_t> any_order = add(few, /*in_order=*/false);
  std::vector<size_t> in_order = add(few, /*in_order=*/true);
  const std::vector<size_t> four = add(FourThreads(ops), /*in_order=*/true);
  plan.sampled = add(FourAndFiveThreads(ops), /*in_order=*/false);
  plan.sampled_scope = "4 and 5 threads";
  const std::vector<size_t> freeing =
      add({{"F", "F"}, {"F", "F", "F"}}, /*in_order=*/false);

  std::vector<std::string> forms = FormsOf(ops).names;
  if (options.frees_lock) {
    forms.emplace_back("a last user that frees the lock");
    any_order.insert(any_order.end(), freeing.begin(), freeing.end());
    in_order.insert(in_order.end(), freeing.begin(), freeing.end());
  }
  plan.passes.push_back(
      {absl::StrCat("2 and 3 threads in every mix of modes",
                    forms.empty() ? "" : ", with ", absl::StrJoin(forms, ", ")),
       any_order, options.preemptions, options.weak_outcomes,
       Merging::kSameStores, options.max_schedules});
  plan.may_abandon = !ops.owns_memory;
  if (options.deep_preemptions == 0) return plan;

  const uint64_t most = std::min(options.max_schedules, UINT64_MAX / 5) * 5;
  in_order.insert(in_order.end(), four.begin(), four.end());
  plan.passes.push_back({"2 to 4 threads", in_order, options.deep_preemptions,
                         options.deep_weak_outcomes, Merging::kSameValues,
                         most});
  plan.deeper = plan.passes.back();
  if (options.weak_outcomes > options.deep_weak_outcomes) {
    plan.deeper->weak_outcomes = options.weak_outcomes;
  } else {
    ++plan.deeper->preemptions;
  }
  plan.has_twins = most > 0;
  return plan;
}

}  // namespace

CheckResult CheckLockOps(const LockOps& lock, const CheckOptions& options) {
  LockScenario scenario(lock);
  CheckResult result =
      check::Explore(PlanFor(scenario, lock, options), options);
  if (result.verdict == Verdict::kDeadlock && !scenario.IsHeld()) {
    result.verdict = Verdict::kLostWakeUp;
    result.summary = "nobody holds the lock, yet " + result.summary;
  }
  if (!lock.is_unmodified && (result.verdict == Verdict::kDataRace ||
                              result.verdict == Verdict::kBrokenExclusion)) {
    if (const std::string bypass = DescribeBypass(lock); !bypass.empty()) {
      result.summary = absl::StrCat(bypass, ". As it is, ", result.summary);
    }
  }
  return result;
}

}  // namespace lwsim::internal
