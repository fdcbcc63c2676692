#include "run/setting_rules.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/page.h"
#include "engine/wal_format.h"
#include "platform/status_macros.h"

namespace lwsim::internal {
namespace {

constexpr auto kPageBytes = static_cast<int64_t>(kPageSize);
constexpr auto kSegmentBytes = static_cast<int64_t>(kWalSegmentSize);

absl::Status SizeClog(const ServerVersion& version, ServerSettings& settings) {
  constexpr int64_t kBank = 16;
  constexpr int64_t kMostUnbanked = 1024;
  int64_t slots = settings.transaction_buffers / kPageBytes;
  if (settings.transaction_buffers == 0) {
    slots =
        std::clamp<int64_t>(settings.shared_buffers / kPageBytes / 512,
                            version.least_clog_slots, version.most_clog_slots);
    if (settings.slru_banks) slots = std::max(kBank, slots - slots % kBank);
  }
  settings.transaction_buffers = slots * kPageBytes;
  if (settings.slru_banks && (slots == 0 || slots % kBank != 0)) {
    return absl::InvalidArgumentError(
        absl::StrCat("with slru_banks=on, transaction_buffers must be a "
                     "multiple of a bank's 16 pages (128kB), not ",
                     slots));
  }
  if (!settings.slru_banks && (slots < 2 || slots > kMostUnbanked)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "with slru_banks=off, which searches every slot, transaction_buffers "
        "must be from 2 to 1024 pages (8MB), not ",
        slots));
  }
  return absl::OkStatus();
}

absl::Status SizeWal(ServerSettings& settings) {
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
  settings.lwlock = FindDesign(version.lwlock).value();
  settings.shared_buffers -= settings.shared_buffers % kPageBytes;
  LWSIM_RETURN_IF_ERROR(SizeClog(version, settings));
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

std::string Unfitness(const ServerSettings& settings, const LockKind& kind,
                      const LockDesign& design) {
  struct Need {
    const LockKind& kind;
    LockMode mode;
    bool applies;
    const char* when;
  };
  // Pruning and eviction must not wait for a page, and a group forms only when
  // an attempt has failed.
  for (const Need& need :
       {Need{kBufferContentLock, kExclusive, true, ""},
        Need{kBufferContentLock, kShared, true, ""},
        Need{kProcArrayLock, kExclusive, settings.group_clear,
             "with group_clear=on, "},
        Need{kClogControlLock, kExclusive, settings.clog_group_update,
             "with clog_group_update=on, "}}) {
    const std::string form(MissingTryForm(design, need.mode));
    if (need.applies && need.kind.name == kind.name && !form.empty()) {
      return absl::StrCat(need.when, std::string(kind.name), " needs ", form,
                          ", which ", design.name(), " lacks");
    }
  }
  return "";
}

}  // namespace lwsim::internal
