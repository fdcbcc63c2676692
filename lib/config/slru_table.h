// Every SLRU, once. A server builds, checkpoints, cleans and counts each row,
// and its size is checked with the other settings.

#ifndef LWSIM_CONFIG_SLRU_TABLE_H_
#define LWSIM_CONFIG_SLRU_TABLE_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "config/build_constants.h"
#include "config/settings.h"
#include "stats/lock_table.h"

namespace lwsim::internal {

struct SlruKind {
  bool IsUsedWith(const Settings& settings) const {
    return only_with == nullptr || settings.*only_with;
  }

  const LockKind& control_lock;  // One for each bank.
  const LockKind& io_lock;       // One for each slot.
  std::string_view size_name;
  int64_t Settings::*size;
  uint32_t entries_per_page;
  bool is_durable;  // Otherwise a crash may lose it, so it is never synced.
  int64_t usual_slots =
      0;  // For a size of 0, unless that follows shared_buffers.
  bool Settings::*only_with = nullptr;
};

// clang-format off
inline constexpr std::array kSlruKinds = {
    SlruKind{kClogControlLock, kClogBufferLock, "transaction_buffers", &Settings::transaction_buffers, kPageSize * 4, true},
    SlruKind{kSubtransControlLock, kSubtransBufferLock, "subtransaction_buffers", &Settings::subtransaction_buffers, kPageSize / 4, false},
    SlruKind{kMultiXactOffsetLock, kMultiXactOffsetBufferLock, "multixact_offset_buffers", &Settings::multixact_offset_buffers, kPageSize / 4, true, 8},
    SlruKind{kMultiXactMemberLock, kMultiXactMemberBufferLock, "multixact_member_buffers", &Settings::multixact_member_buffers, 1636, true, 16},
    SlruKind{kCommitTsControlLock, kCommitTsBufferLock, "commit_timestamp_buffers", &Settings::commit_timestamp_buffers, kPageSize / 10, true, 0, &Settings::track_commit_timestamp},
};
// clang-format on

// Indexes into the above. CLOG is first, and has a public class of its own.
enum SlruId : size_t {
  kClogSlru,
  kSubtransSlru,
  kMultiXactOffsetSlru,
  kMultiXactMemberSlru,
  kCommitTsSlru
};

}  // namespace lwsim::internal

#endif  // LWSIM_CONFIG_SLRU_TABLE_H_
