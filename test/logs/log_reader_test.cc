#include <zlib.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/text_file.h"
#include "logs/log_samples.h"
#include "stats/dialect.h"
#include "stats/lock_table.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using absl::StrCat;
using internal::Breakdown;
using internal::FindRelease;

std::string Figures(const std::vector<LockCounts>& locks) {
  std::string text;
  for (const LockCounts& one : locks) {
    absl::StrAppend(&text, one.label, " ", one.shacq, " ", one.exacq, " ",
                    one.blk, " ", one.spindelay, " ", one.dequeue_self, "; ");
  }
  return text;
}

// All that a reading found, and any complaint.
std::string Figures(const Reading& reading) {
  std::string text(reading.status.message());
  for (const Result& result : reading.results) {
    text += Figures(result.locks) + "\n";
  }
  for (const std::string& warning : reading.warnings) text += warning + "\n";
  return text;
}

std::string Line(int pid, int64_t id, int blk) {
  return StrCat(pid > 0 ? StrCat("PID ", pid, " ") : "", "lwlock ", id,
                ": shacq 1 exacq 1 blk ", blk, "\n");
}

std::vector<uint64_t> ProcArrayBlocks(const Reading& reading) {
  std::vector<uint64_t> blocks;
  for (const Result& one : reading.results) {
    blocks.push_back(one.Lock("ProcArray").blk);
  }
  return blocks;
}

TEST(LogReader, SumsAndNamesEachFormat) {
  EXPECT_EQ(Figures(ReadLog(Sample("pg2011.log"))),
            "BufFreelistLock 0 1 0 0 0; ProcArrayLock 8000000001 30 7 0 0; "
            "WALInsertLock 0 60 5 0 0; AsyncCtlLock 0 2 0 0 0; "
            "BufMappingLock 50 3 1 0 0; BufferIO 0 1 0 0 0; "
            "BufferContent 15 8 2 0 0; BackendFastPath 0 200 0 0 0; "
            "AsyncBuffer 0 1 0 0 0; \n");
  EXPECT_EQ(
      Figures(ReadLog("PID 1 lwlock 7: shacq 1 exacq 2 blk 3 spindelay 4\n")),
      "WALInsertLock 1 2 3 4 0; \n");
  EXPECT_EQ(Figures(ReadLog(
                "PID 1 lwlock main 7: shacq 1 exacq 2 blk 3 spindelay 4\n")),
            "WALBufMappingLock 1 2 3 4 0; \n");
  EXPECT_EQ(Figures(ReadLog(Sample("pg9.6.log"))),
            "(null) 0 1 0 0 0; WALBufMappingLock 0 9 0 0 0; "
            "CLogControlLock 0 0 0 0 0; buffer_content 55 44 33 22 11; "
            "wal_insert 0 70 6 0 2; \n");
  const Reading latest = ReadLog(Sample("pg18.log"));
  EXPECT_EQ(Figures(latest),
            "(null) 0 1 0 0 0; XactSLRU 320 160 8 1 1; "
            "my query cache 8 2 0 0 0; ProcArray 2400 300 12 0 3; \n");
  EXPECT_EQ(latest.results.at(0).config.server, "pg18");
}

TEST(LogReader, SaysWhatItAssumedUnlessItIsTold) {
  const std::string log = Sample("pg2011.log");
  EXPECT_THAT(ReadLog(log).results.at(0).notes,
              ElementsAre(HasSubstr("Assumed --server pg2011"),
                          HasSubstr("those from 33027")));
  const Reading told = ReadLog(log, {*FindRelease("2011"), 16384, 100});
  EXPECT_THAT(told.results.at(0).notes, IsEmpty());
  EXPECT_EQ(Figures(told), Figures(ReadLog(log)));
  EXPECT_EQ(Figures(ReadLog(Line(0, 7, 2), {*FindRelease("9.4")})),
            "WALBufMappingLock 1 1 2 0 0; \n");
}

TEST(LogReader, KeepsItsSumsWhileItFoldsManyBuffersIds) {
  std::string log;
  for (int id = 145; id < 145 + 104'000; ++id) {
    absl::StrAppend(&log, "PID 1 lwlock ", id, ": shacq 0 exacq ", 1 + id % 2,
                    " blk 0\n");
  }
  EXPECT_EQ(Figures(ReadLog(log)),
            "BufferIO 0 104000 0 0 0; BufferContent 0 52000 0 0 0; \n");
}

TEST(LogReader, FindsTwoRunsInAThreadAndCountsEachSumOnce) {
  const Reading reading = ReadLog(Sample("thread.txt"));
  EXPECT_THAT(reading.warnings, IsEmpty());
  ASSERT_THAT(ProcArrayBlocks(reading), ElementsAre(3'356'651, 1'555'799));
  EXPECT_EQ(reading.results[0].Lock("BufferMapping").blk, 1722 + 2291);
  EXPECT_EQ(reading.results[0].Lock("SInvalRead").shacq, 26'306'020);
  EXPECT_FALSE(reading.results[0].tps);
  EXPECT_EQ(reading.results[1].locks.size(), 3);
  EXPECT_THAT(ToText(reading.results[1]), HasSubstr(R"(
By blocking            blk   share       exacq
WALInsertLock    1,726,896   35.3%   8,440,615
ProcArrayLock    1,555,799   31.8%   1,367,303
CLogControlLock  1,130,974   23.1%   2,122,076
not listed         472,438    9.7%  29,688,879
grand total      4,886,107  100.0%  41,618,873
)"));
}

TEST(LogReader, PartsRunsAtHeadingsAndRestartsButNotAtNoise) {
  const std::string first = Line(1, 4, 1) + Line(2, 4, 2);
  const std::string second = Line(3, 4, 10);
  const std::string message = "12:00:00 LOG:  received SIGHUP\n";
  for (const std::string& log :
       {StrCat("before\n", first, "after\n", second),
        StrCat("stock\n", first, "mine\n", second),
        StrCat(first, message, "== new ==\n", message, second),
        StrCat(first, "\nAnd this is with my change.\n\n", second),
        StrCat(first, "LOG:  database system was shut down at noon\n",
               second)}) {
    EXPECT_THAT(ProcArrayBlocks(ReadLog(log)), ElementsAre(3, 10)) << log;
    EXPECT_THAT(ProcArrayBlocks(ReadLog(log, {.merge = true})),
                ElementsAre(13));
  }
  for (const std::string& gap :
       {std::string("\n"), std::string("server stopped\n"),
        std::string("[...]\n"), message + "and its wrapped tail:\n"}) {
    EXPECT_THAT(ProcArrayBlocks(ReadLog(StrCat(first, gap, second))),
                ElementsAre(13));
  }
  EXPECT_EQ(
      ReadLog("Before:\n" + first + "# after\n" + first).results.at(1).title,
      "after");
  EXPECT_THAT(ProcArrayBlocks(ReadLog(second + "\nAnn wrote:\n> " + second)),
              ElementsAre(10));
}

TEST(LogReader, FindsHeadingsAmongALogsOwnLines) {
  const std::string log = Sample("head-and-patch.txt");
  for (const auto& [first, second] :
       std::vector<NamedBytes>{{"HEAD", "HEAD + group-update"},
                               {"stock", "with my change"},
                               {"9.6devel", "v7 (128 buffers)"}}) {
    for (const char* prefix : {"LOG:", "2015-09-01 10:00:00 UTC [7] LOG:"}) {
      const Reading reading =
          ReadLog(absl::StrReplaceAll(log, {{"HEAD + group-update", second},
                                            {"HEAD", first},
                                            {"LOG:", prefix}}));
      ASSERT_EQ(reading.results.size(), 2) << second;
      EXPECT_EQ(reading.results[0].title, first);
      EXPECT_EQ(reading.results[0].Lock("CLogControlLock").blk, 410'000);
      EXPECT_EQ(reading.results[1].title, second);
      EXPECT_EQ(reading.results[1].Lock("CLogControlLock").blk, 225'000);
    }
  }
  const std::string bare =
      absl::StrReplaceAll(log, {{"HEAD + group-update\n", ""}, {"HEAD\n", ""}});
  EXPECT_EQ(ReadLog(bare).results.size(), 2);
}

TEST(LogReader, SaysSoWhenItSumsWhatMightBeTwoRuns) {
  const std::string down = "LOG:  database system is shut down\n";
  const std::string two = Line(2, 4, 1) + Line(3, 4, 1);
  const auto notes = [](const std::string& log) {
    return ReadLog(Line(1, 4, 1) + log, {*FindRelease("2011")})
        .results.at(0)
        .notes;
  };
  EXPECT_THAT(notes(down + two), IsEmpty());
  EXPECT_THAT(notes(down + two + Line(4, 4, 1)),
              ElementsAre(HasSubstr("another run's")));
  EXPECT_THAT(notes("mine\n" + two), ElementsAre(HasSubstr("after \"mine\"")));
  const std::string modern = Sample("pg18.log");
  EXPECT_EQ(ReadLog(modern.substr(modern.find("PID")) + down +
                    "PID 9 lwlock WALWrite 0x70: shacq 0 exacq 1 blk 0 "
                    "spindelay 0 dequeue self 0\n")
                .results.size(),
            2);
}

TEST(LogReader, KeepsTwoRunsOfSumsApartThoughALineIsInBoth) {
  for (const char* gap : {"", "\n", "after\n"}) {
    const Reading reading = ReadLog(Line(0, 3, 0) + Line(0, 4, 1) + gap +
                                    Line(0, 3, 0) + Line(0, 4, 2));
    ASSERT_THAT(ProcArrayBlocks(reading), ElementsAre(1, 2));
    EXPECT_EQ(reading.results[1].Lock("XidGen").exacq, 1);
  }
}

TEST(LogReader, DoesNotMixAQuotationIntoTheReply) {
  const std::string old = Line(0, 3, 7) + Line(0, 4, 1);
  const Reading reading = ReadLog(old + "Ann wrote:\n> " + Line(0, 3, 7) +
                                  Line(0, 4, 2) + Line(0, 7, 2));
  ASSERT_THAT(ProcArrayBlocks(reading), ElementsAre(1, 2));
  EXPECT_EQ(reading.results[1].Lock("XidGen").blk, 0);
}

// Each line gets the prefix, and a mailer then breaks it at random.
std::string Pasted(const std::string& text, const std::string& prefix,
                   const std::string& quote, internal::Random& random) {
  std::string pasted;
  for (const auto& line : absl::StrSplit(text, '\n')) {
    const bool may_wrap = line.find("shacq") != absl::string_view::npos;
    pasted += quote + prefix;
    for (const char letter : line) {
      const bool wraps = may_wrap && letter == ' ' && random.Below(3) == 0;
      pasted += wraps ? "\n" + quote : std::string(1, letter);
    }
    pasted += "\n";
  }
  return pasted;
}

TEST(LogReader, ReadsAPasteLikeTheCleanFile) {
  internal::Random random(1, 0);
  for (const char* name :
       {"pg2011.log", "pg9.6.log", "pg18.log", "thread.txt"}) {
    const std::string clean = Sample(name);
    std::string little = "\xFF\xFE";
    std::string big;
    for (const char letter : clean) {
      little += {letter, '\0'};
      big += {'\0', letter};
    }
    std::vector<std::string> pastes = {little, big, "\xEF\xBB\xBF" + clean};
    for (const auto& change : std::vector<std::pair<const char*, const char*>>{
             {"\n", "\r\n"}, {"\n", "\r"}, {" ", "\xC2\xA0"}, {"q ", "q\t "}}) {
      pastes.push_back(absl::StrReplaceAll(clean, {change}));
    }
    for (const char* prefix : {"", "Jul 25 15:07:00 db1 postgres[812]: ",
                               "db-1  | ", "2025-10-01T09:00:00.123456789Z "}) {
      for (const char* quote : {"", "> ", ">>", "> > > "}) {
        pastes.push_back(Pasted(clean, prefix, quote, random));
      }
    }
    for (const std::string& paste : pastes) {
      ASSERT_EQ(Figures(ReadLog(paste)), Figures(ReadLog(clean))) << paste;
    }
  }
}

TEST(LogReader, ReadsDockersJsonAndGzip) {
  const std::string line =
      R"({"log":"PID 1 lwlock 4: shacq 1 exacq 2 blk 3\n","stream":"stderr"})"
      "\n";
  const std::string path = WriteFile("log.gz", "");
  gzFile file = gzopen(path.c_str(), "w");
  gzputs(file, (line + line).c_str());
  gzclose(file);
  EXPECT_EQ(Figures(ReadLog(*internal::ReadTextFile(path))),
            "ProcArrayLock 2 4 6 0 0; \n");
}

TEST(LogReader, ReportsALineCutAnywhereAndCountsTheOthers) {
  for (const std::string line :
       {"PID 5 lwlock 4: shacq 1 exacq 2 blk 3",
        "PID 5 lwlock 4: shacq 1 exacq 2 blk 3 spindelay 4",
        "PID 5 lwlock main 4: shacq 1 exacq 2 blk 3 spindelay 4 dequeue self "
        "5"}) {
    std::vector<std::string> damaged = {
        absl::StrReplaceAll(line, {{"exacq 2", "exacq 2x"}}),
        absl::StrReplaceAll(line, {{"exacq 2", "exacq -2"}}),
        absl::StrReplaceAll(line, {{"exacq 2", "exacq 18446744073709551616"}}),
        absl::StrReplaceAll(line, {{"PID 5", "PID 5?"}})};
    for (size_t cut = 3; cut < line.size(); ++cut) {
      damaged.push_back(line.substr(0, cut));
      if (cut < line.find("exacq")) damaged.push_back(line.substr(cut));
    }
    for (const std::string& bad : damaged) {
      const Reading reading =
          ReadLog(StrCat(line, "\n", bad, "\n", line, "\n"));
      EXPECT_THAT(reading.warnings, ElementsAre(HasSubstr("line 2: trunc")))
          << bad;
      EXPECT_THAT(ProcArrayBlocks(reading), ElementsAre(6)) << bad;
    }
  }
  // Two processes wrote at once.
  const Reading mixed = ReadLog("PID 1 lwlock 4: shacq 1" + Line(2, 4, 9));
  EXPECT_THAT(mixed.warnings, ElementsAre(HasSubstr("line 1")));
  EXPECT_THAT(ProcArrayBlocks(mixed), ElementsAre(9));
}

TEST(LogReader, RefusesWhatItCannotSum) {
  const std::string most(1 << 20, 'x');
  const std::string huge =
      "PID 1 lwlock 4: shacq 18446744073709551615 exacq 0 blk 0\n";
  EXPECT_OK(ReadLog(most + "\r\n" + huge).status);
  EXPECT_THAT(Figures(ReadLog(huge + most + "x\n")),
              HasSubstr("line 2: longer than 1 MB"));
  EXPECT_THAT(Figures(ReadLog(huge + huge)), HasSubstr("64 bits"));
  EXPECT_THAT(Figures(ReadLog("lwlock 7 is hot\n")),
              HasSubstr("no LWLOCK_STATS"));
}

TEST(LogReader, BreaksAClassDownByLockOrByProcess) {
  const auto rows = [](const char* name, Breakdown by, const char* lock) {
    return Figures(ReadLog(Sample(name), {.breakdown = by, .lock = lock})
                       .results.at(0)
                       .breakdown);
  };
  EXPECT_EQ(
      rows("pg2011.log", Breakdown::kByLock, "buffer_content"),
      "BufferContent (id 310) 9 8 2 0 0; BufferContent (id 504) 6 0 0 0 0; ");
  EXPECT_EQ(rows("pg2011.log", Breakdown::kByProcess, "LockFastPath"),
            "PID 102 0 170 0 0 0; PID 103 0 30 0 0 0; ");
  EXPECT_EQ(rows("pg18.log", Breakdown::kByLock, "clogcontrollock"),
            "XactSLRU 0x7f10a4d00080 300 150 7 0 1; "
            "XactSLRU 0x7f10a4d00100 20 10 1 1 0; ");
  EXPECT_EQ(rows("pg9.6.log", Breakdown::kByProcess, ""),
            "PID 7 5 14 3 2 1; PID 8 50 110 36 20 12; ");
}

TEST(LogReader, GivesEachRunThePgbenchOutputUnderItsHeading) {
  const std::string output = Sample("pgbench.txt");
  const Reading reading =
      ReadLog("before\n" + Line(1, 4, 1) + output + "after\n" + Line(1, 4, 2) +
              "patched\n" + absl::StrReplaceAll(output, {{"300", "600"}}) +
              Line(1, 4, 3));
  ASSERT_EQ(reading.results.size(), 3);
  const Result& first = reading.results[0];
  EXPECT_EQ(std::tuple(first.transactions, first.tps, first.seconds,
                       first.config.clients, first.config.protocol),
            std::tuple(300, 10, 30, 2, "prepared"));
  EXPECT_FALSE(reading.results[1].transactions);
  EXPECT_EQ(reading.results[2].transactions, 600);
}

TEST(LogReader, ReadsBackWhatEachSimulatedServerPrints) {
  for (const char* server : {"pg2011", "pg2012", "pg9.4", "pg9.6", "pg18"}) {
    Result run;
    run.config.server = server;
    run.lines_by_client.resize(1);
    for (const internal::LockKind& kind : internal::LockKinds()) {
      const uint64_t count = run.locks.size() + 1;
      const uint64_t shared = kind.name == "LockFastPath" ? 0 : count;
      run.locks.push_back({std::string(kind.name), "", 2 * shared, 2 * count});
      for (const int part : {0, 500}) {
        run.lines_by_client[0].push_back(
            {0, shared, count, 0, 0, 0, part, kind.name});
      }
    }
    internal::NameLocksAs({server, 16384}, run);
    const Reading reading = ReadLog(ToLwlockStats(run), {*FindRelease(server)});
    ASSERT_EQ(reading.results.size(), 1);
    for (const LockCounts& lock : run.locks) {
      EXPECT_EQ(Figures({reading.results[0].Lock(lock.lock)}), Figures({lock}))
          << server;
    }
  }
}

}  // namespace
}  // namespace lwsim::test
