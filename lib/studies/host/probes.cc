#include "studies/host/probes.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <latch>
#include <thread>
#include <vector>

#include "base/statistics.h"
#include "lwsim/platform.h"

namespace lwsim::internal::probes {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;
using std::chrono::nanoseconds;

double Since(nanoseconds start) {
  return static_cast<double>((Native::Now() - start).count());
}

template <class Step>
double TimeEach(size_t steps, Step step) {
  std::vector<double> batches(9);
  for (double& batch : batches) {
    const nanoseconds start = Native::Now();
    for (size_t i = 0; i < steps; ++i) step();
    batch = Since(start) / static_cast<double>(steps);
  }
  return Median(batches);
}

void RunPair(int cpu, const std::function<void()>& body, int other_cpu,
             const std::function<void()>& other_body) {
  std::latch both_pinned(2);
  const auto run = [&](int on, const std::function<void()>& work) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(static_cast<size_t>(on), &only);
    sched_setaffinity(0, sizeof(only), &only);
    both_pinned.arrive_and_wait();
    work();
  };
  const std::jthread one(run, cpu, body);
  const std::jthread other(run, other_cpu, other_body);
}

double ChainedLoad(size_t lines) {
  struct alignas(64) Line {
    const Line* volatile next;
  };
  std::vector<Line> chain(lines);
  // Sattolo's shuffle leaves a single cycle.
  Random random;
  for (size_t i = 0; i < lines; ++i) {
    Line& earlier = chain[i == 0 ? 0 : random.Next() % i];
    chain[i].next = earlier.next;
    earlier.next = &chain[i];
  }
  const Line* at = chain.data();
  return TimeEach(200'000, [&] { at = at->next; });
}

}  // namespace

double CachedLoad() { return ChainedLoad(64); }

double MemoryLoad() { return ChainedLoad(size_t{4} << 20); }

double LineCopy() {
  constexpr size_t kBytes = size_t{128} << 20;
  constexpr size_t kLines = kBytes / 64;
  std::vector<char> bytes(2 * kBytes, 1);
  char* volatile start = bytes.data();
  return TimeEach(1, [&] { std::memcpy(start, start + kBytes, kBytes); }) /
         kLines;
}

double OwnedExchange() {
  std::atomic<int> word{0};
  return TimeEach(500'000, [&] { word.exchange(1); });
}

double Pause() { return TimeEach(200'000, Native::Pause); }

double LoneYield() { return TimeEach(10'000, Native::Yield); }

double HandOff(int cpu, int other_cpu, size_t cpus) {
  // The time depends on which slice of the cache a line belongs to.
  struct alignas(128) Line {
    std::atomic<bool> turn{false};
  };
  std::vector<Line> lines(std::clamp<size_t>(2000 / (cpus * cpus), 1, 32));
  const auto play = [&](bool mine) {
    std::vector<double> times;
    times.reserve(lines.size());
    for (Line& line : lines) {
      times.push_back(TimeEach(100, [&] {
        for (bool seen = mine; !line.turn.compare_exchange_weak(seen, !mine);)
          seen = mine;
      }));
    }
    return Median(times) / 2;
  };
  double one_way = 0;
  RunPair(
      cpu, [&] { one_way = play(false); }, other_cpu, [&] { play(true); });
  return one_way;
}

double Switch(int cpu) {
  std::array<Native::Semaphore, 2> turns;
  const auto play = [&](size_t me) {
    return TimeEach(2000, [&] {
      turns[1 - me].Post();
      turns[me].Wait();
    });
  };
  double round = 0;
  RunPair(
      cpu, [&] { round = play(0); }, cpu, [&] { play(1); });
  return round / 2;
}

double TimeSlice(int cpu) {
  const nanoseconds end = Native::Now() + milliseconds(400);
  std::vector<double> gaps;
  const auto watch = [&] {
    for (nanoseconds last = Native::Now(), now; last < end; last = now) {
      now = Native::Now();
      if (now - last > microseconds(200)) {
        gaps.push_back(static_cast<double>((now - last).count()));
      }
    }
  };
  RunPair(cpu, watch, cpu, [&] {
    while (Native::Now() < end) {
    }
  });
  return gaps.empty() ? 4e8 : Median(gaps);
}

namespace {

// The waker works for `gap` between posts, once the sleeper has answered.
Wake TimeWakes(int cpu, int other_cpu, size_t count, nanoseconds gap) {
  Native::Semaphore bell;
  std::atomic<size_t> answers{0};
  nanoseconds posted{};
  std::vector<double> calls(count);
  std::vector<double> delays(count);
  const auto ring = [&] {
    for (size_t i = 0; i < count; ++i) {
      Native::Work(gap);
      const nanoseconds start = posted = Native::Now();
      bell.Post();
      calls[i] = Since(start);
      while (answers == i) Native::Pause();
    }
  };
  RunPair(cpu, ring, other_cpu, [&] {
    for (double& delay : delays) {
      bell.Wait();
      delay = Since(posted);
      ++answers;
    }
  });
  return {Median(calls), Median(delays)};
}

}  // namespace

double PreemptionDelay(int cpu) {
  return TimeWakes(cpu, cpu, 200, microseconds(20)).until_running_ns;
}

Wake WakeIdleCore(int cpu, int other_cpu) {
  return TimeWakes(cpu, other_cpu, 5000, microseconds(20));
}

}  // namespace lwsim::internal::probes
