// Workloads whose limit is known by construction.

#include "studies/explain/explain.h"

#include "absl/strings/str_split.h"
#include "cli/command.h"
#include "formats/reader/json_reader.h"
#include "studies/explain/explanation_text.h"
#include "workload/own_files.h"

namespace lwsim::test {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::Gt;

// Returns the names of the remedies that gain a fifth or more.
std::vector<std::string> ExpectLimit(const RunOptions& options,
                                     const std::string& limit) {
  const auto explanation = internal::Explain(Steadily(options), {.repeats = 1});
  EXPECT_OK(explanation);
  if (!explanation.ok()) return {};
  const std::string text = internal::FormatExplanation(*explanation, {});
  EXPECT_THAT(text, HasSubstr("Limit: " + limit));
  EXPECT_THAT(explanation->ceilings,
              Contains(Field(&internal::Finding::gain,
                             Field(&internal::Change::of_means, Gt(0.3)))))
      << text;
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  EXPECT_LT(lines.size(), 50);
  for (const std::string& line : lines) EXPECT_LE(line.size(), 80) << line;
  std::vector<std::string> names;
  for (const internal::Finding& remedy : explanation->remedies) {
    if (remedy.gain.of_means > 0.2) names.push_back(remedy.name);
  }
  return names;
}

TEST(Explain, NamesADiskAndNotTheLockHeldAcrossIt) {
  RunOptions options = Own(
      kStock, "SELECT pg_logical_emit_message(false, 'x', repeat('x', 4000));",
      16, {{"wal_device_bandwidth", "20MB"}, {"wal_buffers", "256kB"}});
  options.server = "pg2011";
  ExpectLimit(options, "the WAL device");
}

TEST(Explain, NamesAHotRow) {
  ExpectLimit(Own(kStock, kUpdateOneStock, 8), "rows of stock");
}

TEST(Explain, NamesAFastPathThatOverflows) {
  EXPECT_THAT(
      ExpectLimit(Own(StockWithIndexes(30), "SELECT n FROM stock WHERE id = 1;",
                      96, {{"max_locks_per_transaction", "16"}}),
                  "LockManager"),
      Contains("max_locks_per_transaction=256"));
}

TEST(Explain, NamesAnSlru) {
  // Each reader looks for the parents of subtransactions that are still open.
  RunOptions options = WithBeside(
      Own(kStock, "SELECT count(*) FROM stock WHERE id > 30050;", 48),
      Savepoints(70));
  options.beside.push_back("later.sql");
  options.texts["later.sql"] = "SELECT txid_current();";
  ExpectLimit(options, "SubtransSLRU");
}

TEST(Explain, NamesTheCpus) {
  RunOptions options = Own(kStock, "SELECT n FROM stock WHERE id = 1;", 16);
  options.cores = 4;
  EXPECT_THAT(ExpectLimit(options, "the CPUs"), Contains("-M prepared"));
}

constexpr const char* kQuickExplain =
    "explain --on xeon-64 --cores 2 --server 18 -c 4 -s 1 -S ";

TEST(Explain, PrintsOrdinaryResultsThatAReportDraws) {
  const Output output =
      Lwsim(std::string(kQuickExplain) + "-T 60 --format json");
  const std::string path = WriteFile("explained.json", output.out);
  const std::vector<Result> results = internal::ReadResults(path).value();
  ASSERT_GE(results.size(), 6);
  EXPECT_EQ(results[0].cores, 2);
  EXPECT_EQ(results[1].config.random_seed, 2);
  EXPECT_EQ(MustRun(results.back().config).tps, results.back().tps);
  const std::string ceilings =
      WriteFile("ceilings.json",
                Lwsim("sweep --on xeon-64 -c 4 -s 1 -S --steady --what-if "
                      "none,free:ProcArray,hold:ProcArray=2,3 --format json")
                    .out);
  EXPECT_THAT(Lwsim("report -o - " + ceilings).out,
              AllOf(HasSubstr("data-topic=\"ceilings\""),
                    HasSubstr("data-topic=\"client-time\""),
                    HasSubstr("what if hold:ProcArray=3")));
}

TEST(Explain, SaysWhenARealServerIsUnlikeTheModel) {
  const std::string waits =
      WriteFile("waits.csv",
                "wait_event_type,wait_event,count\nLWLock,WALWrite,90\n,,"
                "10\nClient,ClientRead,500\n");
  EXPECT_THAT(Lwsim(std::string(kQuickExplain) + "--observed " + waits).out,
              AllOf(HasSubstr("LWLock:WALWrite"), HasSubstr("90.0%"),
                    HasSubstr("does NOT match")));
  EXPECT_THAT(Lwsim("explain -c 4").err,
              HasSubstr("needs a simulated machine"));
}

}  // namespace
}  // namespace lwsim::test
