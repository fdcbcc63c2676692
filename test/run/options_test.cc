#include "run/options.h"

#include "config/setting_parser.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::Resolve;

TEST(Settings, ReadAsInPostgresqlConf) {
  for (const auto& [name, text, spelled] :
       std::vector<std::array<std::string, 3>>{
           {"shared_buffers", "2GB", "2GB"},
           {"shared_buffers", "16384", "128MB"},
           {"shared_buffers", " '1.5 GB' ", "1536MB"},
           {"wal_buffers", "-1", "16MB"},
           {"wal_writer_delay", "20", "20ms"},
           {"checkpoint_timeout", "300", "5min"},
           {"statement_cost", "0", "0"},
           {"statement_cost", "0.5us", "500ns"},
           {"synchronous_commit", "TRUE", "on"},
           {"branches_plan", "Index", "index"}}) {
    const auto settings = internal::ParseSettings({{name, text}});
    ASSERT_OK(settings);
    const internal::SettingTexts all = internal::SpellOut(*settings);
    EXPECT_EQ(all.at(name), spelled);
    EXPECT_EQ(internal::SpellOut(internal::ParseSettings(all).value()), all);
  }
}

template <Platform P>
struct NoTry {
  void lock() { inner.lock(); }
  void unlock() { inner.unlock(); }
  SpinLWLock<P> inner;
};

TEST(Options, ADesignWithoutTryIsRefusedOnlyWhereItIsNeeded) {
  RegisterLockDesign(LockDesign::Of<NoTry>("NoTry")).IgnoreError();
  EXPECT_THAT(ErrorOf(RegisterLockDesign(LockDesign::Of<NoTry>("notry"))),
              HasSubstr("already"));
  EXPECT_THAT(ErrorOf(Resolve({.locks = {{"BufferContent", "NoTry"}}})),
              HasSubstr("BufferContent needs try_lock, which NoTry lacks"));
  const auto run =
      Resolve({.locks = {{"ALL", "notry"}, {"clogcontrollock", "spinlock"}}});
  ASSERT_OK(run);
  EXPECT_THAT(run->notes,
              ElementsAre(HasSubstr("keeps the server's own lock")));
  EXPECT_EQ(run->workload.locks.DesignOf(internal::kProcArrayLock).name(),
            "NoTry");
  EXPECT_EQ(run->workload.locks.DesignOf(internal::kClogControlLock).name(),
            "SpinLock");
  EXPECT_EQ(run->workload.locks.DesignOf(internal::kBufferContentLock).name(),
            "SpinLWLock");
}

TEST(Options, AGroupNeedsALockThatCanBeTried) {
  RegisterLockDesign(LockDesign::Of<NoTry>("NoTry")).IgnoreError();
  EXPECT_THAT(
      ErrorOf(Resolve({.server = "pg9.6", .locks = {{"ProcArray", "NoTry"}}})),
      HasSubstr("with group_clear=on, ProcArray needs try_lock"));
  const auto run = Resolve({.server = "PG18", .locks = {{"all", "NoTry"}}});
  ASSERT_OK(run);
  EXPECT_EQ(run->notes.size(), 3);
  EXPECT_EQ(run->workload.locks.DesignOf(internal::kClogControlLock).name(),
            "AtomicLWLock");
}

TEST(Options, ACombinationThatCannotWorkIsRefusedWithTheReason) {
  const auto error = [](const internal::SettingTexts& settings) {
    return ErrorOf(Resolve({.settings = settings}));
  };
  EXPECT_THAT(error({{"slru_banks", "on"}, {"transaction_buffers", "24"}}),
              HasSubstr("multiple of a bank's 16 pages"));
  EXPECT_THAT(error({{"transaction_buffers", "1"}}),
              HasSubstr("from 2 to 1024"));
  EXPECT_THAT(error({{"wal_insert_locks", "4"}}),
              HasSubstr("needs wal_insert=parallel"));
  EXPECT_THAT(error({{"buffer_partitions", "24"}}), HasSubstr("power of two"));
  EXPECT_THAT(error({{"checkpoint_completion_target", "nan"}}),
              HasSubstr("from 0 to 1"));
}

TEST(Options, EachVersionSizesClogByItsOwnRule) {
  const auto size = [](const char* server, const char* shared_buffers,
                       const char* banks) {
    return Resolve({.server = server,
                    .settings = {{"shared_buffers", shared_buffers},
                                 {"slru_banks", banks}}})
        .value()
        .config.settings.at("transaction_buffers");
  };
  EXPECT_EQ(size("pg2011", "1MB", "off"), "64kB");
  EXPECT_EQ(size("pg2011", "8GB", "on"), "128kB");
  EXPECT_EQ(size("pg2012", "1MB", "off"), "32kB");
  EXPECT_EQ(size("pg9.4", "8GB", "off"), "256kB");
  EXPECT_EQ(size("pg14", "8GB", "off"), "1MB");
  EXPECT_EQ(size("pg18", "200MB", "on"), "384kB");
  EXPECT_EQ(size("pg18", "8GB", "on"), "8MB");
}

TEST(Options, ABareSpinlockTakesNoDesign) {
  for (const char* name : {"BufferHeader", "BUF_HDR_LOCK"}) {
    EXPECT_THAT(ErrorOf(Resolve({.locks = {{name, "McsLock"}}})),
                AllOf(HasSubstr("INVALID_ARGUMENT"),
                      HasSubstr("BufferHeader is a bare spinlock")));
  }
}

TEST(Options, SubtransIsSizedApartFromClog) {
  const auto resolve = [](const char* server, const char* size) {
    return Resolve({.server = server,
                    .settings = {{"subtransaction_buffers", size},
                                 {"transaction_buffers", "128kB"}}});
  };
  auto settings = resolve("pg18", "0").value().config.settings;
  EXPECT_EQ(settings["subtransaction_buffers"], "8MB");
  EXPECT_EQ(settings["transaction_buffers"], "128kB");
  EXPECT_THAT(ErrorOf(resolve("pg18", "24")),
              HasSubstr("subtransaction_buffers must be a multiple"));
  EXPECT_THAT(ErrorOf(resolve("pg2011", "1")),
              HasSubstr("subtransaction_buffers must be from 2 to 1024"));
}

TEST(Options, TheLimitsThemselvesAreAccepted) {
  EXPECT_OK(Resolve(
      {.clients = 4096, .scale = 10'000, .on = "xeon-64", .cores = 1024}));
}

}  // namespace
}  // namespace lwsim::test
