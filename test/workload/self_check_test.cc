// Each check must fire when the lock that it watches over excludes nobody. The
// runs are simulated, so that the race happens every time.

#include "test_support.h"

namespace lwsim::test {
namespace {

template <Platform P>
struct NoLock {
  void lock() {}
  bool try_lock() { return true; }
  void unlock() {}
};

std::string FailureWith(const std::string& lock, const std::string& design,
                        RunOptions options) {
  static const absl::Status registered =
      RegisterLockDesign(LockDesign::Of<NoLock>("NoLock"));
  EXPECT_OK(registered);
  options.clients = 16;
  options.transactions = options.transactions.value_or(200);
  options.on = kRoundMachine;
  options.settings.insert(
      {{"order_plain_accesses", "on"}, {"statement_cost", "1us"}});
  options.locks[lock] = design;
  return ErrorOf(Run(options));
}

// Which check is the first to notice depends on the schedule.
void ExpectFailure(const std::string& lock, RunOptions options,
                   const std::string& text) {
  const ExpectLeaks leaks;
  EXPECT_EQ(FailureWith(lock, "SpinLWLock", options), "OK");
  std::string failure;
  for (; options.random_seed < 50 && failure.find(text) == std::string::npos;
       ++options.random_seed) {
    failure = FailureWith(lock, "NoLock", options);
  }
  EXPECT_THAT(failure,
              AllOf(HasSubstr("INTERNAL: self-check failed"), HasSubstr(text)));
}

TEST(SelfCheck, SnapshotsKeepCommitOrder) {
  ExpectFailure("ProcArray", {.scale = 4}, "a snapshot breaks commit order");
}

TEST(SelfCheck, EachCommittedXidReadsCommitted) {
  ExpectFailure("XactSLRU",
                {.scale = 10,
                 .scripts = {"simple-update"},
                 .unlogged_tables = true,
                 .settings = {{"commit_record", "off"}}},
                "ended, but CLOG does not say so");
}

TEST(SelfCheck, WalReadsBack) {
  ExpectFailure("WALInsert", {.scale = 4}, "WAL does not read back");
}

TEST(SelfCheck, BalancesAddUp) {
  ExpectFailure("BufferContent",
                {.scale = 2, .transactions = 10, .scripts = {"simple-update"}},
                "do not add up");
}

}  // namespace
}  // namespace lwsim::test
