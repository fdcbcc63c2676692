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

std::string FailureWith(const std::string& lock, const std::string& design, RunOptions options) {
  static const absl::Status registered = RegisterLockDesign(LockDesign::Of<NoLock>("NoLock"));
  EXPECT_OK(registered);
  options.clients = 16;
  options.transactions = 200;
  options.on = kRoundMachine;
  options.settings.insert({{"order_plain_accesses", "on"}, {"statement_cost", "1us"}});
  options.locks[lock] = design;
  return ErrorOf(Run(options));
}

void ExpectFailure(const std::string& lock, const RunOptions& options, const std::string& text) {
  EXPECT_EQ(FailureWith(lock, "SpinLWLock", options), "OK");
  EXPECT_THAT(FailureWith(lock, "NoLock", options),
              AllOf(HasSubstr("INTERNAL: self-check failed"), HasSubstr(text)));
}

TEST(SelfCheck, SnapshotsKeepCommitOrder) {
  ExpectFailure("ProcArray", {.scale = 4}, "a snapshot breaks commit order");
}

TEST(SelfCheck, EachCommittedXidReadsCommitted) {
  ExpectFailure("XactSLRU", {.scale = 10, .scripts = {"simple-update"}, .unlogged_tables = true},
                "committed, but CLOG does not say so");
}

TEST(SelfCheck, WalReadsBack) {
  ExpectFailure("WALInsert", {.scale = 4}, "WAL does not read back");
}

TEST(SelfCheck, BalancesAddUp) {
  ExpectFailure("BufferContent", {.scale = 10, .scripts = {"simple-update"}},
                "balances do not add up");
}

}  // namespace
}  // namespace lwsim::test
