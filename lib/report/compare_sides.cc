#include "report/compare_sides.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "platform/text.h"
#include "stats/dialect.h"
#include "stats/totals.h"

namespace lwsim::internal {
namespace {

using CaseList = std::vector<Case>;

// Logs under the same heading repeat one another, as seeds do.
CaseList CasesOf(const Side& side, const std::set<std::string>& chosen) {
  CaseList cases;
  for (Case& one : GroupIntoCases(side.results, chosen).all) {
    const auto same = std::find_if(cases.begin(), cases.end(), [&](auto& old) {
      return IsLog(old.first()) && IsLog(one.first()) &&
             old.first().title == one.first().title &&
             old.clients == one.clients;
    });
    if (same == cases.end()) {
      cases.push_back(std::move(one));
    } else {
      same->runs.push_back(&one.first());
    }
  }
  // A sweep writes its results as they finish, which must not decide what is A.
  if (std::none_of(side.results.begin(), side.results.end(), IsLog)) {
    const auto rank = [](const Case& one) {
      const RunOptions& config = one.first().config;
      return std::tuple(config.server != "pg7.2",
                        ReleaseOrDefault(config.server).number,
                        config.locks.size(), one.series, one.clients);
    };
    std::sort(cases.begin(), cases.end(),
              [&](const Case& a, const Case& b) { return rank(a) < rank(b); });
  }
  return cases;
}

std::string Listing(const Side& side, const CaseList& cases) {
  constexpr size_t kMostListed = 30;
  std::string text = absl::StrCat("\n", Quoted(side.file), " holds:");
  for (size_t i = 0; i < std::min(cases.size(), kMostListed); ++i) {
    absl::StrAppend(&text, "\n  ", i + 1, ": ", Printable(cases[i].name, 200));
  }
  if (cases.size() > kMostListed) {
    absl::StrAppend(&text, "\n  and ", cases.size() - kMostListed, " more");
  }
  return text;
}

std::vector<std::string> PhrasesOf(const std::string& text) {
  std::vector<std::string> phrases = absl::StrSplit(text, ',');
  for (std::string& phrase : phrases) phrase = std::string(Trimmed(phrase));
  return phrases;
}

// What is left of the name of `one` once the choice is taken out of it, if it
// has all of the choice's phrases.
std::optional<std::string> NameBeside(const std::string& choice,
                                      const Case& one) {
  std::vector<std::string> phrases = PhrasesOf(one.name);
  for (const std::string& wanted : PhrasesOf(choice)) {
    if (std::erase_if(phrases, [&](auto& phrase) {
          return SameName(phrase, wanted);
        }) == 0) {
      return std::nullopt;
    }
  }
  std::string rest;
  for (const std::string& phrase : phrases) {
    absl::StrAppend(&rest, rest.empty() ? "" : ", ", phrase);
  }
  return rest;
}

absl::StatusOr<CaseList> Choose(const Side& side, const CaseList& cases) {
  if (!side.choice) return cases;
  if (size_t number = 0; absl::SimpleAtoi(*side.choice, &number) &&
                         number >= 1 && number <= cases.size()) {
    return CaseList{cases[number - 1]};
  }
  CaseList kept;
  for (const Case& one : cases) {
    if (const auto rest = NameBeside(*side.choice, one)) {
      kept.emplace_back(one).name = *rest;
    }
  }
  if (!kept.empty()) return kept;
  return absl::InvalidArgumentError(
      absl::StrCat("no case is ", Quoted(*side.choice), Listing(side, cases)));
}

void Pool(CaseList& cases) {
  for (size_t i = 1; i < cases.size(); ++i) {
    std::copy(cases[i].runs.begin(), cases[i].runs.end(),
              std::back_inserter(cases[0].runs));
  }
  cases.resize(1);
}

// Leaves the first series in `a`, and the second in `b`.
bool SplitInTwo(CaseList& a, CaseList& b) {
  if (a.size() == 2) {
    a.pop_back();
    b.erase(b.begin());
    return true;
  }
  const std::string first = a.front().series;
  const std::string second = a.back().series;
  const size_t size = a.size();
  std::erase_if(a, [&](const Case& one) { return one.series != first; });
  std::erase_if(b, [&](const Case& one) { return one.series != second; });
  for (CaseList* side : {&a, &b}) {
    for (Case& one : *side) one.name = absl::StrCat(one.clients, " clients");
  }
  return first != second && a.size() + b.size() == size;
}

Pairing PairByName(const CaseList& a, const CaseList& b) {
  Pairing pairing;
  std::set<const Case*> paired;
  for (const Case& left : a) {
    for (const Case& right : b) {
      if (a.size() > 1 && b.size() > 1 && left.name != right.name) continue;
      pairing.pairs.emplace_back(left, right);
      paired.insert({&left, &right});
    }
  }
  for (const CaseList* side : {&a, &b}) {
    for (const Case& one : *side) {
      if (paired.contains(&one)) continue;
      pairing.notes.push_back(absl::StrCat("Only ", side == &a ? "A" : "B",
                                           " has ", one.name, "."));
    }
  }
  return pairing;
}

// A series is named for its server and machine when nothing else varies, and
// those are what two sweeps often differ in.
void NameByClientsIfOneSeries(CaseList& cases) {
  if (cases.front().series != cases.back().series) return;
  for (Case& one : cases) one.name = absl::StrCat(one.clients, " clients");
}

}  // namespace

absl::StatusOr<Pairing> PairCases(const Side& a, const Side& b,
                                  const std::set<std::string>& chosen,
                                  bool pool) {
  const CaseList all_a = CasesOf(a, chosen);
  const CaseList all_b = CasesOf(b, chosen);
  absl::StatusOr<CaseList> left = Choose(a, all_a);
  if (!left.ok()) return left.status();
  absl::StatusOr<CaseList> right = Choose(b, all_b);
  if (!right.ok()) return right.status();

  const bool is_one_file = a.results.data() == b.results.data();
  if (is_one_file && !(a.choice && b.choice) &&
      (a.choice || b.choice || !SplitInTwo(*left, *right))) {
    return absl::InvalidArgumentError(
        "name a second file, or choose two sides in this one with --a and --b" +
        Listing(a, all_a));
  }
  for (CaseList* side : {&*left, &*right}) {
    if (pool) Pool(*side);
    NameByClientsIfOneSeries(*side);
  }
  Pairing pairing = PairByName(*left, *right);
  if (!pairing.pairs.empty()) return pairing;
  return absl::InvalidArgumentError(absl::StrCat(
      "no case is on both sides; choose with --a and --b, or give --pool if "
      "each side's are repeats",
      Listing(a, all_a), is_one_file ? "" : Listing(b, all_b)));
}

}  // namespace lwsim::internal
