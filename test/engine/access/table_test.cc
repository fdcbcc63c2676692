#include "engine/access/table.h"

#include "config/setting_parser.h"
#include "test_support.h"
#include "workload/tables.h"

namespace lwsim::test {
namespace {

using internal::Balance;
using internal::Key;
using internal::ScanChoice;
using Backend = internal::Backend<Native>;

class TableTest : public ::testing::Test {
 protected:
  void Update(internal::Table<Native>& table, Key key, Balance delta) {
    writer_.TakeSnapshot();
    ASSERT_OK(table.Update(writer_, table.ChoosePlan(), key, delta, room_));
    writer_.Commit();
  }
  uint64_t ClogLookups() { return server_->stats.Total("XactSLRU").shacq; }

  const internal::Schema schema_{100, true};
  const std::unique_ptr<internal::Server<Native>> server_ =
      std::make_unique<internal::Server<Native>>(
          internal::ParseSettings(
              {{"shared_buffers", "256kB"}, {"wal_device_latency", "0"}})
              .value(),
          internal::LockChoices(), 2, 0);
  Backend writer_{*server_, 0};
  Backend reader_{*server_, 1};
  internal::Block room_ = internal::kNoBlock;
};

// The reader keeps each snapshot for a while, which holds pruning back and
// pushes rows to other pages; and the buffers are too few for them all.
TEST_F(TableTest, SnapshotsAgreeWithCopiesOfAVector) {
  internal::Table<Native> tellers(schema_.tellers);
  internal::Random random(1, 0);
  std::vector<Balance> model(schema_.tellers.rows);
  for (int round = 0; round < 60; ++round) {
    reader_.TakeSnapshot();
    const std::vector<Balance> seen = model;
    for (uint32_t left = random.Below(random.Below(2) == 0 ? 20 : 600);
         left > 0; --left) {
      const Key key = random.Below(random.Below(2) == 0 ? 5 : model.size());
      model[key] += left;
      ASSERT_NO_FATAL_FAILURE(Update(tellers, key, left));
    }
    if (round % 3 == 0) server_->Checkpoint();
    for (Key key = 0; key < seen.size(); key += 1 + random.Below(key + 1)) {
      ASSERT_EQ(tellers.Select(reader_, ScanChoice::kIndex, key).value(),
                seen[key]);
      ASSERT_EQ(tellers.Select(reader_, ScanChoice::kSequential, key).value(),
                seen[key]);
    }
    reader_.Commit();
  }
  EXPECT_EQ(tellers.heap().Sum().rows, model.size());
  EXPECT_GT(writer_.activity().prunes, 0);
  EXPECT_GT(writer_.activity().moved_updates, 0);
}

TEST_F(TableTest, AHintIsSetOnlyOnceTheCommitIsFlushed) {
  internal::Table<Native> branches(schema_.branches);
  Update(branches, 0, 1);
  Update(branches, 1, 1);
  const auto lookups_in_a_scan = [&] {
    const uint64_t before = ClogLookups();
    reader_.TakeSnapshot();
    EXPECT_OK(branches.Select(reader_, ScanChoice::kSequential, 0));
    return ClogLookups() - before;
  };
  EXPECT_EQ(lookups_in_a_scan(), 4);  // Two old versions and two new.
  EXPECT_EQ(lookups_in_a_scan(), 4);
  server_->wal->Connect().FlushInBackground();
  EXPECT_EQ(lookups_in_a_scan(), 4);
  EXPECT_EQ(lookups_in_a_scan(), 0);
}

// The real server's branches stayed at one page, and it pruned tellers in 88%
// of its transactions. Both need a page with no free line to count as full.
TEST_F(TableTest, APageThatRunsOutOfLinesIsPrunedNotLeft) {
  internal::Table<Native> branches(schema_.branches);
  internal::Random random(1, 0);
  for (int i = 0; i < 3000; ++i) Update(branches, random.Below(100), 1);
  EXPECT_EQ(branches.heap().relation().blocks(), 1);
}

// A redirect that outlived its chain would lead to whatever row came next.
TEST_F(TableTest, ARedirectDiesWithItsOnlyVersion) {
  internal::Table<Native> tellers(schema_.tellers);
  internal::Random random(2, 0);
  for (int i = 0; i < 20'000; ++i) {
    if (i % 400 == 0) reader_.TakeSnapshot();
    if (i % 400 == 30) reader_.Commit();
    ASSERT_NO_FATAL_FAILURE(Update(tellers, random.Below(1000), 1));
  }
  EXPECT_EQ(tellers.heap().Sum().balance, 20'000);
}

}  // namespace
}  // namespace lwsim::test
