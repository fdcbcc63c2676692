#include "test_support.h"

namespace lwsim::test {
namespace {

// When the clients finish, the WAL writer is in a sync of a whole second.
TEST(Usage, EndsWithTheLastClientAndNotWithTheBackgroundProcesses) {
  const auto result = lwsim::Run({.clients = 2,
                                  .scale = 1,
                                  .transactions = 100,
                                  .on = kRoundMachine,
                                  .settings = {{"wal_writer_delay", "1ms"},
                                               {"wal_device_latency", "1s"}}});
  ASSERT_OK(result);
  ASSERT_LT(*result->seconds, 0.5);
  // It begins one look at the WAL position earlier.
  EXPECT_NEAR(result->usage->elapsed_ns, *result->seconds * 1e9, 10'000);
}

}  // namespace
}  // namespace lwsim::test
