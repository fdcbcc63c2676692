#ifndef LWSIM_LIB_LOGS_ID_NAMER_H_
#define LWSIM_LIB_LOGS_ID_NAMER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/log_options.h"
#include "logs/record.h"
#include "stats/lock_ids.h"

namespace lwsim::internal {

// The release whose ids a log has. A note says so if that is a guess, or if
// --server cannot be right. `is_like_9_6` decides between 9.5 and 9.6.
Release ChooseRelease(LineFormat format, std::optional<bool> is_like_9_6,
                      const LogOptions& options,
                      std::vector<std::string>& notes);

// Names the ids of one log. Past the fixed locks they depend on settings that a
// log does not give, so it says what it assumed.
class IdNamer {
 public:
  IdNamer(const Release& release, const LogOptions& options);

  // The largest uint64_t in a release whose buffers have no ids.
  uint64_t first_buffer_id() const { return first_buffer_id_; }
  // With shared_buffers, the last buffer's id; otherwise 0.
  uint64_t last_buffer_id() const;

  // Looks for where the buffers' ids end. `used` has the ids that were seen,
  // except buffers' ids up to `highest_shared`.
  void Survey(const std::map<uint64_t, Counters>& used, uint64_t highest_shared,
              bool is_per_process, std::vector<std::string>& notes);

  // Empty if the release had no such id.
  std::string_view NameOf(uint64_t id) const;

 private:
  std::optional<uint64_t> FindProcessLocks(
      const std::map<uint64_t, Counters>& used, uint64_t highest_shared) const;

  Release release_;
  const LogOptions& options_;
  LockIds ids_;
  uint64_t first_buffer_id_ = UINT64_MAX;
  std::optional<uint64_t> first_process_id_;
  std::optional<uint64_t> notify_id_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_ID_NAMER_H_
