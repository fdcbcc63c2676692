#include "run/versions.h"

#include "absl/strings/str_cat.h"
#include "lwsim/run_options.h"
#include "stats/release.h"

namespace lwsim::internal {

int ServerVersion::Number() const { return FindRelease(name).value().number; }

const std::vector<ServerVersion>& ServerVersions() {
  static const auto* const versions = [] {
    // Each lists what changed since the one before. The comments name commits.
    // clang-format off
    auto* all = new std::vector<ServerVersion>{
        {"pg7.2", "7.2, as Lane tested it: no HOT, and one lock each for all buffers and all heavyweight locks", "FixedSpinLWLock", 8, 8,
         {{"hot", "off"},
          {"fast_path", "off"},
          {"lock_partitions", "1"},
          {"buffer_partitions", "1"},
          {"buffer_header_locks", "off"},
          {"bgwriter_lru_maxpages", "0"},
          {"checkpoint_completion_target", "0"}}},
        {"pg2011", "9.2devel of July 2011, the server of Haas 2011", "SpinLWLock", 8, 8, {}},
        {"pg2012", "9.2devel of January 2012, the server of Haas 2012", "SpinLWLock", 4, 32,
         {{"sinval_has_messages", "on"},       // b4fbe392f8
          {"fast_path", "all"},                // 84e3712677
          {"unlogged_hints", "on"},            // 53f1ca59b5
          {"wal_writer_wakeup", "page"},       // 4de82f7d7c
          {"procarray_layout", "pgxact"},      // ed0b409d22
          {"select_reuses_snapshot", "on"}}},  // d573e239f0
        {"pg9.4", "9.4: parallel WAL insertion and group commit", "TestFirstLWLock", 4, 32,
         {{"select_reuses_snapshot", "off"},   // 532994299e
          {"group_commit", "on"},              // 9b38d46d9f
          {"slru_skip_busy", "on"},            // 3ae5133b1c
          {"chain_walk_by_hints", "on"},       // 0038110421
          {"multixact_horizon", "on"},
          {"wal_insert", "parallel"}}},        // 9a20a9b21b
        {"pg9.6", "9.6: atomic LWLocks and pins, and group clear", "AtomicLWLock", 4, 128,
         {{"buffer_partitions", "128"},        // 3acc10c997
          {"buffer_sweep", "atomic"},          // d72731a704
          {"buffer_unlocked_look", "on"},
          {"buffer_atomic_pins", "on"},        // 48354581a4
          {"index_relock", "off"},
          {"group_clear", "on"},               // 0e141c0fbb
          {"visibility_by_snapshot", "on"},    // 8a7d070181
          {"page_lsn_hints", "on"},            // db76b1efbb
          {"wal_writer_flush_after", "1MB"},   // 7975c5e0a9
          {"lock_padding", "128"},             // 6150a1b08a
          {"sorted_checkpoints", "on"},
          {"log_lock_before_move", "on"}}},
        {"pg14", "14: dense and reusable snapshots, and CLOG's group update", "AtomicLWLock", 4, 128,
         {{"clog_group_update", "on"},         // baaf272ac9
          {"procarray_layout", "dense"},       // 941697c3c1
          {"snapshot_reuse", "on"},            // 623a9ba79b
          {"slru_defer_sync", "on"},           // dee663f784
          {"buffer_io_locks", "off"},          // d87251048a
          {"refetch_for_update", "on"},
          {"remember_ended_xid", "on"}}},      // adf6d5dfb2, backpatched
        {"pg18", "18: SLRU banks and atomic WAL positions", "AtomicLWLock", 16, 1024,
         {{"slru_banks", "on"},                // 53c2a97a92
          {"wal_writer_wakeup", "flush_after"},  // 1f395354d8
          {"wal_atomic_positions", "on"}}}};   // ee1cbe806d
    // clang-format on
    // 7.2 lies before the defaults, so nothing inherits from it.
    for (size_t i = 2; i < all->size(); ++i) {
      const SettingTexts& earlier = (*all)[i - 1].switches;
      (*all)[i].switches.insert(earlier.begin(), earlier.end());
    }
    return all;
  }();
  return *versions;
}

const ServerVersion& DefaultVersion() {
  return *FindVersion(RunOptions().server).value();
}

SettingTexts InstalledDefaults(const ServerVersion& version) {
  const int number = version.Number();
  SettingTexts defaults = {{"synchronous_commit", "on"},
                           {"shared_buffers", number < 930 ? "32MB" : "128MB"},
                           {"checkpoint_timeout", "5min"}};
  if (number < 950) {
    defaults["checkpoint_segments"] = "3";
  } else {
    defaults["max_wal_size"] = "1GB";
  }
  if (version.name == "pg7.2") {
    defaults["shared_buffers"] = "512kB";
    defaults["wal_buffers"] = "64kB";
  } else if (number < 1400) {
    defaults["checkpoint_completion_target"] = "0.5";
  }
  return defaults;
}

absl::StatusOr<const ServerVersion*> FindVersion(std::string_view name) {
  const absl::StatusOr<Release> release = FindRelease(name);
  if (!release.ok()) return release.status();
  // The oldest and the newest release are both modelled.
  const ServerVersion* later = &ServerVersions().front();
  for (const Release& one : Releases()) {
    if (one.name == release->name) break;
    if (one.name == later->name) ++later;
  }
  if (later->name == release->name) return later;
  return absl::InvalidArgumentError(absl::StrCat(
      "the server ", std::string(release->name),
      " is not modelled, though its logs can be read. It lies between ",
      (later - 1)->name, " and ", later->name,
      ", and `lwsim list servers` shows the switches in which they differ"));
}

}  // namespace lwsim::internal
