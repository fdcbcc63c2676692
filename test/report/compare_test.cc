#include "report/compare.h"

#include "absl/strings/str_split.h"
#include "report/compare_sides.h"
#include "stats/totals.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Not;

Result Simulated(uint64_t seed, double tps, uint64_t blk, int clients = 8) {
  Result result;
  result.source = "simulated";
  result.config = {
      .clients = clients, .seconds = 1, .random_seed = seed, .on = "xeon-64"};
  result.cores = 64;
  result.transactions = 1000;
  result.tps = tps;
  result.locks = {{"XactSLRU", "CLogControlLock", 9000, 1000, blk}};
  return result;
}

Result Sums(const char* title, std::vector<LockCounts> locks) {
  Result result;
  result.source = "log";
  result.title = title;
  result.config = internal::UnknownConfig();
  result.locks = std::move(locks);
  return result;
}

std::string Compare(const internal::Side& a, const internal::Side& b) {
  const auto pairing = internal::PairCases(a, b, {}, /*pool=*/false);
  if (!pairing.ok()) return ErrorOf(pairing);
  std::string text;
  for (const auto& [left, right] : pairing->pairs) {
    text += internal::FormatComparison(left, right, {});
  }
  for (const std::string& note : pairing->notes) text += note;
  return text;
}

std::string Compare(const std::vector<Result>& a,
                    const std::vector<Result>& b) {
  return Compare({"a", a}, {"b", b});
}

TEST(Compare, ShowsALossAsItDoesAWinAndMatchesLocksAcrossVersions) {
  Result later = Simulated(1, 1500, 800);
  later.config.server = "pg18";
  later.transactions = 2000;
  later.locks[0].label = "XactSLRU";
  later.locks.push_back({"WALWrite", "WALWrite", 0, 0, 100});
  EXPECT_THAT(Compare({Simulated(1, 1000, 200)}, {later}), HasSubstr(R"(
                 A      B  change
tps          1,000  1,500  +50.0%  better

blk/txn          A      B  change
XactSLRU     0.200  0.400   +100%   worse
WALWrite         0  0.050  from 0   worse
total        0.200  0.450   +125%   worse
)"));
}

TEST(Compare, IsUndecidedWhenSeedsDisagreeOnTheSign) {
  const std::string text =
      Compare({Simulated(1, 1000, 100), Simulated(2, 2000, 100)},
              {Simulated(2, 2100, 90), Simulated(1, 1100, 120)});
  EXPECT_THAT(text, ContainsRegex("tps .* \\+5.0% to \\+10.0% +better"));
  EXPECT_THAT(text, ContainsRegex("Lock .* -10.0% to \\+20.0% +undecided"));
  // Seeds that do not match are compared each with each.
  EXPECT_THAT(Compare({Simulated(1, 1000, 100), Simulated(2, 2000, 100)},
                      {Simulated(3, 2100, 90), Simulated(4, 1100, 120)}),
              ContainsRegex("tps .* -45.0% to \\+110% +undecided"));
}

TEST(Compare, SetsEachFitAgainstItself) {
  std::vector<Result> a = {Simulated(1, 1000, 1), Simulated(1, 3000, 1)};
  std::vector<Result> b = {Simulated(2, 900, 1), Simulated(2, 2400, 1)};
  a[1].config.fit = b[1].config.fit = 2;
  EXPECT_THAT(Compare(a, b), ContainsRegex("tps .* -20.0% to -10.0% +worse"));
}

TEST(Compare, PairsASweepsCasesAndNeverAveragesThem) {
  const std::vector<Result> a = {Simulated(1, 100, 1, 1),
                                 Simulated(1, 800, 1, 8)};
  std::vector<Result> b = {Simulated(1, 400, 1, 8), Simulated(1, 900, 1, 32)};
  b[0].config.server = b[1].config.server = "pg18";
  EXPECT_THAT(Compare(a, b), AllOf(ContainsRegex("tps +800.0 +400.0 +-50.0%"),
                                   HasSubstr("Only B has 32 clients")));

  const std::vector<Result> all = {a[0], a[1], b[0], Simulated(1, 7, 1, 32)};
  EXPECT_THAT(Compare({"f", all, "pg2011, 32 clients"}, {"f", all, "PG18"}),
              ContainsRegex("tps +7.00 +400.0"));
  EXPECT_THAT(
      Compare({"f", all, "pg9"}, {"f", all, "4"}),
      AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("4: pg18, 8 clients")));
}

TEST(Compare, TakesTheOlderServerForAWhicheverFinishedFirst) {
  std::vector<Result> sweep = {Simulated(1, 300, 1), Simulated(1, 100, 1)};
  sweep[0].config.server = "pg18";
  EXPECT_THAT(Compare({"f", sweep}, {"f", sweep}),
              ContainsRegex("tps +100.0 +300.0"));
}

TEST(Compare, WithoutTransactionsGivesTotalsOrSharesAndNoVerdict) {
  const std::vector<Result> mail = {
      Sums("before", {{"XactSLRU", "CLogControlLock", 0, 0, 30},
                      {"XidGen", "XidGenLock", 0, 0, 10}}),
      Sums("after", {{"XactSLRU", "CLogControlLock", 0, 0, 60}})};
  EXPECT_THAT(
      Compare({"mail", mail}, {"mail", mail}),
      AllOf(ContainsRegex("CLogControlLock +30 +60 +\\+100% +more"),
            ContainsRegex("XidGenLock +10 +-\n"), Not(HasSubstr("worse"))));
  EXPECT_THAT(Compare({mail[0]}, {Simulated(1, 1, 5)}),
              ContainsRegex("blk, % of all.*\nCLogControlLock +75.00 +100.0"));
}

TEST(Compare, FitsAMailWhateverTheNamesAndFigures) {
  std::vector<Result> a = {Simulated(1, 1e18, 1), Simulated(2, 1, UINT64_MAX)};
  std::vector<Result> b = {Simulated(1, 1, UINT64_MAX), Simulated(2, 1e9, 3)};
  for (Result* run : {a.data(), &a[1], b.data(), &b[1]}) {
    run->locks[0].label = std::string(99, 'L') + "\x1B";
    run->config.on = std::string(200, 'm');
  }
  const std::string text = Compare(a, b);
  EXPECT_THAT(text, AllOf(HasSubstr("undecided"), Not(HasSubstr("\x1B"))));
  for (const auto& line : absl::StrSplit(text, '\n'))
    EXPECT_LE(line.size(), 80);
}

}  // namespace
}  // namespace lwsim::test
