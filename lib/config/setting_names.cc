#include "config/setting_names.h"

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "config/setting_parser.h"
#include "config/unmodelled_settings.h"
#include "machine/machine.h"

namespace lwsim::internal {
namespace {

// A name of two kinds, such as one_disk, has the first.
const std::map<std::string, SettingKind>& KindsByName() {
  static const auto* const kinds = [] {
    auto* all = new std::map<std::string, SettingKind>();
    for (const SettingInfo& setting : DescribeSettings())
      all->emplace(setting.name, SettingKind::kModelled);
    for (const Figure& figure : Figures())
      all->emplace(figure.name, SettingKind::kFigure);
    for (const std::string& name : UnmodelledSettings())
      all->emplace(name, SettingKind::kUnmodelled);
    return all;
  }();
  return *kinds;
}

bool IsIdentifier(const std::string& text) {
  return !text.empty() &&
         !absl::ascii_isdigit(static_cast<unsigned char>(text.front())) &&
         std::all_of(text.begin(), text.end(), [](unsigned char letter) {
           return absl::ascii_isalnum(letter) || letter == '_' ||
                  letter == '$' || !absl::ascii_isascii(letter);
         });
}

// The server takes any dotted name, since its extension may be loaded later.
bool IsOfAnExtension(const std::string& name) {
  const std::vector<std::string> parts = absl::StrSplit(name, '.');
  return parts.size() > 1 &&
         std::all_of(parts.begin(), parts.end(), IsIdentifier);
}

}  // namespace

std::string CanonicalSetting(std::string_view name) {
  std::string canonical = absl::AsciiStrToLower(std::string(name));
  std::replace(canonical.begin(), canonical.end(), '-', '_');
  return canonical;
}

SettingKind KindOfSetting(std::string_view name) {
  const std::string canonical = CanonicalSetting(name);
  const auto found = KindsByName().find(canonical);
  if (found != KindsByName().end()) return found->second;
  return IsOfAnExtension(canonical) ? SettingKind::kUnmodelled
                                    : SettingKind::kUnknown;
}

SettingTexts SettingsOfKind(const SettingTexts& settings, SettingKind kind) {
  SettingTexts chosen;
  for (const auto& [name, value] : settings) {
    if (KindOfSetting(name) == kind) chosen[CanonicalSetting(name)] = value;
  }
  return chosen;
}

absl::Status CheckSettingName(std::string_view name) {
  if (KindOfSetting(name) != SettingKind::kUnknown) return absl::OkStatus();
  std::vector<std::string> names;
  for (const auto& [known, kind] : KindsByName()) names.push_back(known);
  return UnknownName("setting", name, names);
}

std::string UnmodelledNote(const SettingTexts& settings) {
  std::vector<std::string> names;
  for (const auto& [name, value] :
       SettingsOfKind(settings, SettingKind::kUnmodelled)) {
    names.push_back(name);
  }
  if (names.empty()) return "";
  return absl::StrCat(
      "Not modelled, and so without effect: ", absl::StrJoin(names, ", "), ".");
}

}  // namespace lwsim::internal
