#include "config/versions.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "config/setting_parser.h"
#include "lwsim/run_options.h"
#include "stats/release.h"

namespace lwsim::internal {

int ServerVersion::Number() const { return FindRelease(name).value().number; }

const std::vector<ServerVersion>& ServerVersions() {
  static const auto* const versions = [] {
    // clang-format off
    auto* all = new std::vector<ServerVersion>{
        {"pg7.2", "7.2, as Lane tested it: no HOT, and one lock each for all buffers and all heavyweight locks", "FixedSpinLWLock", 8, 8},
        {"pg2011", "9.2devel of July 2011, the server of Haas 2011", "SpinLWLock", 8, 8},
        {"pg2012", "9.2devel of January 2012, the server of Haas 2012", "SpinLWLock", 4, 32},
        {"pg9.4", "9.4: parallel WAL insertion and group commit", "TestFirstLWLock", 4, 32},
        {"pg9.6", "9.6: atomic LWLocks and pins, and group clear", "ListWalkLWLock", 4, 128},
        {"pg10", "10: WAL for standbys by default", "ListWalkLWLock", 4, 128},
        {"pg11", "11: CLOG's group update, and one cycle of WAL kept", "ListWalkLWLock", 4, 128},
        {"pg12", "12: a B-tree's leaf is locked once, and autovacuum is quicker", "ListWalkLWLock", 4, 128},
        {"pg13", "13: B-trees merge duplicates, and inserts bring autovacuum", "ListWalkLWLock", 4, 128},
        {"pg14", "14: dense and reusable snapshots", "ListWalkLWLock", 4, 128},
        {"pg15", "15: as 14, but for a larger cache of commit times", "ListWalkLWLock", 4, 128},
        {"pg16", "16: a waiter leaves an LWLock's queue at once (a4adc31f69), and tables grow for those who wait", "AtomicLWLock", 4, 128},
        {"pg17", "17: SLRU banks, atomic WAL positions, and fewer wake-ups of the WAL writer", "AtomicLWLock", 16, 1024},
        {"pg18", "18: more fast-path slots", "AtomicLWLock", 16, 1024}};
    // clang-format on
    for (const SettingInfo& setting : DescribeSettings()) {
      for (const SettingChange& change : setting.history) {
        for (ServerVersion& version : *all) {
          if (version.name == change.version)
            version.switches[std::string(setting.name)] = change.value;
        }
      }
    }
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
  LWSIM_ASSIGN_OR_RETURN(const Release release, FindRelease(name));
  // The oldest and the newest release are both modelled.
  const ServerVersion* later = &ServerVersions().front();
  for (const Release& one : Releases()) {
    if (one.name == release.name) break;
    if (one.name == later->name) ++later;
  }
  if (later->name == release.name) return later;
  return absl::InvalidArgumentError(absl::StrCat(
      "the server ", std::string(release.name),
      " is not modelled, though its logs can be read. It lies between ",
      (later - 1)->name, " and ", later->name,
      ", and `lwsim list servers` shows the switches in which they differ"));
}

}  // namespace lwsim::internal
