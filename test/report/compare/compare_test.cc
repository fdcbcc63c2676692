#include "report/compare/compare.h"

#include <random>

#include "absl/strings/str_split.h"
#include "report/compare/compare_change.h"
#include "report/compared_results.h"

namespace lwsim::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::Not;
using ::testing::StartsWith;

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

TEST(Compare, BeginsASweepWithOneTableOfThroughputByClients) {
  std::vector<Result> sweep = {
      Simulated(1, 900, 1, 8), Simulated(1, 99.99, 1, 1),
      Simulated(1, 100, 1, 1), Simulated(1, 600, 1, 8)};
  sweep[0].config.server = sweep[1].config.server = "pg18";
  EXPECT_THAT(
      CompareWithin(sweep),
      StartsWith(
          R"(A: pg2011, simulated on xeon-64 (64 cores), tpcb-like, permanent, scale 100,
   -T 1
B: pg18, simulated on xeon-64 (64 cores), tpcb-like, permanent, scale 100, -T
   1

clients  A tps  B tps  change
      1  100.0  99.99    0.0%
      8  600.0  900.0  +50.0%  better

With one run a side there is no range, and a small change may be noise.


A: pg2011)"));

  sweep.push_back(Simulated(1, 300, 1, 8));
  sweep.back().config.server = "pg14";
  EXPECT_THAT(CompareWithin(sweep), HasSubstr(R"(
      clients  A tps  B tps  change
pg14        8  600.0  300.0  -50.0%   worse
pg18        1  100.0  99.99    0.0%
            8  600.0  900.0  +50.0%  better
)"));
}

TEST(Compare, GivesNoVerdictOnAChangeTooSmallToPrint) {
  const auto to = [](double tps) {
    return Compare({Simulated(1, 10'000, 1)}, {Simulated(1, tps, 1)});
  };
  EXPECT_THAT(to(9'999), ContainsRegex("tps +10,000 +9,999 +0.0%\n"));
  EXPECT_THAT(to(10'004), ContainsRegex("tps +10,000 +10,004 +0.0%\n"));
  EXPECT_THAT(to(9'994), ContainsRegex("tps .* -0.1% +worse\n"));
  EXPECT_THAT(to(10'000), ContainsRegex("tps .* 0% +same\n"));
  EXPECT_THAT(Compare({Simulated(1, 10'000, 1), Simulated(2, 10'000, 1)},
                      {Simulated(1, 10'001, 1), Simulated(2, 11'000, 1)}),
              ContainsRegex("tps .* 0.0% to \\+10.0% +undecided\n"));
}

TEST(Compare, CountsACopyOfAResultOnce) {
  const std::vector<Result> a(3, Simulated(1, 1000, 1));
  const std::vector<Result> b(3, Simulated(1, 1100, 1));
  EXPECT_THAT(Compare(a, b),
              AllOf(HasSubstr("With one run a side"), HasSubstr("counts once"),
                    Not(HasSubstr("3 runs"))));
  // The same options may give other figures, as after a change to a lock.
  EXPECT_THAT(Compare({a[0], b[0]}, b), HasSubstr("over 2 pairs"));

  const std::vector<Result> logs = {PgbenchAlone("one", 8, 5),
                                    PgbenchAlone("its copy", 8, 5)};
  const auto pooled = internal::PairCases({"a", logs}, {"b", b}, {}, true);
  ASSERT_OK(pooled);
  EXPECT_EQ(pooled->pairs[0].first.runs.size(), 1);
}

// The oracle tries every pair.
TEST(Compare, FindsTheRangeOfAllPairsFromEachSidesExtremes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Result> runs[2];
    internal::Case sides[2];
    for (const int side : {0, 1}) {
      for (auto left = 1 + random() % 4; left > 0; --left) {
        runs[side].push_back(Simulated(side, 1.0 * (random() % 5), 1));
      }
      for (const Result& run : runs[side]) sides[side].runs.push_back(&run);
    }
    std::set<double> changes;
    for (const Result& a : runs[0]) {
      for (const Result& b : runs[1]) {
        changes.insert(a.tps == b.tps ? 0 : (*b.tps - *a.tps) / *a.tps);
      }
    }
    const internal::RunPairs pairs(sides[0], sides[1]);
    const internal::Change change =
        *ChangeOf(sides[0], sides[1], pairs, &Result::tps);
    EXPECT_EQ(pairs.count, runs[0].size() * runs[1].size());
    EXPECT_EQ(change.least, *changes.begin());
    EXPECT_EQ(change.greatest, *changes.rbegin());
  }
}

TEST(Compare, GivesNoVerdictOnALockOfWhichSumsMayListOnlyAPart) {
  Result a = Sums("a", {{"BufferMapping", "BufMappingLock", 18, 18, 100},
                        {"WALInsert", "WALInsertLock", 0, 9, 40}});
  Result b = Sums("b", {{"BufferMapping", "BufMappingLock", 9, 9, 50},
                        {"WALInsert", "WALInsertLock", 0, 9, 20}});
  a.transactions = b.transactions = 10;
  a.config.server = b.config.server = "pg2011";
  EXPECT_THAT(Compare({a}, {b}),
              AllOf(ContainsRegex("BufMappingLock +10.00 +5.00 +partial\n"),
                    ContainsRegex("WALInsertLock .* -50.0% +better\n")));
  b.config.server = "pg9.4";  // It has eight.
  EXPECT_THAT(Compare({a}, {b}), Not(HasSubstr("better")));

  a.grand_total = internal::SumOf(a.locks);
  b.grand_total = internal::SumOf(b.locks);
  EXPECT_THAT(Compare({a}, {b}),
              ContainsRegex("BufMappingLock .* -50.0% +better\n"));
}

TEST(Compare, TakesPgbenchsSummariesAloneForThroughputAlone) {
  const std::vector<Result> before = {PgbenchAlone("before", 1, 100),
                                      PgbenchAlone("before", 8, 400),
                                      PgbenchAlone("before", 8, 600)};
  const std::vector<Result> after = {PgbenchAlone("after", 8, 750),
                                     PgbenchAlone("after", 1, 90)};
  EXPECT_THAT(Compare(before, after),
              AllOf(HasSubstr(R"(
clients  A tps  B tps  change             range
      1  100.0  90.00  -10.0%                 -   worse
      8  500.0  750.0  +50.0%  +25.0% to +87.5%  better
)"),
                    Not(HasSubstr("blk")), Not(HasSubstr("Note"))));
  EXPECT_THAT(
      Compare({before[0]}, {Simulated(1, 1, 1)}),
      AllOf(HasSubstr("Only B has counts of locks"), Not(HasSubstr("blk"))));
}

TEST(Compare, SetsSamplesAgainstSamplesAsSharesAndNeverAgainstBlocks) {
  Result a = Sums("a", {});
  Result b = Sums("b", {});
  a.wait_samples = {{"LWLock", "WALWrite", "WALWriteLock", 60},
                    {"IO", "WALWrite", "WALWrite", 40}};
  b.wait_samples = {{"", "", "", 700}, {"LWLock", "WALWrite", "WALWrite", 300}};
  EXPECT_THAT(Compare({a}, {b}),
              AllOf(ContainsRegex("LWLock:WALWrite +60.00 +30.00 .* less\n"),
                    HasSubstr("share of the samples also rises")));
  // Two tables under one heading are two runs, and only the third is a copy.
  b.title = a.title;
  EXPECT_THAT(Compare({a, b, a}, {b}), HasSubstr("over 2 pairs"));
  EXPECT_THAT(Compare({a}, {Simulated(1, 1, 1)}),
              AllOf(HasSubstr("Only A has samples"), Not(HasSubstr("blk"))));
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
  EXPECT_THAT(
      Compare({mail[0]}, {Simulated(1, 1, 5)}),
      ContainsRegex("blk, % of all.*\nCLogControlLock +75.00 +100.0 +partial"));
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
