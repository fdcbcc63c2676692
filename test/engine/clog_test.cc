#include "lwsim/clog.h"

#include <map>

#include "test_support.h"

namespace lwsim::test {
namespace {

constexpr Xid kXidsPerPage = 32'768;

class ClogModel : public ::testing::TestWithParam<uint64_t> {};

TEST_P(ClogModel, AgreesWithAMapThroughEvictionsAndWraparound) {
  internal::Random random(GetParam(), 0);
  Lsn flushed = 0;
  const auto clog =
      Clog<Native>::Create(
          {.slots = 3,
           .flush_wal = [&](Lsn lsn) { flushed = std::max(flushed, lsn); }})
          .value();
  Clog<Native>::Backend reader = clog->Connect();
  const Xid first = 0 - 5 * kXidsPerPage;
  for (Xid xid = first; xid != 5 * kXidsPerPage; xid = internal::NextXid(xid)) {
    clog->Extend(xid);
  }
  std::map<Xid, ClogEntry> model;
  for (Lsn step = 1; step < 6000; ++step) {
    // A few XIDs at each end of each page, so that they share bytes and groups.
    const Xid xid =
        first + kXidsPerPage * (1 + random.Below(9)) + random.Below(200) - 100;
    if (xid < kFirstNormalXid) continue;
    ClogEntry& expected = model[xid];
    if (expected.status == XidStatus::kInProgress && random.Below(2) == 0) {
      expected = random.Below(4) == 0 ? ClogEntry{XidStatus::kAborted}
                                      : ClogEntry{XidStatus::kCommitted, step};
      clog->SetStatus(xid, expected.status, expected.commit_lsn);
    } else if (random.Below(500) == 0) {
      clog->Checkpoint();
    }
    const ClogEntry found = reader.Lookup(xid);
    ASSERT_EQ(found.status, expected.status) << xid;
    // A page forgets its LSNs only after WAL has been flushed past them.
    ASSERT_GE(std::max(found.commit_lsn, flushed), expected.commit_lsn) << xid;
  }
  EXPECT_GT(flushed, 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ClogModel, ::testing::Values(1, 2, 3));

TEST(Clog, AHitIsSharedARepeatIsFreeAndAMissIsTwoExclusives) {
  LockStats stats;
  const auto clog = Clog<Native>::Create({.slots = 2, .stats = &stats}).value();
  Clog<Native>::Backend reader = clog->Connect();
  for (const Xid xid : {kFirstNormalXid, kXidsPerPage, 2 * kXidsPerPage}) {
    clog->Extend(xid);
    clog->SetStatus(xid, XidStatus::kCommitted);
  }
  clog->Checkpoint();
  const auto cost = [&](Xid xid) {
    const LockCounts before = stats.Total("XactSLRU");
    reader.Lookup(xid);
    const LockCounts after = stats.Total("XactSLRU");
    return std::pair<int, int>(after.shacq - before.shacq,
                               after.exacq - before.exacq);
  };
  EXPECT_EQ(cost(kXidsPerPage), std::pair(1, 0));
  EXPECT_EQ(cost(kXidsPerPage), std::pair(0, 0));
  EXPECT_EQ(cost(kFrozenXid), std::pair(0, 0));
  EXPECT_EQ(cost(kXidsPerPage + 1), std::pair(1, 0));
  EXPECT_EQ(cost(kXidsPerPage + 1),
            std::pair(1, 0));  // In progress: not cached.
  EXPECT_EQ(cost(kFirstNormalXid), std::pair(1, 2));
  EXPECT_EQ(cost(2 * kXidsPerPage), std::pair(1, 0));  // The latest page stays.
}

TEST(Clog, ThirtyTwoNeighboursShareAnLsn) {
  const auto clog = Clog<Native>::Create().value();
  clog->Extend(kFirstNormalXid);
  for (const Xid xid : {32, 63, 64})
    clog->SetStatus(xid, XidStatus::kCommitted, Lsn{xid} * 10);
  EXPECT_EQ(clog->Connect().Lookup(32).commit_lsn, 630);
  EXPECT_EQ(clog->Connect().Lookup(64).commit_lsn, 640);
}

}  // namespace
}  // namespace lwsim::test
