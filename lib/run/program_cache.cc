#include "run/program_cache.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "base/status_macros.h"

namespace lwsim::internal {

absl::StatusOr<std::shared_ptr<const Program>> CompileOnce(
    const Sources& sources) {
  constexpr size_t kKeptPrograms = 4;
  using Entry = std::pair<Sources, std::shared_ptr<const Program>>;
  static std::mutex mutex;
  // The latest last. Never destroyed, since a run may outlast main.
  static auto& kept = *new std::vector<Entry>();

  const std::lock_guard<std::mutex> lock(mutex);
  const auto found =
      std::find_if(kept.begin(), kept.end(),
                   [&](const Entry& entry) { return entry.first == sources; });
  if (found != kept.end()) {
    std::rotate(found, found + 1, kept.end());
  } else {
    LWSIM_ASSIGN_OR_RETURN(auto program, Compile(sources));
    if (kept.size() == kKeptPrograms) kept.erase(kept.begin());
    kept.emplace_back(sources, std::move(program));
  }
  return kept.back().second;
}

}  // namespace lwsim::internal
