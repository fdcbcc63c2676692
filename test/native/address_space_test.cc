// Each case runs in a child process that may map only so much more.

#include <sys/resource.h>
#include <unistd.h>

#include <iostream>

#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

class AddressSpace : public ::testing::Test {
 protected:
  void SetUp() override {
#if defined(LWSIM_ADDRESS_SANITIZER) || defined(LWSIM_THREAD_SANITIZER)
    GTEST_SKIP() << "a sanitizer's allocator cannot cope with a limit";
#endif
  }

  static void AllowOnly(rlim_t megabytes) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t bytes = pages * getpagesize() + (megabytes << 20);
    const rlimit limit = {bytes, bytes};
    setrlimit(RLIMIT_AS, &limit);
  }

  static void ExpectStatus(const std::function<absl::Status()>& call,
                           const char* pattern) {
    EXPECT_EXIT((std::cerr << call(), _exit(0)), ::testing::ExitedWithCode(0),
                pattern);
  }

  template <Platform P>
  static absl::Status UseEveryStructure() {
    LockStats stats({.timing = true});
    const auto array = ProcArray<P>::Create({.stats = &stats}).value();
    const auto clog = Clog<P>::Create({.stats = &stats}).value();
    const auto wal = WalBuffer<P>::Create({.stats = &stats}).value();
    return P::RunThreads(8, [&](int /*thread*/) {
      const Xid xid = array->Connect()->AssignXid().value();
      clog->SetStatus(xid, XidStatus::kCommitted,
                      wal->Connect().Insert({}).value());
    });
  }
};

TEST_F(AddressSpace, TheStructuresNeedLittle) {
  ExpectStatus([] { return AllowOnly(300), UseEveryStructure<Native>(); },
               "^OK$");
  ExpectStatus(
      [] {
        return AllowOnly(150), Simulate({}, UseEveryStructure<Sim>).status();
      },
      "^OK$");
}

TEST_F(AddressSpace, WhatDoesNotFitIsAStatusThatNamesTheLimit) {
  ExpectStatus(
      [] {
        AllowOnly(100);
        return WalBuffer<Native>::Create({.pages = 1 << 18}).status();
      },
      "^RESOURCE_EXHAUSTED.*another 2048 MB was refused.*ulimit -v");
  ExpectStatus(
      [] {
        AllowOnly(100);
        return Simulate({}, [] { return Sim::RunThreads(1000, [](int) {}); })
            .status();
      },
      "^RESOURCE_EXHAUSTED.*ulimit -v");
}

// The hook takes what is left, so the run fails when a table next has to grow.
TEST_F(AddressSpace, RunningOutInMidRunIsAStatus) {
  for (const char* on : {"native", kRoundMachine}) {
    ExpectStatus(
        [on] {
          std::once_flag once;
          return lwsim::Run(
                     {.clients = 2,
                      .scale = 1,
                      .transactions = 1'000'000,
                      .on = on,
                      .settings = {{"statement_cost", "0"}}},
                     {.on_transaction =
                          [&](auto&) { std::call_once(once, AllowOnly, 0); }})
              .status();
        },
        "^RESOURCE_EXHAUSTED.*ulimit -v");
  }
}

}  // namespace
}  // namespace lwsim::test
