#include "run/lock_options.h"

#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "config/versions.h"

namespace lwsim::internal {
namespace {

absl::Status UnknownLock(std::string_view name) {
  if (const LockKind* spinlock = FindSpinlockKind(name)) {
    return absl::InvalidArgumentError(
        absl::StrCat(std::string(spinlock->name),
                     " is a bare spinlock, and --lock replaces only LWLocks"));
  }
  std::vector<std::string> names = {"all"};
  for (const LockKind& kind : LockKinds()) {
    names.emplace_back(kind.name);
    names.emplace_back(kind.label);
  }
  return UnknownName("lock", name, names);
}

}  // namespace

std::string Unfitness(const ResolvedRun& run, const LockKind& kind,
                      const LockDesign& design) {
  const std::string setting(kind.tries.with);
  if (!setting.empty() && run.config.settings.at(setting) != "on") return "";
  for (const LockMode mode : {kExclusive, kShared}) {
    const std::string form(MissingTryForm(design, mode));
    if (form.empty() ||
        !(mode == kShared ? kind.tries.shared : kind.tries.exclusive))
      continue;
    return absl::StrCat(setting.empty() ? "" : "with " + setting + "=on, ",
                        std::string(kind.name), " needs ", form, ", which ",
                        design.name(), " lacks");
  }
  return "";
}

absl::Status ResolveLocks(ResolvedRun& run) {
  std::map<std::string, std::string> spelled;
  std::map<std::string, LockDesign> designs;
  for (const auto& [lock, name] : run.config.locks) {
    const LockKind* kind = FindLockKind(lock);
    if (kind == nullptr && !SameName(lock, "all")) return UnknownLock(lock);
    LWSIM_ASSIGN_OR_RETURN(const LockDesign design,
                           FindOrLoadDesign(name, run.machine.has_value()));
    const std::string key(kind != nullptr ? kind->name : "all");
    if (spelled.emplace(key, design.name()).first->second != design.name()) {
      return absl::InvalidArgumentError("two designs are given for " + key);
    }
    designs.emplace(key, design);
  }
  run.workload.locks = LockChoices(
      FindDesign(FindVersion(run.config.server).value()->lwlock).value(),
      static_cast<size_t>(run.workload.settings.lock_padding));
  for (const LockKind& kind : LockKinds()) {
    auto given = designs.find(std::string(kind.name));
    const bool is_named = given != designs.end();
    if (!is_named && (given = designs.find("all")) == designs.end()) continue;
    const LockDesign& design = given->second;
    const std::string why = Unfitness(run, kind, design);
    if (why.empty()) {
      run.workload.locks.Choose(kind, design);
    } else if (is_named) {
      return absl::InvalidArgumentError(why);
    } else {
      run.notes.push_back(why + ", so it keeps the server's own lock.");
    }
  }
  run.config.locks = std::move(spelled);
  return absl::OkStatus();
}

}  // namespace lwsim::internal
