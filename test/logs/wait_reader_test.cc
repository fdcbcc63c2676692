#include "logs/log_samples.h"
#include "report/compare/compare_locks.h"
#include "report/html/charts.h"

namespace lwsim::test {
namespace {

// Each result's samples, and any complaint.
std::string WaitsIn(const Reading& reading) {
  std::string text(reading.status.message());
  for (const Result& result : reading.results) {
    for (const WaitSamples& wait : result.wait_samples) {
      absl::StrAppend(&text, wait.type, ":", wait.event, " ", wait.samples,
                      "; ");
    }
    text += "\n";
  }
  for (const std::string& warning : reading.warnings) text += warning + "\n";
  return text;
}

TEST(WaitEvents, AreSamplesAndNotCounters) {
  const Reading activity = ReadLog(Sample("waits-activity.txt"));
  EXPECT_EQ(
      WaitsIn(activity),
      "LWLock:WALWrite 143; Client:ClientRead 61; LWLock:ProcArray 37; : 29; "
      "Lock:transactionid 22; LWLock:XactSLRU 11; IO:WALWrite 5; "
      "Activity:AutoVacuumMain 1; \n");
  EXPECT_THAT(activity.results.at(0).locks, IsEmpty());
  EXPECT_THAT(ToText(ReadLog(Sample("waits-profile.txt")).results.at(0)),
              HasSubstr(R"(
Waits for LWLocks  samples  share
LockManager            800   7.5%
ProcArray              215   2.0%
)"));
}

TEST(WaitEvents, ReadAlikeInEveryFormat) {
  for (const char* table :
       {"wait_event_type|wait_event|count\nLWLock|WALWrite|2\n||1\nIO|WALWrite|"
        "1\n(3 rows)\n",
        "count,wait_event,wait_event_type\n2,WALWriteLock,LWLockNamed\n1,,\n1,"
        "WALWrite,IO\n",
        "\"Type\";\"Event\";\"Samples\"\n\"LWLock\";\"WALWrite\";2\nNULL;NULL;"
        "1\nIO;WALWrite;1.0\nTotal;;4\n",
        "wait_event_type\twait_"
        "event\nLWLock\tWALWrite\n\t\nIO\tWALWrite\nLWLock\tWALWrite\n",
        "wait_event_type wait_event count\n---- ---- ----\nLWLock  WALWrite  "
        "2\n   1\nIO  WALWrite  1\n",
        "> | wait_event | hits |\n> |---|---|\n> | LWLock:WALWrite | 2 |\n> | "
        "CPU | "
        "1 |\n> | IO: WALWrite | 1 |\n",
        "┌───┬───┬───┐\n│ event_type │ event │ sum │\n├───┼───┼───┤\n│ LWLock "
        "│ WALWrite │ 2 │\n"
        "│ ∅ │ ∅ │ 1 │\n│ IO │ WALWrite │ 1 │\n└───┴───┴───┘\n(3 rows)\n",
        // Sessions, with queries of several lines.
        " pid | query | wait_event_type | wait_event\n-----+-------+---+---\n"
        " 1 | select a || b+| LWLock | WALWrite\n   | from t | |\n 2 | end | "
        "LWLock | WALWrite\n"
        " 3 | end | |\n 4 | end | IO | WALWrite\n(4 rows)\n",
        "pid,query,wait_event_type,wait_event\n1,\"select \"\"a\"\",\n "
        "b\",LWLock,WALWrite\n"
        "2,end,LWLock,WALWrite\n3,end,,\n4,end,IO,WALWrite\n",
        "pid|wait_event_type|wait_event|query\n1|LWLock|WALWrite|select\n "
        "a\n2|LWLock|WALWrite|\n"
        "3|||end\n4|IO|WALWrite|end\n(4 rows)\n",
        // Expanded.
        "-[ RECORD 1 ]---+---\nwait_event_type | LWLock\nwait_event | "
        "WALWrite\ncount | 2\n"
        "-[ RECORD 2 ]---+---\nwait_event_type | \nwait_event | \ncount | 1\n"
        "-[ RECORD 3 ]---+---\nwait_event_type | IO\nwait_event | "
        "WALWrite\ncount | 1\n",
        "wait_event|WALWrite\nwait_event_type|LWLock\ncount|2\n\nwait_event|"
        "\nwait_event_type|\n"
        "count|1\n\nwait_event|WALWrite\nwait_event_type|IO\ncount|1\n",
        // With no header.
        "LWLock|WALWrite|2\n||1\nIO|WALWrite|1\n",
        "LWLock|WALWrite\n|\nIO|WALWrite\nLWLock|WALWrite\n",
        "  2  LWLockNamed | WALWriteLock\n  1   |\n  1 (4 rows)\n  1  IO | "
        "WALWrite\n"}) {
    EXPECT_EQ(WaitsIn(ReadLog(table)),
              "LWLock:WALWrite 2; : 1; IO:WALWrite 1; \n")
        << table;
  }
}

TEST(WaitEvents, AreSummedOnlyAsReadingsOfOneRun) {
  const std::string table = Sample("waits-activity.txt");
  const Reading watched =
      ReadLog(table + "Mon 01 Sep 2025 10:00:01 (every 1s)\n\n" + table);
  ASSERT_EQ(watched.results.size(), 1);
  EXPECT_EQ(watched.results[0].wait_samples.at(0).samples, 286);
  EXPECT_THAT(watched.results[0].notes,
              Contains(HasSubstr("2 tables were summed")));

  EXPECT_THAT(RunsIn(ReadLog("stock\n" + table + "mine\n" + table)),
              ElementsAre("stock: 0 0", "mine: 0 0"));
  EXPECT_EQ(WaitsIn(ReadLog(
                "HEAD\n-----\n9 LWLockTranche | clog\n\nWith Patch\n-----\n"
                "4 LWLockTranche | clog\n")),
            "LWLock:XactBuffer 9; \nLWLock:XactBuffer 4; \n");
  const std::string profile = Sample("waits-profile.txt");
  EXPECT_EQ(ReadLog(profile + profile).results.size(), 2);
  EXPECT_EQ(ReadLogs({{"a", table}, {"b", table}}).results.size(), 2);
  EXPECT_EQ(
      ReadLogs({{"a", table}, {"b", table}}, {.merge = true}).results.size(),
      1);
}

TEST(WaitEvents, SayWhatIsMissingOrAmbiguous) {
  const std::string table = Sample("waits-activity.txt");
  for (const auto& [text, note] : std::vector<NamedBytes>{
           {absl::StrReplaceAll(table, {{" 37", "3.7"}}), "damaged: line 6"},
           {absl::StrReplaceAll(table, {{"(8 rows)", "(9 rows)"}}),
            "9 rows, but 8"},
           {"type,event,count\nIO,WALSync,1.4e3\nIO,WALWrite,1 400\n",
            "damaged: line 2."},
           {"wait_event,count\nWALWrite,3\n", "also an I/O event"},
           {"build,wait_event,count\na,ProcArray,3\nb,ProcArray,2\n",
            "in \"build\""}}) {
    EXPECT_THAT(ReadLog(text).results.at(0).notes, Contains(HasSubstr(note)));
  }
  EXPECT_THAT(WaitsIn(ReadLog("6644|LWLock|ProcArray\n")),
              HasSubstr("a count or a PID"));
  EXPECT_THAT(WaitsIn(ReadLog("Client count 32\nLock contention, again\n")),
              HasSubstr("holds no results"));
}

TEST(WaitEvents, ArePlottedAndComparedAsShares) {
  const std::vector<Result> results =
      ReadLog(
          "before\nLWLock|ProcArray|1\nIO|WALSync|3\nafter\nLWLock|ProcArray|"
          "10\n"
          "IO|WALSync|70\n")
          .results;
  const internal::Cases cases = internal::GroupIntoCases(results, {});
  const std::vector<internal::Chart> charts = internal::WaitCharts(cases);
  EXPECT_THAT(charts.at(0).categories,
              ElementsAre("LWLock:ProcArray", "IO:WALSync"));
  EXPECT_EQ(charts[0].series.at(1).points.at(0).value.mean, 12.5);

  internal::ComparisonTable table(cases.all.at(0), cases.all.at(1));
  internal::AddWaitSection(table, /*all_events=*/true);
  EXPECT_THAT(table.rows().back(),
              ::testing::IsSupersetOf({"LWLock:ProcArray", "-50.0%"}));
}

}  // namespace
}  // namespace lwsim::test
