#include <gtest/gtest.h>

#include <map>
#include <string>

#include "lwsim/internal/random.h"
#include "plan/text_datum.h"

namespace lwsim::internal {
namespace {

// Mostly digits, since those have encodings of their own.
std::string DrawText(Random& random, uint32_t longest) {
  std::string text;
  for (uint32_t left = random.Below(longest + 1); left > 0; --left) {
    text += "0019a_"[random.Below(random.Below(3) == 0 ? 6 : 4)];
  }
  return text;
}

TEST(TextDatum, ConcatenationAgreesWithTheWholeText) {
  Random random(1, 0);
  for (int i = 0; i < 20'000; ++i) {
    const std::string left = DrawText(random, 9);
    const std::string right = DrawText(random, 9);
    const Datum joined = ConcatenateTexts(TextDatum(left), TextDatum(right));
    ASSERT_EQ(joined, TextDatum(left + right)) << left << " || " << right;
    ASSERT_EQ(LengthOfText(joined), std::ssize(left + right));
  }
}

TEST(TextDatum, DifferentTextsDiffer) {
  Random random(2, 0);
  std::map<Datum, std::string> seen;
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = DrawText(random, 24);
    ASSERT_EQ(seen.try_emplace(TextDatum(text), text).first->second, text);
  }
}

TEST(TextDatum, AnyIntegerMayBeConcatenated) {
  Random random(3, 0);
  for (int i = 0; i < 1000; ++i) {
    EXPECT_NE(ConcatenateTexts(static_cast<Datum>(random.Next()), 1), kNull);
  }
}

TEST(TextDatum, AnIntegerIsItsOwnText) {
  EXPECT_EQ(TextDatum("-42"), -42);
  EXPECT_NE(TextDatum("042"), 42);
  EXPECT_NE(TextDatum("-9223372036854775808"), kNull);
  EXPECT_EQ(ConcatenateTexts(TextDatum("user"), 5), TextDatum("user5"));
  EXPECT_EQ(RepeatText(TextDatum("ab"), 3), TextDatum("ababab"));
}

}  // namespace
}  // namespace lwsim::internal
