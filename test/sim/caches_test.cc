// On the round machine threads 0 to 3 start on the first dies of the four
// sockets, 4 to 7 on the second dies, and thread 8 beside thread 0.

#include "test_support.h"

namespace lwsim::test {
namespace {

struct alignas(64) Line {
  Atomic<Sim, uint64_t> word{0};
  Atomic<Sim, uint64_t> neighbour{0};
  Plain<Sim, int> plain;
};

struct Step {
  int thread;
  int at_us;
  std::function<void(Line&)> action;
};

// Returns how long each step took, in ns.
std::vector<int64_t> Time(const std::vector<Step>& steps, int cores = 16) {
  std::vector<int64_t> times(steps.size());
  EXPECT_OK(OnRoundMachine(
      [&] {
        Line line;
        EXPECT_OK(Sim::RunThreads(cores, [&](int thread) {
          for (size_t i = 0; i < steps.size(); ++i) {
            if (steps[i].thread != thread) continue;
            At(steps[i].at_us * 1us);
            steps[i].action(line);
            times[i] = (Sim::Now() - steps[i].at_us * 1us).count();
          }
        }));
      },
      cores));
  return times;
}

void Add(Line& line) { line.word.fetch_add(1); }
void Load(Line& line) { line.word.load(); }

TEST(Caches, ALineComesFromMemoryAndThenHits) {
  EXPECT_THAT(Time({{0, 0, Load}, {0, 10, Load}, {0, 20, Add}}),
              ElementsAre(1001, 1, 10));
}

TEST(Caches, ATransferCostsByDistance) {
  for (const auto& [thread, cost] :
       {std::pair(8, 110), {4, 210}, {1, 310}, {5, 410}}) {
    EXPECT_THAT(Time({{0, 0, Add}, {thread, 10, Add}}),
                ElementsAre(1010, cost + 10));
    EXPECT_THAT(Time({{0, 0, Add}, {thread, 10, Load}}),
                ElementsAre(1010, cost - 10 + 1));
  }
}

TEST(Caches, ReadersShareALineUntilAWriteInvalidatesThem) {
  EXPECT_THAT(Time({{0, 0, Add},
                    {4, 10, Load},
                    {0, 20, Load},
                    {4, 30, Load},
                    {0, 40, Add},
                    {4, 50, Load}}),
              ElementsAre(1010, 201, 1, 1, 230, 201));
}

TEST(Caches, CoresPastTheSixtyFourthAreTrackedToo) {
  const auto times = Time({{0, 0, Add},
                           {40, 10, Load},
                           {40, 20, Load},
                           {0, 30, Add},
                           {40, 40, Load}},
                          256);
  EXPECT_THAT(times, ElementsAre(1010, 301, 1, 330, 301));
}

TEST(Caches, NeighboursAndPlainDataShareTheLine) {
  EXPECT_THAT(Time({{0, 0, Add},
                    {8, 10, [](Line& line) { line.neighbour.fetch_add(1); }},
                    {0, 20, [](Line& line) { line.plain.set(1); }},
                    {8, 30, Add}}),
              ElementsAre(1010, 120, 111, 120));
}

TEST(Caches, WritersQueueForAHotLineAndReadersOverlap) {
  EXPECT_THAT(Time({{0, 0, Add}, {1, 10, Add}, {2, 10, Add}, {3, 10, Add}}),
              ElementsAre(1010, 320, 630, 940));
  EXPECT_THAT(Time({{0, 0, Add}, {1, 10, Load}, {2, 10, Load}, {3, 10, Load}}),
              ElementsAre(1010, 301, 331, 361));
}

TEST(Caches, TheOwnerStillHitsUntilARequestIsGranted) {
  const auto add_after = [](nanoseconds delay) {
    return [delay](Line& line) {
      Sim::Work(delay);
      Add(line);
    };
  };
  EXPECT_EQ(Time({{0, 0, Add}, {1, 10, Add}, {0, 10, add_after(300ns)}}).back(),
            310);
  EXPECT_EQ(Time({{0, 0, Add}, {1, 10, Add}, {0, 10, add_after(320ns)}}).back(),
            640);
}

TEST(Caches, TransfersAreToldByLabel) {
  const auto usage = OnRoundMachine([] {
    Line line;
    Sim::Label(&line, sizeof(line), "mine");
    EXPECT_OK(Sim::RunThreads(3, [&](int thread) {
      At(thread * 10us);
      Add(line);
    }));
  });
  ASSERT_OK(usage);
  ASSERT_EQ(usage->transfers.size(), 1);
  EXPECT_EQ(usage->transfers[0].name, "mine");
  EXPECT_EQ(usage->transfers[0].transfers, 2);
  EXPECT_EQ(usage->transfers[0].stall_ns, 620);
}

}  // namespace
}  // namespace lwsim::test
