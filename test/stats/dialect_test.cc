#include "stats/dialect.h"

#include <set>

#include "stats/lock_ids.h"
#include "stats/lock_table.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::FindRelease;
using internal::LockKind;

Result Named(const char* server, const std::vector<LockLine>& lines) {
  Result result;
  result.config.server = server;
  result.lines_by_client = {lines};
  for (const LockKind& kind : internal::LockKinds()) {
    result.locks.push_back({std::string(kind.name)});
  }
  internal::NameLocksAs({server, 16384}, result);
  return result;
}

TEST(Dialect, EachServerPrintsItsOwnLine) {
  const std::string counts = ": shacq 1 exacq 2 blk 3";
  const std::string all = counts + " spindelay 4 dequeue self 5";
  for (const auto& [server, lock, expected] :
       std::vector<std::tuple<const char*, const char*, std::string>>{
           {"pg7.2", "WALInsert", "7" + counts},
           {"pg2011", "LockFastPath", "32929" + counts},
           {"pg2012", "BufferContent", "170" + counts},
           {"pg9.4", "WALBufMapping", "main 7" + counts + " spindelay 4"},
           {"pg9.4", "WALInsert", "WALInsertLocks 0" + counts + " spindelay 4"},
           {"pg9.6", "XactSLRU", "main 11" + all},
           {"pg9.6", "LockFastPath", "proc 0" + all},
           {"pg14", "XactSLRU", "XactSLRU 0x7f0006000000" + all}}) {
    EXPECT_EQ(ToLwlockStats(Named(server, {{0, 1, 2, 3, 4, 5, 0, lock}})),
              "PID 1 lwlock " + expected + "\n");
  }
}

TEST(Dialect, NoTwoLocksShareAnIdWhateverTheSwitches) {
  std::vector<LockLine> lines;
  for (const LockKind& kind : internal::LockKinds()) {
    for (const int part : {0, 1, 7, 8, 15, 16, 31, 32, 511, 1023}) {
      lines.push_back({.part = part, .lock = kind.name});
    }
  }
  for (const internal::Release& release : internal::Releases()) {
    const Result result = Named(release.name.data(), lines);
    std::set<std::pair<std::string_view, int64_t>> ids;
    for (const LockLine& line : result.lines_by_client[0]) {
      ids.emplace(line.tranche, line.id);
    }
    EXPECT_EQ(ids.size(), lines.size()) << release.name;
    for (const LockCounts& lock : result.locks) {
      EXPECT_EQ(result.Lock(lock.label).lock, lock.lock) << release.name;
    }
  }
}

TEST(LockIds, MeanWhatTheyDidInEachRelease) {
  for (const auto& [server, id, name, part] :
       std::vector<std::tuple<const char*, int, const char*, int>>{
           {"8.2", 12, "XactSLRU", 0},
           {"8.2.23", 23, "BufferMapping", 0},
           {"8.3", 5, "SInval", 0},
           {"8.4", 41, "LockManager", 0},
           {"9.0", 60, "XactBuffer", 0},
           {"pg2011", 310, "BufferContent", 82},
           {"9.2", 112, "XactBuffer", 31},
           {"PG9.4", 38, "BufferMapping", 0},
           {"9.5", 0, "(null)", 0},
           {"9.5", 41, "MultiXactTruncation", 0},
           {"9.5", 42, "BufferMapping", 0},
           {"9.5.25", 169, "BufferMapping", 127},
           {"9.5", 170, "LockManager", 0},
           {"9.6beta4", 42, "OldSnapshotTimeMap", 0}}) {
    const auto place = internal::LockIds(*FindRelease(server), {}).Find(id);
    ASSERT_TRUE(place) << server;
    EXPECT_EQ(place->name, name) << server;
    EXPECT_EQ(place->part, part) << server;
  }
  EXPECT_THAT(ErrorOf(FindRelease("pg100")), HasSubstr("unknown server"));
}

}  // namespace
}  // namespace lwsim::test
