// The standard litmus tests, by the names that herd gives them. Each outcome
// must be reached exactly if C++ allows it.

#include "absl/strings/str_split.h"
#include "check/faulty_locks.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

// Threads are between bars. "Wx1" stores 1 to x, "Rx1" is a load that is to
// return 1, "Ux1" is an exchange that is to return 1 and stores 2, and "F" is a
// seq_cst fence. The last part has the final values.
bool IsReached(const std::string& test, std::memory_order store,
               std::memory_order load) {
  std::vector<std::vector<std::string>> parts;
  for (const absl::string_view part : absl::StrSplit(test, '|'))
    parts.push_back(absl::StrSplit(part, ' ', absl::SkipEmpty()));
  bool is_reached = false;
  const CheckResult result = CheckScenario(
      [&] {
        std::array<Word, 3> words;
        bool matches = true;
        const auto follow = [&](int thread) {
          for (const std::string& step : parts[thread]) {
            if (step == "F") {
              Check::Fence(kSeqCst);
              continue;
            }
            Word& word = words[step[1] - 'x'];
            const uint32_t value = step[2] - '0';
            if (step[0] == 'W') {
              word.store(value, store);
            } else if ((step[0] == 'U' ? word.exchange(2, kRelaxed)
                                       : word.load(load)) != value) {
              matches = false;
            }
          }
        };
        const int threads = static_cast<int>(parts.size()) - 1;
        Check::RunThreads(threads, follow).IgnoreError();
        follow(threads);
        is_reached |= matches;
      },
      {.preemptions = 2, .weak_outcomes = 2, .random_schedules = 0});
  EXPECT_TRUE(result.ok() && result.is_exhaustive) << result.ToString();
  return is_reached;
}

struct LitmusTest {
  const char* name;
  const char* text;
  // Under relaxed; release and acquire; and seq_cst.
  std::array<bool, 3> is_allowed;
};

// clang-format off
constexpr LitmusTest kLitmusTests[] = {
    {"SB",           "Wx1 Ry0 | Wy1 Rx0 |",                     {true, true, false}},
    {"SB+fences",    "Wx1 F Ry0 | Wy1 F Rx0 |",                 {false, false, false}},
    {"MP",           "Wx1 Wy1 | Ry1 Rx0 |",                     {true, false, false}},
    {"MP+sequence",  "Wx1 Wy1 | Uy1 | Ry2 Rx0 |",               {true, false, false}},
    {"2+2W",         "Wx1 Wy2 | Wy1 Wx2 | Rx1 Ry1",             {true, true, false}},
    {"2+2W+fences",  "Wx1 F Wy2 | Wy1 F Wx2 | Rx1 Ry1",         {false, false, false}},
    {"R",            "Wx1 Wy1 | Wy2 Rx0 | Ry2",                 {true, true, false}},
    {"R+fences",     "Wx1 F Wy1 | Wy2 F Rx0 | Ry2",             {false, false, false}},
    {"S",            "Wx2 Wy1 | Ry1 Wx1 | Rx2",                 {true, false, false}},
    {"WRC",          "Wx1 | Rx1 Wy1 | Ry1 Rx0 |",               {true, false, false}},
    {"WWC",          "Wx2 | Rx2 Wy1 | Ry1 Wx1 | Rx2",           {true, false, false}},
    {"RWC",          "Wx1 | Rx1 Ry0 | Wy1 Rx0 |",               {true, true, false}},
    {"ISA2",         "Wx1 Wy1 | Ry1 Wz1 | Rz1 Rx0 |",           {true, false, false}},
    {"IRIW",         "Wx1 | Wy1 | Rx1 Ry0 | Ry1 Rx0 |",         {true, true, false}},
    {"IRIW+fences",  "Wx1 | Wy1 | Rx1 F Ry0 | Ry1 F Rx0 |",     {false, false, false}},
    {"CoRR",         "Wx1 | Rx1 Rx0 |",                         {false, false, false}},
    {"CoRR2",        "Wx1 | Wx2 | Rx1 Rx2 | Rx2 Rx1 |",         {false, false, false}},
    {"CoWW",         "Wx1 Wx2 | Rx1",                           {false, false, false}},
    {"CoWR",         "Wx1 Rx2 | Wx2 | Rx1",                     {false, false, false}},
    {"CoRW",         "Rx2 Wx1 | Wx2 | Rx2",                     {false, false, false}},
    {"Atomicity",    "Ux0 | Wx1 | Rx2",                         {false, false, false}}};
// clang-format on

TEST(Litmus, TheStandardTestsHaveTheOutcomesThatTheLanguageAllows) {
  for (const LitmusTest& test : kLitmusTests) {
    EXPECT_EQ((std::array{IsReached(test.text, kRelaxed, kRelaxed),
                          IsReached(test.text, kRelease, kAcquire),
                          IsReached(test.text, kSeqCst, kSeqCst)}),
              test.is_allowed)
        << test.name;
  }
}

// C++ allows it, and every pass says that it was not searched.
TEST(Litmus, LoadBufferingIsOutOfReach) {
  EXPECT_FALSE(IsReached("Rx1 Wy1 | Ry1 Wx1 |", kRelaxed, kRelaxed));
}

}  // namespace
}  // namespace lwsim::test
