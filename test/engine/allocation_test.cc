#include "kit/benchmark/allocation.h"

#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(HotPaths, AllocateNothingEvenWhenContended) {
  if (!internal::CanCountAllocation()) GTEST_SKIP() << "only jemalloc counts";
  const uint64_t before_set_up = internal::BytesAllocated();
  LockStats stats({.timing = true});
  const auto array = ProcArray<Native>::Create({.stats = &stats}).value();
  const auto clog = Clog<Native>::Create({.slots = 2, .stats = &stats}).value();
  const auto wal =
      WalBuffer<Native>::Create({.pages = 4, .stats = &stats}).value();
  Counted<Native, SpinLWLock> lock(stats, "Contended");
  ASSERT_GT(internal::BytesAllocated(), before_set_up);

  EXPECT_OK(Native::RunThreads(4, [&](int /*thread*/) {
    auto backend = array->Connect().value();
    auto reader = clog->Connect();
    auto log = wal->Connect();
    const std::array<std::byte, 100> data{};
    const uint64_t before = internal::BytesAllocated();
    for (Xid round = 0; round < 500; ++round) {
      const Xid xid = backend.AssignXid().value();
      backend.IsInProgress(backend.TakeSnapshot().xmax);
      reader.Lookup(round * 10'000);
      clog->SetStatus(xid, XidStatus::kCommitted,
                      log.Insert({.data = data}).value());
      backend.EndTransaction();
      const std::lock_guard guard(lock);
      Native::Sleep(10us);
    }
    EXPECT_EQ(internal::BytesAllocated() - before, 0);
  }));
}

}  // namespace
}  // namespace lwsim::test
