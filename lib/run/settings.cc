#include "run/settings.h"

#include <algorithm>
#include <functional>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/page.h"
#include "platform/status_macros.h"
#include "platform/text.h"
#include "run/units.h"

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

// What a setting accepts: one of `words`, which stand for 0, 1 and so on, or
// else a quantity.
struct Domain {
  std::vector<std::string> words = {};
  Units units = {};
  int64_t implied_unit = 1;
  std::string_view least = {};
  std::string_view most = {};
};

struct Setting {
  std::string_view name;
  Field field;
  std::string_view default_value;
  Domain domain;
  std::string_view meaning;
};

Domain Flag() { return {.words = {"off", "on"}}; }
Domain Count(std::string_view least, std::string_view most) {
  return {.least = least, .most = most};
}
Domain Bytes(std::string_view least, std::string_view most,
             int64_t implied = 0) {
  return {{}, kByteUnits, implied, least, most};
}
Domain Time(std::string_view least, std::string_view most,
            nanoseconds implied = {}) {
  return {{}, kTimeUnits, implied.count(), least, most};
}

const std::vector<Setting>& AllSettings() {
  using std::chrono_literals::operator""ms;
  // clang-format off
  static const auto* const settings = new std::vector<Setting>{
      {"shared_buffers", &Settings::shared_buffers, "8GB", Bytes("128kB", "1TB", kPage), "the buffer pool"},
      {"wal_buffers", &Settings::wal_buffers, "-1", Bytes("32kB", "2GB", kPage), "the WAL ring; -1 is shared_buffers / 32, from 64kB to 16MB"},
      {"synchronous_commit", &Settings::synchronous_commit, "off", Flag(), "whether a commit waits for its WAL flush"},
      {"wal_writer_delay", &Settings::wal_writer_delay, "200ms", Time("1ms", "10s", 1ms), "the WAL writer's sleep between flushes"},
      {"full_page_writes", &Settings::full_page_writes, "on", Flag(), "log an image of each page first changed after a checkpoint"},
      {"checkpoint_segments", &Settings::checkpoint_segments, "100", Count("1", "1000000"), "a checkpoint begins after so many 16MB segments of WAL"},
      {"checkpoint_timeout", &Settings::checkpoint_timeout, "15min", Time("1s", "1d", 1000ms), "or after so long"},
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
      {"data_device_latency", &Settings::data_device_latency, "400us", Time("0", "10s"), "the fixed time of a CLOG sync"},
      {"data_device_bandwidth", &Settings::data_device_bandwidth, "250MB", Bytes("64kB", "1TB"), "the CLOG synced in a second"},
  };
  // clang-format on
  return *settings;
}

std::string Accepted(const Domain& domain) {
  if (!domain.words.empty()) return absl::StrJoin(domain.words, ", ");
  return absl::StrCat(std::string(domain.least), " to ",
                      std::string(domain.most));
}

std::string_view WithoutQuotes(std::string_view text) {
  text = Trimmed(text);
  if (text.size() < 2 || text.front() != '\'' || text.back() != '\'')
    return text;
  return Trimmed(text.substr(1, text.size() - 2));
}

absl::StatusOr<int64_t> ParseWord(const Domain& domain, std::string_view text) {
  if (domain.words == Flag().words) {
    for (const char* word : {"true", "yes", "1"}) {
      if (SameName(text, word)) return 1;
    }
    for (const char* word : {"false", "no", "0"}) {
      if (SameName(text, word)) return 0;
    }
  }
  const absl::StatusOr<size_t> index = FindName("value", text, domain.words);
  if (!index.ok()) return index.status();
  return static_cast<int64_t>(*index);
}

absl::StatusOr<int64_t> ParseValue(const Setting& setting,
                                   std::string_view text) {
  const Domain& domain = setting.domain;
  if (!domain.words.empty()) return ParseWord(domain, text);
  if (text == "-1" && setting.default_value == "-1") return -1;
  const auto parse = [&](std::string_view one) {
    return ParseQuantity(one, domain.units, domain.implied_unit);
  };
  absl::StatusOr<int64_t> value = parse(text);
  if (value.ok() &&
      (*value < *parse(domain.least) || *value > *parse(domain.most))) {
    return absl::InvalidArgumentError(absl::StrCat(
        "must be from ", Accepted(domain), ", not ", Quoted(text)));
  }
  return value;
}

absl::Status Apply(const Setting& setting, std::string_view text,
                   Settings& settings) {
  const absl::StatusOr<int64_t> value =
      ParseValue(setting, WithoutQuotes(text));
  if (!value.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        std::string(setting.name), ": ", value.status().message()));
  }
  setting.field.set(settings, *value);
  return absl::OkStatus();
}

}  // namespace

std::vector<SettingInfo> DescribeSettings() {
  std::vector<SettingInfo> all;
  for (const Setting& one : AllSettings()) {
    all.push_back(
        {one.name, one.default_value, Accepted(one.domain), one.meaning});
  }
  return all;
}

absl::StatusOr<Settings> ParseSettings(const SettingTexts& given,
                                       const SettingTexts& defaults) {
  Settings settings;
  std::vector<std::string> names;
  for (const Setting& setting : AllSettings()) {
    LWSIM_RETURN_IF_ERROR(Apply(setting, setting.default_value, settings));
    names.emplace_back(setting.name);
  }
  for (const SettingTexts* layer : {&defaults, &given}) {
    for (const auto& [name, text] : *layer) {
      const absl::StatusOr<size_t> index = FindName("setting", name, names);
      if (!index.ok()) return index.status();
      LWSIM_RETURN_IF_ERROR(Apply(AllSettings()[*index], text, settings));
    }
  }
  if (settings.wal_buffers == -1) {
    settings.wal_buffers =
        std::clamp(settings.shared_buffers / 32, 8 * kPage, 2048 * kPage);
  }
  settings.shared_buffers -= settings.shared_buffers % kPage;
  settings.wal_buffers -= settings.wal_buffers % kPage;
  return settings;
}

SettingTexts SpellOut(const Settings& settings) {
  SettingTexts texts;
  for (const Setting& setting : AllSettings()) {
    const int64_t value = setting.field.get(settings);
    const Domain& domain = setting.domain;
    texts[std::string(setting.name)] =
        domain.words.empty() ? FormatQuantity(value, domain.units)
                             : domain.words[static_cast<size_t>(value)];
  }
  return texts;
}

}  // namespace lwsim::internal
