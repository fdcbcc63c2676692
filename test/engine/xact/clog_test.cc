#include "lwsim/clog.h"

#include <map>

#include "engine/structure_loads.h"
#include "kit/benchmark/allocation.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

class ClogModel : public ::testing::TestWithParam<int> {};

TEST_P(ClogModel, AgreesWithAMapThroughEvictionsAndWraparound) {
  internal::Random random(GetParam(), 0);
  Lsn flushed = 0;
  ClogOptions<Native> options = ClogVariant<Native>(GetParam());
  options.flush_wal = [&](Lsn lsn) { flushed = std::max(flushed, lsn); };
  const auto clog = Clog<Native>::Create(options).value();
  Clog<Native>::Backend reader = clog->Connect();
  const Xid pages = options.slots + 2;  // On each side of the wrap.
  const Xid first = 0 - pages * kXidsPerPage;
  for (Xid page = 0; page < 2 * pages; ++page) {
    clog->Extend(std::max(first + page * kXidsPerPage, kFirstNormalXid));
  }
  std::map<Xid, ClogEntry> model;
  for (Lsn step = 1; step < 6000; ++step) {
    // A few XIDs at each end of each page, so that they share bytes and groups.
    const Xid xid = first + kXidsPerPage * (1 + random.Below(2 * pages - 1)) +
                    random.Below(200) - 100;
    if (xid < kFirstNormalXid) continue;
    ClogEntry& expected = model[xid];
    if (expected.status == XidStatus::kInProgress && random.Below(2) == 0) {
      expected = random.Below(4) == 0 ? ClogEntry{XidStatus::kAborted}
                                      : ClogEntry{XidStatus::kCommitted, step};
      reader.SetStatus(xid, expected.status, expected.commit_lsn);
    } else if (random.Below(500) == 0) {
      clog->Checkpoint();
    } else if (random.Below(50) == 0) {
      clog->CleanOldest();
    }
    const ClogEntry found = reader.Lookup(xid);
    ASSERT_EQ(found.status, expected.status) << xid;
    // A page forgets its LSNs only after WAL has been flushed past them.
    ASSERT_GE(std::max(found.commit_lsn, flushed), expected.commit_lsn) << xid;
  }
  EXPECT_GT(flushed, 0);
}

INSTANTIATE_TEST_SUITE_P(Variants, ClogModel, ::testing::Values(0, 2, 13, 15));

TEST(Clog, EveryCombinationWorksOnRealThreads) {
  uint64_t followers = 0;
  for (int variant = 0; variant < kClogVariants; ++variant) {
    SCOPED_TRACE(variant);
    ClogOptions<Native> options = ClogVariant<Native>(variant);
    options.lock = LockDesign::Of<ReluctantLock>("Reluctant");
    followers += LoadClog(options, 4, 100);
  }
  EXPECT_GT(followers, 0);
}

TEST(HotPaths, AllocateNothingInGroupsOrBanks) {
  if (!internal::CanCountAllocation()) GTEST_SKIP() << "only jemalloc counts";
  const LockDesign lock = LockDesign::Of<ReluctantLock>("Reluctant");
  const auto array =
      ProcArray<Native>::Create({.lock = lock,
                                 .layout = ProcArrayLayout::kDense,
                                 .group_clear = true})
          .value();
  const auto clog =
      Clog<Native>::Create(
          {.slots = 32, .lock = lock, .group_update = true, .banked = true})
          .value();
  EXPECT_OK(Native::RunThreads(4, [&](int /*thread*/) {
    auto backend = array->Connect().value();
    const uint64_t before = internal::BytesAllocated();
    for (int round = 0; round < 200; ++round) {
      backend.IsRemovable(backend.TakeSnapshot().xmin - 1);
      clog->Connect().SetStatus(backend.AssignXid().value(),
                                XidStatus::kCommitted);
      backend.EndTransaction();
    }
    EXPECT_EQ(internal::BytesAllocated() - before, 0);
  }));
}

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

TEST(Clog, APageEvictsOnlyFromItsOwnBank) {
  LockStats stats;
  const auto clog =
      Clog<Native>::Create({.slots = 32, .stats = &stats, .banked = true})
          .value();
  const auto is_resident = [&](Xid page) {
    const uint64_t before = stats.Total("XactBuffer").exacq;
    clog->Connect().Lookup(page * kXidsPerPage);
    return stats.Total("XactBuffer").exacq == before;
  };
  EXPECT_FALSE(is_resident(1));
  for (Xid page = 2; page <= 34; page += 2) EXPECT_FALSE(is_resident(page));
  EXPECT_TRUE(is_resident(1));  // The oldest of all.
  EXPECT_TRUE(is_resident(4));
  EXPECT_FALSE(is_resident(2));
}

TEST(Clog, CleaningGoesFromTheOldestAndSparesTheLatestPage) {
  std::vector<Lsn> written;
  const auto clog = Clog<Native>::Create({.flush_wal = [&](Lsn lsn) {
                      written.push_back(lsn);
                    }}).value();
  for (const Xid page : {1, 2, 3, 4}) clog->Extend(page * kXidsPerPage);
  for (const Xid page : {4, 2, 3, 1}) {
    clog->SetStatus(page * kXidsPerPage, XidStatus::kCommitted, page);
  }
  for (const bool finds_one : {true, true, true, false}) {
    EXPECT_EQ(clog->CleanOldest(), finds_one);
  }
  EXPECT_THAT(written, ElementsAre(2, 3, 1));
}

TEST(Clog, NamesItsLimits) {
  using Log = Clog<Native>;
  EXPECT_THAT(ErrorOf(Log::Create({.slots = 24, .banked = true})),
              HasSubstr("multiple of 16"));
  EXPECT_THAT(ErrorOf(Log::Create({.slots = 0, .banked = true})),
              HasSubstr("slots"));
  EXPECT_THAT(ErrorOf(Log::Create({.slots = 2048})),
              HasSubstr("without banks"));
  EXPECT_THAT(
      ErrorOf(Log::Create({.lock = LockDesign::Of<LockWithoutTry>("Mine"),
                           .group_update = true})),
      AllOf(HasSubstr("group_update needs try_lock"), HasSubstr("Mine")));
  LockStats stats;
  const auto largest =
      Log::Create({.slots = 131'072, .stats = &stats, .banked = true}).value();
  largest->SetStatus(~Xid{0}, XidStatus::kAborted);
  EXPECT_EQ(largest->Connect().Lookup(~Xid{0}).status, XidStatus::kAborted);
  EXPECT_EQ(stats.Total("XactSLRU").shacq, 1);
}

}  // namespace
}  // namespace lwsim::test
