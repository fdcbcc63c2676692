#include "run/settings.h"

#include <functional>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "engine/page.h"
#include "platform/status_macros.h"
#include "platform/text.h"
#include "run/setting_rules.h"
#include "run/setting_values.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

constexpr auto kPage = static_cast<int64_t>(kPageSize);

// A member of Settings, seen as an integer.
struct Field {
  template <class T, class Owner>
  Field(T Owner::*member)  // NOLINT(google-explicit-constructor)
      : get([member](const Settings& settings) {
          if constexpr (std::is_same_v<T, nanoseconds>) {
            return int64_t{(settings.*member).count()};
          } else {
            return static_cast<int64_t>(settings.*member);
          }
        }),
        set([member](Settings& settings, int64_t value) {
          settings.*member = static_cast<T>(value);
        }) {}

  std::function<int64_t(const Settings&)> get;
  std::function<void(Settings&, int64_t)> set;
};

struct Setting {
  std::string_view name;
  Field field;
  std::string_view default_value;
  Domain domain;
  std::string_view meaning;
};

Domain Flag(std::vector<std::string> also_on = {}) {
  return {.words = {"off", "on"}, .also_on = std::move(also_on)};
}
Domain Count(std::string_view least, std::string_view most) {
  return {.least = least, .most = most};
}
Domain Fraction() { return {.least = "0", .most = "1", .is_fraction = true}; }
Domain Bytes(std::string_view least, std::string_view most,
             int64_t implied = 0) {
  return {{}, {}, kByteUnits, implied, least, most};
}
Domain Time(std::string_view least, std::string_view most,
            nanoseconds implied = {}) {
  return {{}, {}, kTimeUnits, implied.count(), least, most};
}
// For a setting that PostgreSQL has, whose numbers are read as it reads them.
Domain Guc(Domain domain) {
  domain.notation = Notation::kServer;
  return domain;
}

const std::vector<Setting>& AllSettings() {
  using std::chrono_literals::operator""ms;
  // clang-format off
  static const auto* const settings = new std::vector<Setting>{
      {"shared_buffers", &Settings::shared_buffers, "8GB", Guc(Bytes("128kB", "8TB", kPage)), "the buffer pool"},
      {"wal_buffers", &Settings::wal_buffers, "-1", Guc(Bytes("0", "2GB", kPage)), "the WAL ring, of at least 32kB; -1 is shared_buffers / 32, from 64kB to 16MB"},
      {"synchronous_commit", &Settings::synchronous_commit, "off", Flag({"local", "remote_write", "remote_apply"}), "whether a commit waits for its WAL flush; there is no standby, so all but off are on"},
      {"wal_writer_delay", &Settings::wal_writer_delay, "200ms", Guc(Time("1ms", "10s", 1ms)), "the WAL writer's sleep between flushes"},
      {"full_page_writes", &Settings::full_page_writes, "on", Flag(), "log an image of each page first changed after a checkpoint"},
      {"checkpoint_segments", &Settings::checkpoint_segments, "100", Guc(Count("1", "2147483647")), "a checkpoint begins after so many 16MB segments of WAL"},
      {"max_wal_size", &Settings::max_wal_size, "0", Guc(Bytes("0", "2048TB", 1 << 20)), "unless 0, it sets checkpoint_segments so that the version keeps no more WAL than this"},
      {"checkpoint_timeout", &Settings::checkpoint_timeout, "15min", Guc(Time("1s", "1d", 1000ms)), "a checkpoint also begins after so long"},
      {"checkpoint_completion_target", &Settings::checkpoint_completion_target, "0.9", Fraction(), "its writes are spread over this much of the way to the next"},
      {"bgwriter_delay", &Settings::bgwriter_delay, "200ms", Guc(Time("10ms", "10s", 1ms)), "the background writer's sleep between rounds"},
      {"bgwriter_lru_maxpages", &Settings::bgwriter_lru_maxpages, "100", Guc(Count("0", "1073741823")), "the most buffers that it writes in one"},

      {"procarray_layout", &Settings::procarray_layout, "pgproc", {.words = {"pgproc", "pgxact", "dense"}}, "where a snapshot finds the XIDs: in each PGPROC, in 12-byte records, or in one array"},
      {"group_clear", &Settings::group_clear, "off", Flag(), "committers that find ProcArrayLock taken let one of them end them all"},
      {"snapshot_reuse", &Settings::snapshot_reuse, "off", Flag(), "a snapshot skips the scan if no transaction has ended since the last"},
      {"select_reuses_snapshot", &Settings::select_reuses_snapshot, "off", Flag(), "a SELECT runs with its planning snapshot, as it did during 2012"},
      {"remember_ended_xid", &Settings::remember_ended_xid, "off", Flag(), "the in-progress test has its own memory, and does not trust the CLOG cache"},

      {"transaction_buffers", &Settings::transaction_buffers, "0", Guc(Bytes("0", "1GB", kPage)), "the CLOG cache; 0 is shared_buffers / 512, within the version's limits"},
      {"clog_group_update", &Settings::clog_group_update, "off", Flag(), "committers that find CLOG's lock taken let one of them set every status"},
      {"slru_banks", &Settings::slru_banks, "off", Flag(), "a lock for every 16 slots of CLOG and subtrans"},
      {"slru_skip_busy", &Settings::slru_skip_busy, "off", Flag(), "the choice of a victim passes over slots with I/O in progress"},
      {"slru_defer_sync", &Settings::slru_defer_sync, "off", Flag(), "an evicted CLOG page is synced by the next checkpoint, not at once"},
      {"slru_background_clean", &Settings::slru_background_clean, "off", Flag(), "the background writer also writes the oldest dirty CLOG and subtrans page"},
      {"unlogged_hints", &Settings::unlogged_hints, "off", Flag(), "hints on unlogged tables do not wait for the commit's flush"},
      {"page_lsn_hints", &Settings::page_lsn_hints, "off", Flag(), "nor do those on a page that was changed after the commit"},
      {"chain_walk_by_hints", &Settings::chain_walk_by_hints, "off", Flag(), "a walk along a HOT chain judges by hints alone whether it is all dead"},
      {"visibility_by_snapshot", &Settings::visibility_by_snapshot, "off", Flag(), "visibility tests ask the snapshot who is running, not the ProcArray"},

      {"wal_insert", &Settings::wal_insert, "single", {.words = {"single", "parallel"}}, "copy each record under one lock, or reserve space and copy in parallel"},
      {"wal_insert_locks", &Settings::wal_insert_locks, "-1", Count("1", "128"), "the insertion locks; -1 is 8 if parallel, and otherwise 1"},
      {"group_commit", &Settings::group_commit, "off", Flag(), "a flusher that has waited takes WALWriteLock only if it still must"},
      {"wal_writer_wakeup", &Settings::wal_writer_wakeup, "never", {.words = {"never", "page", "flush_after"}}, "how much unflushed WAL makes a commit wake the WAL writer"},
      {"wal_writer_flush_after", &Settings::wal_writer_flush_after, "0", Guc(Bytes("0", "16TB", kPage)), "until so much is unflushed, or its delay is up, the WAL writer does not sync"},
      {"wal_atomic_positions", &Settings::wal_atomic_positions, "off", Flag(), "how far WAL is inserted, written and flushed is read with no lock"},

      {"buffer_sweep", &Settings::buffer_sweep, "lwlock", {.words = {"lwlock", "spinlock", "atomic"}}, "what guards the clock hand: BufFreelistLock for a whole search, a spinlock for each step, or nothing"},
      {"buffer_free_list", &Settings::buffer_free_list, "on", Flag(), "unused buffers are on a list, and not left for the hand to find"},
      {"buffer_unlocked_look", &Settings::buffer_unlocked_look, "off", Flag(), "look at the free list, and at the buffer under the hand, before taking their lock"},
      {"buffer_partitions", &Settings::buffer_partitions, "16", Count("1", "512"), "the buffer table's locks; a power of two"},
      {"buffer_header_locks", &Settings::buffer_header_locks, "on", Flag(), "off: every pin and unpin takes the buffer table's lock exclusively"},
      {"buffer_atomic_pins", &Settings::buffer_atomic_pins, "off", Flag(), "a buffer's header is changed by compare-and-swap, not under its spinlock"},
      {"buffer_io_locks", &Settings::buffer_io_locks, "on", Flag(), "a buffer's I/O is under an LWLock, and so is counted"},
      {"sorted_checkpoints", &Settings::sorted_checkpoints, "off", Flag(), "a checkpoint writes in the order of the files, not of the buffers"},

      {"sinval_has_messages", &Settings::sinval_has_messages, "off", Flag(), "a flag spares a backend the invalidation queue's lock"},
      {"fast_path", &Settings::fast_path, "relations", {.words = {"off", "relations", "all"}}, "the heavyweight locks that bypass the shared table; all adds virtual XIDs"},
      {"lock_partitions", &Settings::lock_partitions, "16", Count("1", "64"), "that table's locks; a power of two"},
      {"lock_padding", &Settings::lock_padding, "32", Count("16", "128"), "a partition's lock takes a multiple of so many bytes; a power of two"},
      {"hot", &Settings::hot, "on", Flag(), "off: nothing is pruned, each update adds an index entry, and dead rows pile up"},
      {"multixact_horizon", &Settings::multixact_horizon, "off", Flag(), "a transaction's first update takes MultiXactGenLock"},
      {"log_lock_before_move", &Settings::log_lock_before_move, "off", Flag(), "an update that leaves its page logs a row lock first"},
      {"index_relock", &Settings::index_relock, "on", Flag(), "an index scan ends by locking its leaf again"},
      {"refetch_for_update", &Settings::refetch_for_update, "off", Flag(), "an update reads its row a second time"},

      {"commit_record", &Settings::commit_record, "on", Flag(), "off: commits write no WAL"},
      {"first_xid", &Settings::first_xid, "3", Count("3", "4294967295"), "the first XID; a high one makes the run wrap around"},
      {"track_lock_timing", &Settings::track_lock_timing, "off", Flag(), "keep percentiles of wait and hold times"},
      {"branches_plan", &Settings::branches_plan, "auto", {.words = {"auto", "sequential", "index"}}, "how a branch is found; auto costs both, as the planner does"},
      {"statement_repeats", &Settings::statement_repeats, "1", Count("1", "10000"), "how often a transaction runs each of its statements"},
      {"statement_cost", &Settings::statement_cost, "50us", Time("0", "1s"), "the CPU time of a statement outside the shared structures"},
      {"round_trip", &Settings::round_trip, "20us", Time("0", "1s"), "a backend's sleep before each statement; 0 gives up the CPU only to a thread that waits"},
      {"client_threads", &Settings::client_threads, "off", Flag(), "give each backend a pgbench thread, on the same cores"},
      {"client_cost", &Settings::client_cost, "10us", Time("0", "1s"), "such a thread's CPU time for each statement"},
      {"aged_transactions", &Settings::aged_transactions, "0", Count("0", "1000000000"), "fast-forward the tables and CLOG by so many before the run"},
      {"order_plain_accesses", &Settings::order_plain_accesses, "off", Flag(), "simulate plain accesses, not only atomic ones, in order of time"},
      {"page_copy_cost", &Settings::page_copy_cost, "3us", Time("0", "1s"), "the CPU time to copy 8kB to or from the kernel"},
      {"wal_device_latency", &Settings::wal_device_latency, "400us", Time("0", "10s"), "the fixed time of a WAL sync"},
      {"wal_device_bandwidth", &Settings::wal_device_bandwidth, "250MB", Bytes("64kB", "1TB"), "the WAL synced in a second"},
      {"data_device_latency", &Settings::data_device_latency, "400us", Time("0", "10s"), "the fixed time of a transfer of data or CLOG pages"},
      {"data_device_bandwidth", &Settings::data_device_bandwidth, "250MB", Bytes("64kB", "1TB"), "what it transfers in a second"},
      {"data_device_seek", &Settings::data_device_seek, "0", Time("0", "1s"), "what each run of adjacent data pages adds"},
      {"one_disk", &Settings::one_disk, "off", Flag(), "WAL and data wait in one queue"},
      {"kernel_cache", &Settings::kernel_cache, "0", Bytes("0", "1TB", kPage), "the data that can be read without the disk; 0 is all of it"},
  };
  // clang-format on
  return *settings;
}

absl::StatusOr<int64_t> ParseValue(const Setting& setting,
                                   std::string_view text,
                                   const ServerVersion& version) {
  if (text == "-1" && setting.default_value == "-1") return -1;
  if (setting.name != "max_wal_size") return setting.domain.Parse(text);
  Domain domain = setting.domain;
  domain.implied_unit = WalSizeUnit(version);
  return domain.Parse(text);
}

absl::Status Apply(const Setting& setting, std::string_view text,
                   const ServerVersion& version, Settings& settings) {
  const absl::StatusOr<int64_t> value =
      ParseValue(setting, WithoutQuotes(text), version);
  if (!value.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        std::string(setting.name), ": ", value.status().message()));
  }
  setting.field.set(settings, *value);
  return absl::OkStatus();
}

absl::Status Apply(std::string_view name, std::string_view text,
                   const ServerVersion& version, Settings& settings) {
  for (const Setting& setting : AllSettings()) {
    if (SameName(name, setting.name))
      return Apply(setting, text, version, settings);
  }
  return absl::InvalidArgumentError("unknown setting " + Quoted(name));
}

}  // namespace

std::vector<SettingInfo> DescribeSettings() {
  std::vector<SettingInfo> all;
  for (const Setting& one : AllSettings()) {
    all.push_back(
        {one.name, one.default_value, one.domain.Describe(), one.meaning});
  }
  return all;
}

absl::StatusOr<Settings> ParseSettings(const SettingTexts& given,
                                       const SettingTexts& defaults,
                                       const ServerVersion& version) {
  Settings settings;
  for (const Setting& setting : AllSettings()) {
    LWSIM_RETURN_IF_ERROR(
        Apply(setting, setting.default_value, version, settings));
  }
  for (const SettingTexts* layer : {&version.switches, &defaults, &given}) {
    for (const auto& [name, text] : *layer)
      LWSIM_RETURN_IF_ERROR(Apply(name, text, version, settings));
  }
  LWSIM_RETURN_IF_ERROR(CompleteSettings(version, settings));
  return settings;
}

absl::Status CheckSettingValue(std::string_view name, std::string_view text,
                               const ServerVersion& version) {
  Settings unused;
  return Apply(name, text, version, unused);
}

SettingTexts SpellOut(const Settings& settings) {
  SettingTexts texts;
  for (const Setting& setting : AllSettings()) {
    texts[std::string(setting.name)] =
        setting.domain.Format(setting.field.get(settings));
  }
  if (settings.max_wal_size == 0) texts.erase("max_wal_size");
  return texts;
}

}  // namespace lwsim::internal
