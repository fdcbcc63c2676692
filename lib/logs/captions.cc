#include "logs/captions.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace lwsim::internal {
namespace {

// clang-format off
constexpr const char* kStartsOfChatter[] = {
    "select ", "from ", "where ", "group by ", "order by ", "limit ", "\\",
    "psql", "pgbench -", "Type \"help\"", "Password", "Time: ", "Timing is ",
    "Expanded display ", "Output format ", "Pager usage ", "Tuples only ",
    "Field separator ", "Null display ", "Border style ", "Line style ",
    "NOTICE:", "dropping old tables", "creating ", "generating data",
    "vacuuming", "done in "};
// clang-format on

bool IsChatter(std::string_view text) {
  std::string_view rest = text;
  const std::string_view first = TakeWord(rest);
  // "bench=#", "bench->" or "ann@db:~$"
  const bool has_prompt =
      first.ends_with('$') || Contains(text, "]$ ") || Contains(text, "]# ") ||
      ((first.ends_with('#') || first.ends_with('>')) && first.size() > 2 &&
       first.find_first_of("=-(@") != std::string_view::npos &&
       first[0] != '-' && first[0] != '=');
  return has_prompt || text == "SET" || text.ends_with(';') ||
         text.ends_with(',') || Contains(text, "|") ||
         Contains(text, "/pgbench -") || Contains(text, " tuples (") ||
         text.find_first_not_of("-=+ ") == std::string_view::npos ||
         std::any_of(std::begin(kStartsOfChatter), std::end(kStartsOfChatter),
                     [text](const char* start) {
                       return absl::StartsWithIgnoreCase(
                           {text.data(), text.size()}, start);
                     });
}

}  // namespace

void Captions::BeginFile() {
  gaps_.Take();
  title_.clear();
  ++passage_;
}

void Captions::OnText(const BareLine& line) {
  if (line.text.size() > 100 && HasTimestamp(line.text.substr(0, 40))) {
    return gaps_.OnServerMessage("");  // As in a csvlog, which can be huge.
  }
  if (line.text.empty() || !IsChatter(line.text)) gaps_.OnText(line);
}

void Captions::Fill(LogPlace& place) {
  if (const Gap gap = gaps_.Take(); gap.kind >= Gap::Kind::kWords) {
    title_ = gap.title;
    ++passage_;
  }
  place.title = title_;
  place.passage = passage_;
}

}  // namespace lwsim::internal
