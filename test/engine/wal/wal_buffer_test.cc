#include "lwsim/wal_buffer.h"

#include <deque>

#include "engine/wal/wal_reader.h"
#include "engine/wal/wal_stress.h"
#include "kit/benchmark/allocation.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using Bytes = std::vector<std::byte>;
using Wal = WalBuffer<Native>;

Bytes RandomBytes(internal::Random& random, size_t size) {
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.Next());
  return bytes;
}

class WalModel : public ::testing::TestWithParam<int> {};

TEST_P(WalModel, WritesExactlyWhatWasInsertedInOrder) {
  struct Expected {
    Xid xid;
    int images;
    Bytes payload;
  };
  internal::Random random(static_cast<uint64_t>(GetParam()), 0);
  std::deque<Expected> unwritten;
  const auto on_written = [&](const WrittenWalRecord& record) {
    ASSERT_FALSE(unwritten.empty());
    EXPECT_EQ(record.xid, unwritten.front().xid);
    EXPECT_EQ(record.images, unwritten.front().images);
    EXPECT_TRUE(Bytes(record.payload.begin(), record.payload.end()) ==
                unwritten.front().payload);
    unwritten.pop_front();
  };
  WalBufferOptions<Native> options = WalCombination<Native>(GetParam());
  options.on_written = on_written;
  const auto wal = Wal::Create(options).value();
  std::array backends = {wal->Connect(0), wal->Connect(1)};
  std::array<Lsn, 5> page_lsns{};
  Lsn redo = wal->Positions().redo;
  constexpr Xid kRecords = 1500;
  for (Xid xid = 0; xid < kRecords; ++xid) {
    Wal::Backend& backend = backends[random.Below(2)];
    // Sometimes longer than the ring.
    const Bytes data = RandomBytes(
        random, random.Below(random.Below(100) == 0 ? 50'000 : 200));
    const Bytes image = RandomBytes(random, 1000);
    const Bytes change = RandomBytes(random, random.Below(30));
    Lsn& page_lsn = page_lsns[random.Below(page_lsns.size())];
    const bool needs_image = page_lsn <= redo;
    Bytes payload = data;
    payload.resize(data.size() + (needs_image ? 24 : 0));
    const Bytes& part = needs_image ? image : change;
    payload.insert(payload.end(), part.begin(), part.end());
    unwritten.push_back({xid, needs_image ? 1 : 0, payload});

    const WalPageChange page = {page_lsn, image, change};
    const Lsn before = wal->Positions().inserted;
    page_lsn = backend.Insert({0, xid, data, {&page, 1}}).value();
    ASSERT_GE(page_lsn, before + 32 + payload.size());
    const uint32_t dice = random.Below(20);
    if (dice == 0) redo = backend.MoveRedoPointer();
    if (dice == 1) backend.FlushLater(page_lsn);
    if (dice == 2) backend.FlushInBackground();
    if (dice == 3) backend.Flush(page_lsn);
    if (dice == 3)
      ASSERT_TRUE(unwritten.empty() && backends[0].IsFlushed(page_lsn));
    const WalPositions positions = wal->Positions();
    ASSERT_TRUE(positions.flushed <= positions.written &&
                positions.written <= page_lsn);
  }
  EXPECT_EQ(wal->Verify().value(), kRecords);
  EXPECT_TRUE(unwritten.empty());
}

TEST_P(WalModel, HoldsOnRealThreads) {
  StressWal(WalCombination<Native>(GetParam()), /*threads=*/4, /*records=*/150,
            static_cast<uint64_t>(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(Combinations, WalModel,
                         ::testing::Range(0, kWalCombinations));

TEST(WalBuffer, TakesAnyDesignOnRealThreads) {
  for (const LockDesign& design :
       {LockDesign::Of<AtomicLWLock>("own members"),
        LockDesign::Of<BareLock>("only lock and unlock")}) {
    SCOPED_TRACE(design.name());
    for (int number = 0; number < kWalCombinations; ++number) {
      StressWal(WalCombination<Native>(number, design), /*threads=*/4,
                /*records=*/50, /*seed=*/1);
    }
  }
}

TEST(WalBuffer, BothProtocolsPlaceRecordsAlikeAcrossPagesAndASegment) {
  const auto single = Wal::Create({.pages = 4}).value();
  const auto parallel =
      Wal::Create({.pages = 4, .parallel_insert = true}).value();
  const Bytes data(1 << 20);
  internal::Random random(1, 0);
  uint64_t records = 0;
  for (Lsn end = 0; end < internal::kWalStart + (17 << 20); ++records) {
    // Many end at, or just short of, the end of a page.
    const size_t size = records % 100 == 99 ? data.size()
                                            : internal::RoomInPage(end) + 8192 -
                                                  random.Below(128);
    const WalRecord record = {.data = std::span(data).first(size)};
    end = single->Connect().Insert(record).value();
    ASSERT_EQ(parallel->Connect().Insert(record).value(), end);
  }
  EXPECT_EQ(parallel->Verify().value(), records);
}

TEST(WalBuffer, CountsEveryInsertionLockForARedoMoveAndARetryForAnImage) {
  LockStats stats;
  const auto wal =
      Wal::Create(
          {.stats = &stats, .parallel_insert = true, .insert_locks = 128})
          .value();
  Wal::Backend backend = wal->Connect(-3);
  const WalPageChange page = {.page_lsn = backend.Insert({}).value()};
  EXPECT_EQ(wal->Connect().MoveRedoPointer(), page.page_lsn);
  EXPECT_EQ(backend.Insert({.pages = {&page, 1}}).value(),
            page.page_lsn + 32 + 24);
  EXPECT_EQ(stats.Total("WALInsert").exacq, 1 + 128 + 2);
}

TEST(WalBuffer, TheWriterPreparesPagesSoThatInsertersNeedNoMappingLock) {
  LockStats stats;
  const auto wal =
      Wal::Create({.pages = 8, .stats = &stats, .parallel_insert = true})
          .value();
  Wal::Backend backend = wal->Connect();
  backend.FlushLater(backend.Insert({}).value());
  backend.FlushInBackground();
  const Bytes data(7 * 8192);
  EXPECT_OK(backend.Insert({.data = data}));
  EXPECT_EQ(stats.Total("WALBufMapping").exacq, 2);
  EXPECT_EQ(stats.Total("WALWrite").exacq, 1);
}

TEST(WalBuffer, ACommitWakesTheWriterForAPageOrAtTheThreshold) {
  for (const bool at_threshold : {false, true}) {
    int wakes = 0;
    const auto wal = Wal::Create({.wake_writer = [&] { ++wakes; },
                                  .writer_flush_after = 3 * 8192,
                                  .wake_at_flush_after = at_threshold,
                                  .atomic_positions = at_threshold})
                         .value();
    const auto wakes_after = [&](size_t bytes) {
      Wal::Backend backend = wal->Connect();
      backend.FlushLater(backend.Insert({.data = Bytes(bytes)}).value());
      return std::exchange(wakes, 0);
    };
    EXPECT_EQ(wakes_after(100), 0);
    EXPECT_EQ(wakes_after(2 * 8192), at_threshold ? 0 : 1);
    EXPECT_EQ(wakes_after(8192), 1);
    wal->Connect().FlushInBackground();
    EXPECT_EQ(wakes_after(100), 0);
  }
}

TEST(WalBuffer, AllocatesNothingInAnyCombination) {
  if (!internal::CanCountAllocation()) GTEST_SKIP() << "only jemalloc counts";
  const Bytes data(3000);
  for (int number = 0; number < 2 * kWalCombinations; ++number) {
    const LockDesign design =
        number < kWalCombinations ? LockDesign() : LockDesign::Of<BareLock>("");
    const auto wal =
        Wal::Create(WalCombination<Native>(number, design)).value();
    EXPECT_OK(Native::RunThreads(3, [&](int thread) {
      Wal::Backend backend = wal->Connect(thread);
      const uint64_t before = internal::BytesAllocated();
      for (int round = 0; round < 50; ++round) {
        backend.FlushLater(backend.Insert({.data = data}).value());
        backend.FlushInBackground();
        backend.MoveRedoPointer();
        wal->Connect().Flush(backend.Insert({}).value());
      }
      EXPECT_EQ(internal::BytesAllocated() - before, 0);
    }));
  }
}

TEST(WalBuffer, RefusesOptionsOutOfRange) {
  EXPECT_THAT(ErrorOf(Wal::Create({.insert_locks = 0})),
              HasSubstr("insert_locks"));
  EXPECT_THAT(ErrorOf(Wal::Create({.insert_locks = 129})), HasSubstr("128"));
  EXPECT_THAT(ErrorOf(Wal::Create({.writer_flush_after = -1})),
              HasSubstr("writer_flush_after"));
  EXPECT_THAT(ErrorOf(Wal::Create({.writer_delay = -1ms})),
              HasSubstr("writer_delay"));
}

TEST(WalBuffer, TheWriterPrefersWholePagesAndThenFlushesTheLastCommit) {
  const auto wal = Wal::Create().value();
  Wal::Backend backend = wal->Connect();
  const Bytes data(10'000);
  const Lsn end = backend.Insert({.data = data}).value();
  backend.FlushLater(end);
  backend.FlushInBackground();
  EXPECT_EQ(wal->Positions().flushed, end - end % 8192);
  backend.FlushInBackground();
  EXPECT_EQ(wal->Positions().flushed, end);
}

TEST(WalBuffer, RefusesARecordBeyondItsLimits) {
  const auto wal = Wal::Create().value();
  const Bytes data((1 << 20) + 1);
  const std::array<WalPageChange, 4> pages;
  EXPECT_THAT(ErrorOf(wal->Connect().Insert({.data = data})),
              HasSubstr("1 MB"));
  EXPECT_THAT(ErrorOf(wal->Connect().Insert({.pages = pages})),
              HasSubstr("3 pages"));
  EXPECT_EQ(wal->Verify().value(), 0);
}

TEST(WalReader, NoticesAnyFlippedBitInARecord) {
  internal::WalRecordHeader header = {.xid = 7, .payload_bytes = 8};
  const Bytes payload(8, std::byte{1});
  header.crc = internal::FinishCrc(internal::ExtendCrc(0, payload), header);
  const internal::WalPageHeader page = {internal::WalPageHeader::kMagic, 0,
                                        internal::kWalStart};
  Bytes log(32 + 32 + 8);
  std::memcpy(log.data(), &page, sizeof(page));
  std::memcpy(&log[32], &header, sizeof(header));
  std::memcpy(&log[64], payload.data(), payload.size());
  const auto records = [](const Bytes& bytes) {
    internal::WalReader reader({});
    reader.Read(internal::kWalStart, bytes);
    return reader.records();
  };
  ASSERT_EQ(records(log), 1);
  for (size_t bit = size_t{32} * 8; bit < log.size() * 8; ++bit) {
    Bytes damaged = log;
    damaged[bit / 8] ^= static_cast<std::byte>(1 << bit % 8);
    EXPECT_EQ(records(damaged), 0) << bit;
  }
}

}  // namespace
}  // namespace lwsim::test
