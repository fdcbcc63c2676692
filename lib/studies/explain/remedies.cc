#include "studies/explain/remedies.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/units.h"
#include "config/command_line.h"
#include "config/versions.h"
#include "run/options.h"

namespace lwsim::internal {
namespace {

struct Remedy {
  const char* subjects;  // With "rows" for any table's, and "CPUs".
  const char* setting;
  const char* value;  // "x8" is eight times the present one.
};

// A server's own settings come before the patches that later versions have.
// clang-format off
constexpr Remedy kRemedies[] = {
    {"wal_device WALWrite rows", "synchronous_commit", "off"},
    {"wal_device data_device WALInsert WALBufMapping", "checkpoint_segments", "x16"},
    {"wal_device data_device", "one_disk", "off"},
    {"wal_device WALWrite", "group_commit", "on"},
    {"WALWrite WALBufMapping", "wal_buffers", "x16"},
    {"WALInsert", "wal_insert", "parallel"},
    {"WALInsert", "wal_insert_locks", "x4"},
    {"WALInfo", "wal_atomic_positions", "on"},
    {"data_device BufferIO BufFreelist BufferStrategy", "shared_buffers", "x4"},
    {"data_device", "sorted_checkpoints", "on"},
    {"ProcArray", "group_clear", "on"},
    {"ProcArray", "procarray_layout", "dense"},
    {"ProcArray", "snapshot_reuse", "on"},
    {"XactSLRU XactBuffer", "transaction_buffers", "x8"},
    {"XactSLRU", "clog_group_update", "on"},
    {"SubtransSLRU SubtransBuffer", "subtransaction_buffers", "x16"},
    {"CommitTsSLRU CommitTsBuffer CommitTs", "track_commit_timestamp", "off"},
    {"MultiXactOffsetSLRU MultiXactOffsetBuffer", "multixact_offset_buffers", "x16"},
    {"MultiXactMemberSLRU MultiXactMemberBuffer", "multixact_member_buffers", "x16"},
    {"LockManager", "max_locks_per_transaction", "x16"},
    {"LockManager CPUs rows", "protocol", "prepared"},
    {"LockManager", "fast_path", "all"},
    {"LockManager", "fast_path_groups", "on"},
    {"LockManager", "lock_partitions", "x8"},
    {"BufferMapping", "buffer_partitions", "x4"},
    {"BufferMapping LockManager", "lock_padding", "128"},
    {"BufFreelist BufferStrategy", "buffer_sweep", "atomic"},
    {"BufferHeader", "buffer_atomic_pins", "on"},
    {"SInvalRead SInvalMsgNum", "sinval_has_messages", "on"},
    {"extend", "relation_extension", "waiters"},
    {"pg_stat_statements PgStatStatementsEntry", "pg_stat_statements.track_utility", "off"},
    {"pg_stat_statements PgStatStatementsEntry", "pg_stat_statements.track", "none"},
};
// clang-format on

bool IsFor(const Remedy& remedy, const Limit& limit) {
  const std::vector<std::string> subjects =
      absl::StrSplit(remedy.subjects, ' ');
  const std::string subject = limit.kind == Limit::Kind::kRows ? "rows"
                              : limit.kind == Limit::Kind::kCpus
                                  ? "CPUs"
                                  : limit.subject;
  return std::count(subjects.begin(), subjects.end(), subject) > 0;
}

std::string ValueOf(const std::string& value, const std::string& present) {
  int64_t factor = 0;
  if (!value.starts_with('x') || !absl::SimpleAtoi(value.substr(1), &factor))
    return value;
  if (int64_t count = 0; absl::SimpleAtoi(present, &count))
    return absl::StrCat(factor * count);
  return FormatQuantity(
      factor * ParseQuantity(present, kByteUnits, 1).value_or(0), kByteUnits);
}

void AddIfNew(Alternative trial, const RunOptions& spelled,
              std::vector<Alternative>& trials) {
  const absl::StatusOr<ResolvedRun> run = Resolve(trial.options);
  if (run.ok() && CommandLineFor(run->config) != CommandLineFor(spelled))
    trials.push_back(std::move(trial));
}

}  // namespace

std::vector<Alternative> RemediesFor(const Limit& limit,
                                     const RunOptions& options,
                                     const RunOptions& spelled) {
  const SettingTexts& present = spelled.settings;
  std::vector<Alternative> trials;
  for (const Remedy& remedy : kRemedies) {
    if (!IsFor(remedy, limit)) continue;
    std::string setting = remedy.setting;
    Alternative trial = {"-M prepared", options};
    if (setting == "max_locks_per_transaction" &&
        present.at("fast_path_groups") != "on")
      continue;
    if (setting == "checkpoint_segments" && present.contains("max_wal_size"))
      setting = "max_wal_size";
    if (setting == "protocol") {
      trial.options.protocol = remedy.value;
    } else {
      const std::string value = ValueOf(remedy.value, present.at(setting));
      trial.options.settings[setting] = value;
      trial.name = absl::StrCat(setting, "=", value);
    }
    AddIfNew(std::move(trial), spelled, trials);
  }
  return trials;
}

std::vector<Alternative> VersionsAndDesignsFor(const Limit& limit,
                                               const RunOptions& options,
                                               const RunOptions& spelled) {
  std::vector<Alternative> trials;
  const ServerVersion& newest = ServerVersions().back();
  Alternative upgrade = {"--server " + newest.name, options};
  upgrade.options.server = newest.name;
  AddIfNew(std::move(upgrade), spelled, trials);
  if (limit.kind == Limit::Kind::kLock) {
    const bool has_newest =
        FindVersion(spelled.server).value()->lwlock == newest.lwlock;
    const std::string design = has_newest ? "AdaptiveLock" : newest.lwlock;
    Alternative redesign = {absl::StrCat("--lock ", limit.subject, "=", design),
                            options};
    redesign.options.locks[limit.subject] = design;
    AddIfNew(std::move(redesign), spelled, trials);
  }
  return trials;
}

}  // namespace lwsim::internal
