#include "config/setting_rules.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/build_constants.h"
#include "config/slru_table.h"

namespace lwsim::internal {
namespace {

constexpr auto kSegmentBytes = static_cast<int64_t>(kWalSegmentSize);

absl::Status SizeSlru(const SlruKind& kind, const ServerVersion& version,
                      Settings& settings) {
  constexpr int64_t kBank = 16;
  constexpr int64_t kMostUnbanked = 1024;
  int64_t& bytes = settings.*kind.size;
  const std::string name(kind.size_name);
  int64_t slots = bytes / kPageBytes;
  if (bytes == 0 && kind.usual_slots > 0) {
    slots = kind.usual_slots * (settings.slru_banks ? 2 : 1);
  } else if (bytes == 0) {
    slots =
        std::clamp<int64_t>(settings.shared_buffers / kPageBytes / 512,
                            version.least_clog_slots, version.most_clog_slots);
    if (settings.slru_banks) slots = std::max(kBank, slots - slots % kBank);
  }
  bytes = slots * kPageBytes;
  if (settings.slru_banks && (slots == 0 || slots % kBank != 0)) {
    return absl::InvalidArgumentError(
        absl::StrCat("with slru_banks=on, ", name,
                     " must be a "
                     "multiple of a bank's 16 pages (128kB), not ",
                     slots));
  }
  if (!settings.slru_banks && (slots < 2 || slots > kMostUnbanked)) {
    return absl::InvalidArgumentError(
        absl::StrCat("with slru_banks=off, which searches every slot, ", name,
                     " must be from 2 to 1024 pages (8MB), not ", slots));
  }
  return absl::OkStatus();
}

absl::Status SizeWal(Settings& settings) {
  if (settings.wal_buffers == -1) {
    settings.wal_buffers = std::clamp(settings.shared_buffers / 32,
                                      8 * kPageBytes, 2048 * kPageBytes);
  }
  settings.wal_buffers = std::max(settings.wal_buffers, 4 * kPageBytes);
  settings.wal_buffers -= settings.wal_buffers % kPageBytes;
  const bool is_parallel = settings.wal_insert == WalInsertion::kParallel;
  if (settings.wal_insert_locks == -1)
    settings.wal_insert_locks = is_parallel ? 8 : 1;
  if (is_parallel || settings.wal_insert_locks == 1) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("wal_insert_locks=", settings.wal_insert_locks,
                   " needs wal_insert=parallel: otherwise the one lock is what "
                   "orders the records"));
}

// As PostgreSQL's CalculateCheckpointSegments. WAL is kept for one cycle of
// checkpoints, or two before 11, and for the part of the next that it takes to
// write one.
void SpaceCheckpoints(const ServerVersion& version, Settings& settings) {
  if (settings.max_wal_size == 0) return;
  const double cycles =
      (version.Number() < 1100 ? 2 : 1) +
      static_cast<double>(settings.checkpoint_completion_target) / 1000;
  const int64_t segments = settings.max_wal_size / kSegmentBytes;
  settings.checkpoint_segments = std::max<int64_t>(
      1, static_cast<int64_t>(static_cast<double>(segments) / cycles));
}

}  // namespace

int64_t WalSizeUnit(const ServerVersion& version) {
  const int number = version.Number();
  return number >= 950 && number < 1000 ? kSegmentBytes : 1 << 20;
}

absl::Status CompleteSettings(const ServerVersion& version,
                              Settings& settings) {
  settings.shared_buffers -= settings.shared_buffers % kPageBytes;
  for (const SlruKind& kind : kSlruKinds) {
    if (kind.IsUsedWith(settings))
      LWSIM_RETURN_IF_ERROR(SizeSlru(kind, version, settings));
  }
  LWSIM_RETURN_IF_ERROR(SizeWal(settings));
  SpaceCheckpoints(version, settings);
  for (const auto& [name, value] :
       {std::pair("buffer_partitions", settings.buffer_partitions),
        std::pair("lock_partitions", settings.lock_partitions),
        std::pair("lock_padding", settings.lock_padding)}) {
    if (!std::has_single_bit(static_cast<uint64_t>(value))) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, ": must be a power of two, not ", value));
    }
  }
  if (settings.kernel_cache > 0 && settings.kernel_cache < kPageBytes) {
    return absl::InvalidArgumentError(
        "kernel_cache: must be 0 or at least a page, 8kB");
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal
