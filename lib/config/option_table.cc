#include "config/option_table.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/units.h"
#include "lwsim/internal/random.h"

namespace lwsim::internal {
namespace {

using Texts = RunOption::Texts;

Texts ToTexts(bool flag) { return flag ? Texts{""} : Texts(); }
Texts ToTexts(double number) { return {ExactNumber(number)}; }
Texts ToTexts(const Texts& texts) { return texts; }

Texts ToTexts(const RunOption::Pairs& pairs) {
  Texts texts;
  for (const auto& [name, value] : pairs)
    texts.push_back(absl::StrCat(name, "=", value));
  return texts;
}

template <class T>
Texts ToTexts(const T& value) {
  return {absl::StrCat(value)};
}

template <class T>
Texts ToTexts(const std::optional<T>& value) {
  return value ? ToTexts(*value) : Texts();
}

}  // namespace

std::string RunOption::Flag() const {
  const std::string_view all = flags;
  return std::string(all.substr(0, all.find(',')));
}

Texts RunOption::ValuesIn(const RunOptions& options) const {
  return std::visit([&](auto field) { return ToTexts(options.*field); },
                    member);
}

bool RunOption::IsChangedIn(const RunOptions& options) const {
  return ValuesIn(options) != ValuesIn({});
}

std::string RunOption::PhraseIn(const RunOptions& options) const {
  const Texts values = ValuesIn(options);
  if ((traits & kUnsaidByDefault) != 0 && !IsChangedIn(options)) return "";
  // These two describe pgbench's tables.
  if (!options.schema.empty() &&
      (member == Member(&RunOptions::unlogged_tables) ||
       (member == Member(&RunOptions::scale) && options.scale == 1)))
    return "";
  if (values.empty()) return otherwise;
  const std::string value = absl::StrJoin(values, Is<Pairs>() ? " " : " + ");
  // These are what a log does not say, or else none of something.
  if (!Is<bool>() && (value.empty() || value == "0")) return "";
  return absl::StrReplaceAll(phrase, {{"$0", value}});
}

std::string DigestOfFile(const std::string& text) {
  uint64_t hash = 0;
  for (const char letter : text)
    hash = Mix(hash + static_cast<unsigned char>(letter) + 1);
  return absl::StrCat(absl::Hex(hash >> 32, absl::kZeroPad8));
}

std::vector<const RunOption*> RankedOptions() {
  std::vector<const RunOption*> ranked;
  for (const RunOption& option : kRunOptions) {
    if (option.rank > 0) ranked.push_back(&option);
  }
  std::sort(ranked.begin(), ranked.end(),
            [](auto* a, auto* b) { return a->rank < b->rank; });
  return ranked;
}

std::vector<std::string> DescribeWorkload(const RunOptions& config) {
  constexpr int kLength = kRunOptions[IndexOfOption(&RunOptions::seconds)].rank;
  std::vector<std::string> phrases;
  for (const RunOption* option : RankedOptions()) {
    const bool is_said =
        (option->traits & RunOption::kInEveryHeading) != 0 ||
        (option->rank < kLength && option->IsChangedIn(config));
    if (is_said) phrases.push_back(option->PhraseIn(config));
  }
  std::erase(phrases, "");
  phrases.push_back(absl::StrCat(config.clients,
                                 config.clients == 1 ? " client" : " clients"));
  return phrases;
}

}  // namespace lwsim::internal
