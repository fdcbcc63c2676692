#include "stats/lock_ids.h"

#include <algorithm>

#include "stats/lock_names.h"
#include "stats/lock_table.h"

namespace lwsim::internal {
namespace {

// 1TB of buffers ends at 269 million, and the server's limit was a billion.
constexpr int64_t kFirstAddedId = 900'000'000;
constexpr int64_t kIdsPerAddedKind = 1'000'000;

}  // namespace

// In the order in which the server's start-up assigns them.
LockIds::LockIds(const Release& release, const ServerSizes& sizes) {
  int64_t next = 0;
  const auto add = [&](std::string_view name, int64_t count, int since = 0) {
    if (release.number < since) return;
    ranges_.push_back({name, next, count});
    next += count;
  };
  const auto given_or = [](int64_t given, int64_t own) {
    return given > 0 ? given : own;
  };
  const int64_t buffers = sizes.shared_buffers;

  for (const std::string_view name : SingleLocks(release)) add(name, 1);
  if (release.number < 960) {
    add("BufferMapping",
        given_or(sizes.buffer_partitions, release.number < 950 ? 16 : 128));
    add("LockManager", 16);
    add("PredicateLockManager", 16, 910);
    add("XactBuffer",
        given_or(sizes.clog_slots,
                 release.number < kJanuary2012.number
                     ? 8
                     : std::clamp<int64_t>(buffers / 512, 4, 32)));
    add("CommitTsBuffer", std::clamp<int64_t>(buffers / 1024, 4, 16), 950);
    add("SubtransBuffer", 32);
    add("MultiXactOffsetBuffer", 8);
    add("MultiXactMemberBuffer", 16);
    ranges_.push_back({"BufferIO", next, buffers, 2});
    ranges_.push_back({"BufferContent", next + 1, buffers, 2});
    next += 2 * buffers;
    add("SerialBuffer", 16, 910);
    add("LockFastPath", sizes.processes, kJuly2011.number);
    add("NotifyBuffer", 8, 900);
  }

  next = kFirstAddedId;
  for (const LockKind& kind : LockKinds()) add(kind.name, kIdsPerAddedKind);
}

int64_t LockIds::IdOf(std::string_view name, int64_t part) const {
  const auto range = std::find_if(
      ranges_.begin(), ranges_.end(),
      [&](const Range& one) { return one.name == name && part < one.count; });
  return range->first + part * range->stride;
}

std::optional<LockIds::Place> LockIds::Find(int64_t id) const {
  for (const Range& range : ranges_) {
    const int64_t offset = id - range.first;
    if (offset >= 0 && offset < range.count * range.stride &&
        offset % range.stride == 0) {
      return Place{range.name, offset / range.stride};
    }
  }
  return std::nullopt;
}

bool LockIds::IsAddedByARun(int64_t id) { return id >= kFirstAddedId; }

}  // namespace lwsim::internal
