#include "studies/host/topology.h"

#include <sched.h>

#include <map>
#include <set>

#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(Topology, HasOnlyTheCpusThatThisProcessMayUse) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  const auto whole = internal::FindTopology();
  ASSERT_OK(whole);
  EXPECT_EQ(whole->threads, CPU_COUNT(&allowed));
  EXPECT_GE(whole->nodes, 1);
  ASSERT_FALSE(whole->cores.empty());

  // The kernel gives the threads of one core the same list of siblings.
  const auto core_of = [](int cpu) {
    std::string siblings = std::to_string(cpu);
    std::ifstream("/sys/devices/system/cpu/cpu" + siblings +
                  "/topology/thread_siblings_list") >>
        siblings;
    return siblings;
  };
  std::set<std::string> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cores.insert(core_of(cpu));
  }
  for (const int cpu : whole->cores) EXPECT_EQ(cores.erase(core_of(cpu)), 1);
  EXPECT_TRUE(cores.empty());

  cpu_set_t last;
  CPU_ZERO(&last);
  CPU_SET(whole->cores.back(), &last);
  ASSERT_EQ(sched_setaffinity(0, sizeof last, &last), 0);
  const auto part = internal::FindTopology();
  ASSERT_EQ(sched_setaffinity(0, sizeof allowed, &allowed), 0);
  ASSERT_OK(part);
  EXPECT_THAT(part->cores, ElementsAre(whole->cores.back()));
  EXPECT_EQ(part->threads, 1);
}

TEST(Topology, HasTheCacheSizesThatTheKernelLists) {
  const auto host = internal::FindTopology();
  ASSERT_OK(host);
  std::map<int, double> kb_by_level;
  for (int index = 0; index < 8; ++index) {
    const std::string cache = "/sys/devices/system/cpu/cpu" +
                              std::to_string(host->cores.front()) +
                              "/cache/index" + std::to_string(index);
    int level = 0;
    std::ifstream(cache + "/level") >> level;
    std::ifstream(cache + "/size") >> kb_by_level[level];
  }
  EXPECT_EQ(host->l2_kb, kb_by_level[2]);
  EXPECT_EQ(host->l3_kb, kb_by_level[3]);
}

}  // namespace
}  // namespace lwsim::test
