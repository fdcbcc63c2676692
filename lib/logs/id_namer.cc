#include "logs/id_namer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kMostBuffers = int64_t{1} << 27;  // 1TB
// Unused, as a rule, these lie between the buffers' locks and the processes'.
constexpr uint64_t kSerialSlots = 16;

bool HasProcessIds(const Release& release) {
  return release.number >= kJuly2011.number && release.number < 960;
}

ServerSizes SizesOf(const Release& release, const LogOptions& options) {
  ServerSizes sizes;
  sizes.clog_slots = options.clog_slots;
  sizes.buffer_partitions = options.buffer_partitions;
  if (options.shared_buffers > 0) sizes.shared_buffers = options.shared_buffers;
  if (options.max_connections > 0) {
    // By default: autovacuum's four, the auxiliaries and background workers.
    sizes.processes = options.max_connections + 4 +
                      (release.number < kJanuary2012.number ? 3 : 4) +
                      (release.number < 940 ? 0 : 8);
  }
  return sizes;
}

bool IsTheServers(uint64_t id) {
  return !LockIds::IsAddedByARun(static_cast<int64_t>(id));
}

}  // namespace

Release ChooseRelease(LineFormat format, std::optional<bool> is_like_9_6,
                      const LogOptions& options,
                      std::vector<std::string>& notes) {
  const bool has_bare_ids = format < LineFormat::kTranches;
  if (const std::optional<Release>& given = options.server) {
    if (given->Format() == format) return *given;
    // A script that sums the lines may drop the tranche and some counters.
    const bool could_be = has_bare_ids ||
                          given->Format() == LineFormat::kTranches ||
                          given->Format() == LineFormat::kDequeueSelf;
    notes.push_back(absl::StrCat(
        "These lines are not in the format of ", std::string(given->name),
        could_be ? ", but their ids are read as its own, as --server asks."
                 : ", so --server does not apply to them."));
    if (could_be) return *given;
  }
  if (format == LineFormat::kIds) {
    notes.emplace_back(
        "Assumed --server pg2011, in which id 7 is WALInsertLock. Every "
        "release from 8.2 to 9.2 prints these lines, each with its own ids, "
        "and from 9.4 id 7 is WALBufMappingLock.");
    return kJuly2011;
  }
  if (format == LineFormat::kSpinDelay) {
    notes.emplace_back(
        "Assumed --server pg9.3, which alone prints spindelay with bare ids. "
        "In it id 7 is WALInsertLock.");
    return *FindRelease("9.3");
  }
  if (format == LineFormat::kTranches) return *FindRelease("9.4");
  if (!is_like_9_6) {
    notes.emplace_back(
        "Assumed --server pg9.6. 9.5 prints these lines too, and has the same "
        "ids up to 41.");
  }
  return *FindRelease(is_like_9_6.value_or(true) ? "9.6" : "9.5");
}

IdNamer::IdNamer(const Release& release, const LogOptions& options)
    : release_(release),
      options_(options),
      ids_(release, SizesOf(release, options)) {
  if (release.number < 960) {
    first_buffer_id_ = static_cast<uint64_t>(ids_.IdOf("BufferIO", 0));
  }
}

uint64_t IdNamer::last_buffer_id() const {
  if (options_.shared_buffers == 0 || release_.number >= 960) return 0;
  return static_cast<uint64_t>(
      ids_.IdOf("BufferContent", options_.shared_buffers - 1));
}

// A buffer's content lock is soon taken shared, and a fast-path lock is not.
// Buffers are handed out from the first, so their ids leave no gap.
std::optional<uint64_t> IdNamer::FindProcessLocks(
    const std::map<uint64_t, Counters>& used, uint64_t highest_shared) const {
  constexpr uint64_t kIdsOfFewBuffers = 2048;
  if (highest_shared < first_buffer_id_) return std::nullopt;
  uint64_t previous = highest_shared;
  for (auto one = used.upper_bound(previous);
       one != used.end() && IsTheServers(one->first); ++one) {
    if (one->first > previous + kSerialSlots &&
        one->first > first_buffer_id_ + kIdsOfFewBuffers) {
      return one->first;
    }
    previous = one->first;
  }
  return std::nullopt;
}

void IdNamer::Survey(const std::map<uint64_t, Counters>& used,
                     uint64_t highest_shared, bool is_per_process,
                     std::vector<std::string>& notes) {
  const auto last = std::find_if(used.rbegin(), used.rend(), [](auto& one) {
    return IsTheServers(one.first);
  });
  if (last == used.rend() || release_.number >= 960) return;
  const auto& [highest, counters] = *last;

  // At start-up the postmaster takes the first NOTIFY slot, the last id, once.
  if (options_.max_connections == 0 && release_.number >= 900 &&
      highest > std::max(highest_shared, first_buffer_id_) &&
      counters == Counters{0, 1} &&
      used.contains(static_cast<uint64_t>(ids_.IdOf("NotifySLRU", 0)))) {
    notify_id_ = highest;
  }
  if (options_.shared_buffers > 0) return;

  if (release_.number >= kJanuary2012.number && options_.clog_slots == 0 &&
      highest >= static_cast<uint64_t>(ids_.IdOf("XactBuffer", 4))) {
    notes.push_back(absl::StrCat(
        "Assumed shared_buffers of 128MB or more. With less there are fewer "
        "CLOG slots, and the ids from ",
        ids_.IdOf("XactBuffer", 4), " move: give --set shared_buffers=SIZE."));
  }
  if (highest < first_buffer_id_) return;
  if (is_per_process && HasProcessIds(release_)) {
    first_process_id_ = FindProcessLocks(used, highest_shared);
  }
  if (first_process_id_ || !HasProcessIds(release_) ||
      highest_shared >= static_cast<uint64_t>(ids_.IdOf("LockFastPath", 0) -
                                              int64_t{kSerialSlots}) ||
      !ids_.Find(static_cast<int64_t>(highest))) {
    ServerSizes sizes = SizesOf(release_, options_);
    sizes.shared_buffers = kMostBuffers;
    ids_ = LockIds(release_, sizes);
  }
  notes.push_back(absl::StrCat(
      "Assumed that the ids from ", first_buffer_id_, " are the buffers' locks",
      first_process_id_
          ? absl::StrCat(", and those from ", *first_process_id_,
                         ", which follow a gap and were never shared, the "
                         "backends' fast-path locks")
      : NameOf(highest) == "LockFastPath" ? ", for 8GB of them"
                                          : "",
      ". --set shared_buffers=SIZE says where they end."));
}

std::string_view IdNamer::NameOf(uint64_t id) const {
  if (id == notify_id_) return "NotifyBuffer";
  if (first_process_id_ && id >= *first_process_id_ && IsTheServers(id)) {
    return "LockFastPath";
  }
  const auto place = ids_.Find(static_cast<int64_t>(id));
  return place ? place->name : "";
}

}  // namespace lwsim::internal
