// A search that merges states must reach every outcome that one without does.
// The oracle is that plain search, on small programs drawn at random.

#include <set>

#include "check/explorer.h"
#include "check/faulty_locks.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::check::Merging;

struct RandomStep {
  uint32_t kind;
  uint32_t word;
  uint32_t value;
  std::memory_order order;
};
using RandomProgram = std::array<std::array<RandomStep, 3>, 3>;

RandomProgram DrawProgram(uint64_t seed) {
  internal::Random random(seed, 0);
  RandomProgram program;
  for (auto& thread : program) {
    for (RandomStep& step : thread) {
      step = {random.Below(7), random.Below(2), 1 + random.Below(2), kRelaxed};
      const std::array orders = {kRelaxed, step.kind < 2 ? kAcquire : kRelease,
                                 kSeqCst};
      step.order = orders[random.Below(3)];
    }
  }
  return program;
}

uint32_t Perform(const RandomStep& step, Word& word) {
  uint32_t expected = step.value - 1;
  if (step.kind < 2) return word.load(step.order);
  if (step.kind == 4) return word.exchange(step.value, step.order);
  if (step.kind == 5)
    return word.compare_exchange_strong(expected, step.value, step.order) ? 1
                                                                          : 0;
  step.kind == 6 ? Check::Fence(step.order)
                 : word.store(step.value, step.order);
  return 0;
}

struct Reached {
  std::set<std::array<uint32_t, 5>> outcomes;
  uint64_t schedules = 0;
};

Reached Reach(const RandomProgram& program, Merging merging) {
  Reached reached;
  const auto run = [&] {
    std::array<Word, 2> words;
    std::array<Plain<Check, uint32_t>, 3> seen;
    Check::RunThreads(3, [&](int thread) {
      uint32_t digits = 0;
      for (const RandomStep& step : program[thread])
        digits = 10 * digits + Perform(step, words[step.word]);
      seen[thread].set(digits);
    }).IgnoreError();
    reached.outcomes.insert({seen[0].get(), seen[1].get(), seen[2].get(),
                             words[0].load(), words[1].load()});
  };
  const CheckResult result = internal::check::Explore(
      {.scenarios = {{run, ""}},
       .passes = {{"", {0}, 2, 1, merging, 10'000'000}},
       .may_abandon = true},
      {});
  EXPECT_TRUE(result.ok() && result.is_exhaustive) << result.ToString();
  reached.schedules = result.schedules;
  return reached;
}

TEST(Merging, LosesNoOutcomeAndSavesSchedules) {
#ifdef LWSIM_ADDRESS_SANITIZER
  constexpr uint64_t kPrograms = 5;
#else
  constexpr uint64_t kPrograms = 200;
#endif
  int64_t saved = 0;
  for (uint64_t seed = 0; seed < kPrograms; ++seed) {
    const RandomProgram program = DrawProgram(seed);
    const Reached plain = Reach(program, Merging::kNever);
    for (const Merging merging : {Merging::kSameStores, Merging::kSameValues}) {
      const Reached merged = Reach(program, merging);
      ASSERT_EQ(merged.outcomes, plain.outcomes) << "seed " << seed;
      saved += static_cast<int64_t>(plain.schedules - merged.schedules);
    }
  }
  EXPECT_GT(saved, 0);
}

}  // namespace
}  // namespace lwsim::test
