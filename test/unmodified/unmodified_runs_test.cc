// Unmodified locks in `lwsim bench`, and as the engine's locks.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/command.h"

namespace lwsim::test {
namespace {

const std::string kFutexFile = LWSIM_TEST_DATA "/locks/futex.c";
const std::string kFutexCalls = ":mutex_t:mutex_init:mutex_lock:mutex_unlock";

std::string BenchKind(const std::string& kind) {
  return "bench " LWSIM_TEST_DATA
         "/locks/kinds.c --type lock_t --init make --destroy unmake --acquire "
         "take --release give --cflags=-DKIND=" +
         kind;
}

TEST(BenchCommand, ALockAndItsTemplateAreSimulatedAlike) {
  const Output output =
      Lwsim(BenchKind("PAUSED_TICKET") +
            " --no-native -c 32 -T 20ms --beside SpinTicketLock --format csv");
  const std::vector<std::string> lines = LinesOf(output.out);
  ASSERT_EQ(lines.size(), 3) << output.err;
  EXPECT_THAT(lines[1],
              ::testing::StartsWith("lock_t,simulated,xeon-64,32,1,"));
  EXPECT_EQ(lines[1].substr(lines[1].find(',')),
            lines[2].substr(lines[2].find(',')));
}

TEST(BenchCommand, EveryKindOfStateIsSimulatedRepeatablyAndRunsOnRealThreads) {
  for (const char* kind :
       {"THREAD_LOCAL", "HEAP", "GLOBAL", "VOLATILE", "SEMAPHORE", "RWLOCK"}) {
    const std::string line = BenchKind(kind) + " -c 2,3 -T 2ms --beside none";
    const Output whole = Lwsim(line);
    EXPECT_EQ(whole.status, 0) << kind << whole.err;
    EXPECT_THAT(whole.out,
                ::testing::AllOf(
                    ::testing::StartsWith(Lwsim(line + " --no-native").out),
                    HasSubstr("Simulated on xeon-64"),
                    HasSubstr("Measured on real threads")));
  }
}

TEST(BenchCommand, GivesNoFigureForALockThatDoesNotExclude) {
  const Output output =
      Lwsim(BenchKind("NO_LOCK") + " --no-native -c 8 --beside none");
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.err, HasSubstr("two holders"));
}

TEST(BenchCommand, AssemblyRunsOnlyOnRealThreads) {
  const std::string line = BenchKind("ASSEMBLY") + " -c 2 -T 2ms --beside none";
  EXPECT_EQ(Lwsim(line).status, 2);
  EXPECT_EQ(Lwsim(line + " --on native").status, 0);
}

TEST(UnmodifiedLock, ServesInTheEngineAndCountsItsSleeps) {
  const std::string line =
      "run -c 16 -s 1 -t 20 --set statement_cost=1us --format json --lock "
      "ProcArray=" +
      kFutexFile + kFutexCalls;
  const Output output = Lwsim(line + " --on xeon-64");
  ASSERT_EQ(output.status, 0) << output.err;
  const nlohmann::json result = nlohmann::json::parse(output.out);
  int blocks = 0;
  for (const nlohmann::json& lock : result["locks"])
    blocks += lock["lock"] == "ProcArray" ? lock["blk"].get<int>() : 0;
  EXPECT_GT(blocks, 0);
  EXPECT_EQ(Lwsim(line + " --on xeon-64").out, output.out);
  EXPECT_EQ(Lwsim(line).status, 0);
}

TEST(UnmodifiedLock, AResultNamesTheCodeThatItIsOf) {
  const std::string line =
      "run --on xeon-64 -s 1 -t 1 --format json --lock ProcArray=";
  const std::string name =
      nlohmann::json::parse(Lwsim(line + kFutexFile + kFutexCalls)
                                .out)["config"]["locks"]["ProcArray"];
  EXPECT_EQ(Lwsim(line + name).status, 0);

  std::ifstream sound(kFutexFile);
  const std::string patched =
      ::testing::TempDir() + std::to_string(getpid()) + "-patched.c";
  std::ofstream(patched) << "#define FAULTY\n" << sound.rdbuf();
  const Output stale = Lwsim(line + patched + name.substr(kFutexFile.size()));
  std::filesystem::remove(patched);
  EXPECT_EQ(stale.status, 2);
  EXPECT_THAT(stale.err, HasSubstr("no longer compiles to"));
}

}  // namespace
}  // namespace lwsim::test
