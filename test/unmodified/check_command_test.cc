// `lwsim check` on locks as their authors wrote them.

#include <filesystem>

#include "cli/command.h"

namespace lwsim::test {
namespace {

const std::string kLockFiles = LWSIM_TEST_DATA "/locks/";
const std::string kMutexInC = "check " + kLockFiles +
                              "futex.c --type mutex_t --init mutex_init "
                              "--acquire mutex_lock --release mutex_unlock ";

struct Finding {
  const char* name;
  int status;
  const char* says;
  const char* options = "";
};

void PrintTo(const Finding& finding, std::ostream* out) {
  *out << finding.name;
}

class LockInC : public ::testing::TestWithParam<Finding> {};

TEST_P(LockInC, GetsItsVerdictWithEitherCompiler) {
  for (const char* compiler : {"gcc", "clang"}) {
    const Output output = Lwsim(
        "check " + kLockFiles +
        "kinds.c --type lock_t --init make --acquire take "
        "--release give --quick --cflags=-DKIND=" +
        GetParam().name + " --compiler " + compiler + " " + GetParam().options);
    if (output.err.find("cannot run \"clang\"") != std::string::npos) continue;
    EXPECT_EQ(output.status, GetParam().status) << compiler;
    EXPECT_THAT(output.out + output.err,
                ::testing::ContainsRegex(GetParam().says))
        << compiler;
  }
}

// clang-format off
INSTANTIATE_TEST_SUITE_P(Unmodified, LockInC, ::testing::Values(
    Finding{"TICKET", 0, "Passed: 2 and 3 threads .*: all schedules"},
    Finding{"VOLATILE", 0, "Passed"},
    Finding{"VOLATILE_UNFENCED", 1, "Data race.*volatile write lock.flag: 0"},
    Finding{"THREAD_LOCAL", 0, "Passed"},
    Finding{"THREAD_LOCAL_UNRESET", 1, "thread 1's own_node.must_wait"},
    Finding{"HEAP", 0, "Passed"},
    Finding{"HEAP_FREED_EARLY", 1, "Use after end: at kinds.c:[0-9]+, .* has freed"},
    Finding{"GLOBAL", 0, "Passed"},
    Finding{"SEMAPHORE", 0, "Passed"},
    Finding{"RWLOCK", 0, "Passed"},
    Finding{"RWLOCK_FOR_READING", 1, "Broken exclusion.*read-locks lock.rwlock"},
    Finding{"TOUCHED_AFTER_RELEASE", 1, "Use after end", "--frees-lock"},
    Finding{"NO_LOCK", 1, "Data race"},
    Finding{"ASSERTS", 1, "fails with \"KIND != ASSERTS\""},
    Finding{"CRASHES", 1, "crashes on a bad address"},
    Finding{"LOOPS", 1, "Livelock.*loops for ever"},
    Finding{"ASSEMBLY", 2, "kinds.c:[0-9]+ has the instruction \"xchg"},
    Finding{"UNKNOWN_CALL", 2, "calls getppid"},
    Finding{"WIDE_ATOMIC", 2, "more than 8 bytes"}),
    [](const auto& one) { return one.param.name; });
// clang-format on

class LockInCpp : public ::testing::TestWithParam<Finding> {};

TEST_P(LockInCpp, PassesAndItsFaultyTwinDoesNot) {
  const std::string line =
      "check " + kLockFiles + "standard.h --quick --type " + GetParam().name;
  EXPECT_EQ(Lwsim(line).status, 0);
  const Output faulty = Lwsim(line + " --cflags=-DFAULTY");
  EXPECT_EQ(faulty.status, GetParam().status);
  EXPECT_THAT(faulty.out, ::testing::ContainsRegex(GetParam().says));
}

// clang-format off
INSTANTIATE_TEST_SUITE_P(Unmodified, LockInCpp, ::testing::Values(
    Finding{"WaitingLock", 1, "Lost wake-up.*standard.h:[0-9]+ +notify_one lock.state_"},
    Finding{"ConditionLock", 1, "Broken exclusion.*sleeps on lock.freed_.*TIMES OUT"},
    Finding{"StackQueueLock", 1, "Use after end.*thread 1's self.priority"}),
    [](const auto& one) { return one.param.name; });
// clang-format on

TEST(CheckCommand, ATokenShowsTheSameFaultAgain) {
  const Output found = Lwsim(kMutexInC + "--cflags=-DFAULTY");
  ASSERT_EQ(found.status, 1);
  EXPECT_THAT(found.out, HasSubstr("exchange lock.word: 1 -> 0 (relaxed)"));
  const std::string last = LinesOf(found.out).back();
  const Output again = Lwsim(kMutexInC + "--cflags=-DFAULTY " +
                             last.substr(last.find("--replay")));
  EXPECT_EQ(again.status, 1);
  EXPECT_EQ(again.out, found.out);
}

TEST(CheckCommand, WhatCannotBeCheckedExitsWith2AndSaysWhy) {
  const std::string futex = "check " + kLockFiles + "futex.c ";
  for (const auto& [line, cause] :
       std::vector<std::pair<std::string, const char*>>{
           {"check", "give a file"},
           {"check missing.h --type A", "missing.h"},
           {"check SpinLok", "did you mean \"SpinLock\""},
           {futex, "--type"},
           {futex + "--type mutex_t", "--acquire"},
           {futex + "--type nothing --acquire a --release b", "error: "},
           {kMutexInC + "--try-acquire absent", "absent"},
           {kMutexInC + "--compiler no-such-compiler", "no-such-compiler"},
           {kMutexInC + "--replay x", "not a token"},
           {kMutexInC + "--preemptions -1", "--preemptions"},
           {"check --postgres " + kLockFiles, "no PostgreSQL source tree"}}) {
    const Output output = Lwsim(line);
    EXPECT_EQ(output.status, 2) << line;
    EXPECT_THAT(output.err, HasSubstr(cause)) << line;
  }
}

TEST(CheckCommand, NoShellSeesAPathOrAFlag) {
  const std::filesystem::path folder =
      ::testing::TempDir() + std::to_string(getpid()) + "$(false);'`x`";
  std::filesystem::create_directories(folder);
  std::filesystem::copy_file(kLockFiles + "futex.c", folder / "a&b.c");
  const Output output = Lwsim("check " + (folder / "a&b.c").string() +
                              ":mutex_t:mutex_init:mutex_lock:mutex_unlock "
                              "--quick --cflags=-DX=$(false);");
  std::filesystem::remove_all(folder);
  EXPECT_EQ(output.status, 0) << output.err;
}

}  // namespace
}  // namespace lwsim::test
