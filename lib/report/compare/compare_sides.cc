#include "report/compare/compare_sides.h"

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"

namespace lwsim::internal {
namespace {

using CaseList = std::vector<Case>;

CaseList CasesOf(const Side& side, const std::set<std::string>& chosen) {
  CaseList cases =
      GroupIntoCases(side.results, chosen, SameHeading::kRepeats).all;
  PutBaselineFirst(cases, chosen);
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
  Case pool = {.name = cases[0].name,
               .series = cases[0].series,
               .clients = cases[0].clients,
               .runs = {}};
  std::set<std::string> seen;
  for (const Case& one : cases) {
    pool.copies += one.copies;
    if (one.clients != pool.clients) pool.clients = 0;
    for (const Result* run : one.runs) {
      if (seen.insert(FingerprintOf(*run)).second) {
        pool.runs.push_back(run);
      } else {
        ++pool.copies;
      }
    }
  }
  cases = {std::move(pool)};
}

void NoteUnpaired(const CaseList& cases, const char* side, Pairing& pairing) {
  std::set<const Result*> paired;
  for (const auto& [a, b] : pairing.pairs) {
    paired.insert(*side == 'A' ? &a.first() : &b.first());
  }
  for (const Case& one : cases) {
    if (paired.contains(&one.first())) continue;
    pairing.notes.push_back(
        absl::StrCat("Only ", side, " has ", one.name, "."));
  }
}

// The first series is A, and each of the others is B.
Pairing PairWithinFile(const CaseList& cases, bool pool) {
  if (cases.size() == 2) return {{{cases[0], cases[1]}}, {}};
  CaseList a = cases;
  CaseList b = cases;
  const auto is_first = [&](const Case& one) {
    return one.series == cases.front().series;
  };
  std::erase_if(a, std::not_fn(is_first));
  std::erase_if(b, is_first);
  if (pool && !b.empty()) {
    Pool(a);
    Pool(b);
    return {{{a[0], b[0]}}, {}};
  }
  Pairing pairing = {AgainstFirstSeries(cases), {}};
  NoteUnpaired(a, "A", pairing);
  NoteUnpaired(b, "B", pairing);
  return pairing;
}

Pairing PairByName(const CaseList& a, const CaseList& b) {
  // A side's only case meets every one of the other's, whatever their names.
  const bool is_by_name = a.size() > 1 && b.size() > 1;
  std::multimap<std::string, const Case*> partners;
  for (const Case& one : b) partners.emplace(is_by_name ? one.name : "", &one);
  Pairing pairing;
  for (const Case& one : a) {
    auto [partner, end] = partners.equal_range(is_by_name ? one.name : "");
    for (; partner != end; ++partner) {
      pairing.pairs.emplace_back(one, *partner->second);
    }
  }
  NoteUnpaired(a, "A", pairing);
  NoteUnpaired(b, "B", pairing);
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
  const bool is_one_file = a.results.data() == b.results.data();
  const CaseList all_a = CasesOf(a, chosen);
  const CaseList all_b = is_one_file ? all_a : CasesOf(b, chosen);
  LWSIM_ASSIGN_OR_RETURN(CaseList left, Choose(a, all_a));
  LWSIM_ASSIGN_OR_RETURN(CaseList right, Choose(b, all_b));

  if (is_one_file && !(a.choice && b.choice)) {
    Pairing pairing = PairWithinFile(all_a, pool);
    if (!a.choice && !b.choice && !pairing.pairs.empty()) return pairing;
    return absl::InvalidArgumentError(
        "name a second file, or choose two sides in this one with --a and --b" +
        Listing(a, all_a));
  }
  for (CaseList* side : {&left, &right}) {
    if (pool) Pool(*side);
    NameByClientsIfOneSeries(*side);
  }
  Pairing pairing = PairByName(left, right);
  if (!pairing.pairs.empty()) return pairing;
  return absl::InvalidArgumentError(absl::StrCat(
      "no case is on both sides; choose with --a and --b, or give --pool if "
      "each side's are repeats",
      Listing(a, all_a), is_one_file ? "" : Listing(b, all_b)));
}

}  // namespace lwsim::internal
