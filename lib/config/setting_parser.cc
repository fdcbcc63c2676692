#include "config/setting_parser.h"

#include <functional>
#include <type_traits>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "config/build_constants.h"
#include "config/setting_rules.h"
#include "config/setting_values.h"

namespace lwsim::internal {
namespace {

using std::chrono::nanoseconds;

// A member of Settings, seen as an integer.
struct Field {
  template <class T>
  Field(T Settings::*member)  // NOLINT(google-explicit-constructor)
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
  std::string name;
  Field field;
  std::string_view default_value;
  Domain domain;
  std::string_view meaning;
  std::vector<SettingChange> history;
};

Setting Row(std::string name, Field field, std::string_view default_value,
            Domain domain, std::string_view meaning, SettingChange first = {},
            SettingChange second = {}, SettingChange third = {}) {
  // An extension's names have a dot, which a member's cannot.
  constexpr std::string_view kExtension = "pg_stat_statements";
  if (name.starts_with(kExtension)) name[kExtension.size()] = '.';
  std::vector history = {first, second, third};
  std::erase_if(history, [](const auto& one) { return one.version.empty(); });
  return {std::move(name),   std::move(field), default_value,
          std::move(domain), meaning,          std::move(history)};
}

Domain Flag(std::vector<std::string> also_on = {}) {
  return {.words = {"off", "on"}, .also_on = std::move(also_on)};
}
Domain Count(std::string_view least, std::string_view most) {
  return {.least = least, .most = most};
}
Domain Fraction(std::string_view most = "1") {
  return {.least = "0", .most = most, .is_fraction = true};
}
template <class... Word>
Domain Words(Word... words) {
  return {.words = {words...}};
}
Domain ListWith(std::string_view item) {
  return {.words = {"none", std::string(item)}, .is_list = true};
}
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
  static const auto* const settings = new std::vector<Setting>{
#define LWSIM_SETTING(type, name, default_value, domain, ...) \
  Row(#name, &Settings::name, default_value, domain, __VA_ARGS__),
#include "config/setting_table.inc"
#undef LWSIM_SETTING
  };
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
    all.push_back({one.name, one.default_value, one.domain.Describe(),
                   one.meaning, one.history});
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
