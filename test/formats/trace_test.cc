#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "base/text_file.h"
#include "cli/command.h"
#include "formats/chrome_trace.h"

namespace lwsim::test {
namespace {

using internal::RunTrace;
using Json = nlohmann::json;

int64_t Nanoseconds(const Json& us) { return llround(us.get<double>() * 1000); }

// The slices, each as "thread name begin-end" in whole microseconds. Fails
// unless they nest, and every arrow has two ends.
std::vector<std::string> SlicesOf(const std::string& trace) {
  std::vector<std::string> slices;
  std::map<int, std::vector<int64_t>> open_until;
  std::map<int, int> arrows;
  const Json json = Json::parse(trace);
  for (const Json& event : json["traceEvents"]) {
    const std::string phase = event["ph"];
    if (phase == "s" || phase == "f")
      arrows[event["id"]] += phase == "s" ? 1 : 10;
    if (phase != "X") continue;
    const int64_t begin = Nanoseconds(event["ts"]);
    const int64_t end = begin + Nanoseconds(event["dur"]);
    std::vector<int64_t>& open = open_until[event["tid"]];
    while (!open.empty() && open.back() <= begin) open.pop_back();
    EXPECT_TRUE(open.empty() || end <= open.back()) << event;
    open.push_back(end);
    slices.push_back(absl::StrCat(event["tid"].get<int>(), " ",
                                  event["name"].get<std::string>(), " ",
                                  begin / 1000, "-", end / 1000));
  }
  for (const auto& [id, ends] : arrows) EXPECT_EQ(ends, 11) << id;
  return slices;
}

TEST(Trace, OfANativeRunHasEachBackendsTransactionsAndHolds) {
  const std::string path = WriteFile("native.json", "");
  const Output output = Lwsim(
      "run -c 2 -s 1 -t 1 --trace-length 1h --format json --trace " + path);
  ASSERT_EQ(output.status, 0) << output.err;
  EXPECT_THAT(output.out, HasSubstr("was traced"));
  const std::vector<std::string> slices =
      SlicesOf(*internal::ReadTextFile(path));
  for (const char* name :
       {"1 transaction", "2 transaction", "2 hold ProcArrayLock (shared)",
        "1 hold XidGenLock (exclusive)"}) {
    EXPECT_THAT(slices, ::testing::Contains(::testing::StartsWith(name)));
  }
}

#ifndef LWSIM_THREAD_SANITIZER

// Thread 1 couples two locks, and thread 2 asks for the first in between. A
// cold line costs 1 us here, and a wake-up 50.
std::vector<std::string> TraceOfCoupling(RunTrace::Window window) {
  RunTrace trace(2, window);
  trace.Start(0ns);
  EXPECT_OK(OnRoundMachine([&] {
    LockStats stats({.timing = true});
    Counted<Sim, SpinLWLock> a(stats, "A");
    Counted<Sim, SpinLWLock> b(stats, "B");
    RunScript({[&] {
                 trace.AttachBackend(Sim::Context(), 0);
                 At(100us), a.lock();
                 At(200us), b.lock_shared();
                 At(300us), a.unlock();
                 At(400us), b.unlock_shared();
               },
               [&] {
                 trace.AttachBackend(Sim::Context(), 1);
                 At(150us), a.lock();
                 At(500us), a.unlock();
               }});
  }));
  return SlicesOf(ToChromeTrace(trace, "title"));
}

TEST(Trace, ShowsWhoHeldWhoWaitedAndWhoWokeWhom) {
  EXPECT_THAT(
      TraceOfCoupling({.length = 1ms}),
      ElementsAre("1 hold A (exclusive) 101-300", "1 hold B (shared) 201-300",
                  "1 hold B (shared) 300-400", "1 wake 300-300",
                  "2 wait A (exclusive) 150-351", "2 sleep for A 151-350",
                  "2 woken 350-350", "2 hold A (exclusive) 351-500"));
}

TEST(Trace, CutsWhatCrossesTheEdgesOfItsWindow) {
  EXPECT_THAT(
      TraceOfCoupling({.start = 160us, .length = 20us}),
      ElementsAre("1 hold A (exclusive) 160-180",
                  "2 wait A (exclusive) 160-180", "2 sleep for A 160-180"));
}

TEST(Trace, ClosesItsWindowWhenFullAndKeepsWhatWasUnderWay) {
  RunTrace trace(1, {.length = 1s, .most_events = 128});
  trace.Start(0ns);
  EXPECT_OK(OnRoundMachine([&] {
    LockStats stats({.timing = true});
    Counted<Sim, SpinLWLock> outer(stats, "Outer");
    RunScript({[&] {
      trace.AttachBackend(Sim::Context(), 0);
      const std::lock_guard guard(outer);
      for (int i = 0; i < 1000; ++i) Sim::Sleep(10us);
    }});
  }));
  const std::vector<std::string> slices = SlicesOf(ToChromeTrace(trace, ""));
  EXPECT_TRUE(trace.is_cut_short());
  EXPECT_EQ(slices.size(), 129);
  EXPECT_THAT(slices[0], HasSubstr("hold Outer"));
}

TEST(Trace, DoesNotChangeASimulatedResult) {
  const std::string path = WriteFile("simulated.json", "");
  for (const char* options :
       {"--server pg2011", "--server pg18 --set track_lock_timing=off",
        "--lock all=AdaptiveLock"}) {
    const std::string run = absl::StrCat(
        "run --on opteron-32 --cores 4 -c 6 -s 1 -t 5 --format json ", options);
    const Output traced =
        Lwsim(absl::StrCat(run, " --trace-length 3ms --trace ", path));
    ASSERT_EQ(traced.status, 0) << traced.err;
    EXPECT_EQ(traced.out, Lwsim(run).out);
    EXPECT_THAT(SlicesOf(*internal::ReadTextFile(path)),
                ::testing::Contains(HasSubstr(" hold ")));
  }
}

#endif

}  // namespace
}  // namespace lwsim::test
