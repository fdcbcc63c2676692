#include "locks/spin_meter.h"

#include "formats/reader/json_reader.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(SpinMeter, CountsEachAcquisitionAndThoseThatSpun) {
  std::vector<LockCounts> counts;
  ASSERT_OK(OnRoundMachine([&] {
    LockStats lwlocks;
    LockStats spinlocks;
    const internal::SpinMeter<Sim> meter(
        internal::kWalInfoSpinlock,
        internal::LockChoices().CountIn(&lwlocks, &spinlocks));
    SpinLock<Sim> lock;
    const auto hold_from = [&](nanoseconds start) {
      return [&, start] {
        At(start);
        const internal::SpinHold hold(meter, lock);
        Sim::Work(2us);
      };
    };
    RunScript({hold_from(0us), hold_from(1us), hold_from(10ms)});
    EXPECT_TRUE(lwlocks.Totals().empty());
    counts = spinlocks.Totals();
  }));
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts[0].lock, "WALInfo");
  EXPECT_EQ(counts[0].exacq, 3);
  EXPECT_EQ(counts[0].blk, 1);
  EXPECT_GT(counts[0].wait_ns, 800);
}

Result RunOn(const char* server) {
  return lwsim::Run({.clients = 4,
                     .scale = 2,
                     .transactions = 50,
                     .on = kRoundMachine,
                     .server = server})
      .value();
}

uint64_t Spins(const Result& result, std::string_view name) {
  for (const LockCounts& one : result.spinlocks) {
    if (one.lock == name) return one.exacq;
  }
  return 0;
}

TEST(SpinMeter, ARunCountsTheSpinlocksOfItsServer) {
  const Result old = RunOn("pg2011");
  EXPECT_EQ(Spins(old, "SInvalMsgNum"), old.Lock("SInvalRead").shacq);
  EXPECT_GT(Spins(old, "BufferHeader"), old.Lock("BufferMapping").shacq);
  EXPECT_EQ(Spins(old, "WALInsertPos"), 0);
  const Result recent = RunOn("pg18");
  EXPECT_GT(Spins(recent, "WALInsertPos"), 200 * 6);
  // Once for each record, and seldom to find the end of the log.
  EXPECT_NEAR(Spins(recent, "WALInsertPos"), recent.Lock("WALInsert").exacq,
              10);
}

TEST(SpinMeter, JsonHasThemAllAndTextThoseThatSpun) {
  Result result = RunOn("pg2011");
  EXPECT_EQ(
      Spins(internal::ParseResult(ToJson(result)).value(), "SInvalMsgNum"),
      200 * 10);
  EXPECT_EQ(result.Lock("SInvalMsgNum").exacq, 0);
  for (LockCounts& one : result.spinlocks)
    one.blk = one.lock == "SInvalMsgNum" ? 50 : 0;
  EXPECT_THAT(ToText(result),
              AllOf(::testing::ContainsRegex("msgnumLock +10.00 +0.250"),
                    ::testing::Not(HasSubstr("buf_hdr_lock"))));
}

}  // namespace
}  // namespace lwsim::test
