#include "lwsim/wal_buffer.h"

#include <deque>

#include "engine/wal_reader.h"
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

class WalModel : public ::testing::TestWithParam<uint64_t> {};

TEST_P(WalModel, WritesExactlyWhatWasInsertedInOrder) {
  struct Expected {
    Xid xid;
    int images;
    Bytes payload;
  };
  internal::Random random(GetParam(), 0);
  std::deque<Expected> unwritten;
  const auto on_written = [&](const WrittenWalRecord& record) {
    ASSERT_FALSE(unwritten.empty());
    EXPECT_EQ(record.xid, unwritten.front().xid);
    EXPECT_EQ(record.images, unwritten.front().images);
    EXPECT_TRUE(Bytes(record.payload.begin(), record.payload.end()) ==
                unwritten.front().payload);
    unwritten.pop_front();
  };
  const auto wal = Wal::Create({.pages = 4, .on_written = on_written}).value();
  std::array backends = {wal->Connect(), wal->Connect()};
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

INSTANTIATE_TEST_SUITE_P(Seeds, WalModel, ::testing::Values(1, 2, 3));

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
