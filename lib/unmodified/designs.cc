#include "unmodified/designs.h"

#include <map>
#include <mutex>
#include <string>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "locks/designs.h"
#include "unmodified/loaded_lock.h"

namespace lwsim::internal::unmodified {
namespace {

std::string_view WithoutDigest(std::string_view name) {
  constexpr size_t kDigits = 8;
  const size_t at = name.find_last_not_of("0123456789abcdef");
  return at != name.npos && name[at] == '@' && name.size() - at - 1 == kDigits
             ? name.substr(0, at)
             : name;
}

}  // namespace

absl::StatusOr<LockDesign> LoadDesign(std::string_view name,
                                      bool is_simulated) {
  using Key = std::pair<std::string, bool>;
  static std::mutex mutex;
  static auto& loaded = *new std::map<Key, std::unique_ptr<LoadedLock>>();
  const std::string bare(WithoutDigest(name));
  const std::lock_guard guard(mutex);
  std::unique_ptr<LoadedLock>& lock = loaded[{bare, is_simulated}];
  if (lock == nullptr) {
    LWSIM_ASSIGN_OR_RETURN(const LockSource source, ParseLockSource(bare));
    MadeLock made = LoadedLock::Load(
        source, is_simulated ? Purpose::kSimulate : Purpose::kRun);
    if (!made.ok()) return absl::InvalidArgumentError(made.status().message());
    lock = *std::move(made);
  }
  std::string whole = absl::StrFormat("%s@%08x", bare, lock->image().digest);
  if (name != bare && name != whole) {
    return absl::InvalidArgumentError(
        Quoted(bare) + " no longer compiles to the code that " + Quoted(name) +
        " names; leave out the @ and its digits to use it as it is now");
  }
  return DesignAccess::Of(std::move(whole), lock->ops());
}

}  // namespace lwsim::internal::unmodified
