#include "plan/text_datum.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "lwsim/internal/random.h"

namespace lwsim::internal {
namespace {

// From the top: the tag 011, a flag, 7 bits of length and 53 of hash. With the
// flag, the text is all digits, as "007" is, and the 53 bits are their value.
constexpr int kHashBits = 53;
constexpr uint64_t kHashMask = (uint64_t{1} << kHashBits) - 1;
constexpr uint64_t kDigitsFlag = uint64_t{1} << 60;
constexpr int kTagShift = 61;
constexpr uint64_t kTextTag = 3;
constexpr uint64_t kHashModulus = kHashMask - 110;  // A prime.
constexpr uint64_t kHashBase = 0x0b7e'1516'28ae'd3;
constexpr size_t kMostDigits = 15;

constexpr uint64_t MultiplyHashes(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b % kHashModulus);
}

constexpr auto kPowersOfBase = [] {
  std::array<uint64_t, kLongestText + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) {
    powers[i] = MultiplyHashes(powers[i - 1], kHashBase);
  }
  return powers;
}();

struct HashedText {
  uint64_t length = 0;
  uint64_t hash = 0;
};

Datum PackText(HashedText text, uint64_t flags = 0) {
  const uint64_t length = std::min<uint64_t>(text.length, kLongestText);
  return static_cast<Datum>(kTextTag << kTagShift | flags |
                            length << kHashBits | text.hash);
}

HashedText HashOfText(std::string_view text) {
  uint64_t hash = 0;
  for (const char letter : text) {
    hash = (MultiplyHashes(hash, kHashBase) + static_cast<uint8_t>(letter)) %
           kHashModulus;
  }
  return {text.size(), hash};
}

bool IsTagged(Datum datum) {
  return static_cast<uint64_t>(datum) >> kTagShift == kTextTag;
}

HashedText UnpackText(Datum datum) {
  const auto bits = static_cast<uint64_t>(datum);
  return {bits >> kHashBits & kLongestText, bits & kHashMask};
}

// Writes the text at `out`, if the datum tells it: 20 bytes at the most.
std::optional<std::string_view> SpellDatum(Datum datum, char* out) {
  if (!IsTagged(datum)) {
    return std::string_view(out, std::to_chars(out, out + 20, datum).ptr);
  }
  HashedText digits = UnpackText(datum);
  // A very large integer may only look like such a text.
  if ((static_cast<uint64_t>(datum) & kDigitsFlag) == 0 ||
      digits.length > kMostDigits) {
    return std::nullopt;
  }
  for (size_t i = digits.length; i-- > 0; digits.hash /= 10) {
    out[i] = static_cast<char>('0' + digits.hash % 10);
  }
  return std::string_view(out, digits.length);
}

}  // namespace

Datum TextDatum(std::string_view text) {
  Datum number = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  if (text.empty() || (read.ec == std::errc() && read.ptr == end)) {
    char digits[20];
    const std::string_view plain(
        digits, std::to_chars(digits, digits + 20, number).ptr);
    if (number != kNull && plain == text) return number;
    if (text.size() <= kMostDigits && !text.starts_with('-')) {
      return PackText({text.size(), static_cast<uint64_t>(number)},
                      kDigitsFlag);
    }
  }
  return PackText(HashOfText(text));
}

Datum ConcatenateTexts(Datum left, Datum right) {
  if (LengthOfText(left) == 0) return right;
  char letters[40];
  const std::optional<std::string_view> first = SpellDatum(left, letters);
  const std::optional<std::string_view> second =
      SpellDatum(right, letters + (first ? first->size() : 0));
  if (first && second) {
    return TextDatum({letters, first->size() + second->size()});
  }
  const HashedText head = first ? HashOfText(*first) : UnpackText(left);
  const HashedText tail = second ? HashOfText(*second) : UnpackText(right);
  return PackText(
      {head.length + tail.length,
       (MultiplyHashes(head.hash, kPowersOfBase[tail.length]) + tail.hash) %
           kHashModulus});
}

Datum RepeatText(Datum text, Datum times) {
  Datum repeated = TextDatum("");
  for (Datum i = 0; i < std::min(times, kLongestText); ++i) {
    repeated = ConcatenateTexts(repeated, text);
  }
  return times > kLongestText ? ConcatenateTexts(repeated, times) : repeated;
}

Datum LengthOfText(Datum text) {
  if (IsTagged(text)) return static_cast<Datum>(UnpackText(text).length);
  char digits[20];
  return std::to_chars(digits, digits + 20, text).ptr - digits;
}

Datum DigestOfText(Datum text, Datum length) {
  auto bits = static_cast<uint64_t>(text);
  bits = (bits ^ Mix((bits >> kHashBits) + 1)) & kHashMask;
  // Each step can be undone, and so loses nothing.
  for (int round = 0; round < 3; ++round) {
    bits = (bits * 0x9e37'79b9'7f4a'7c15) & kHashMask;
    bits ^= bits >> 26;
  }
  return PackText({static_cast<uint64_t>(length), bits});
}

}  // namespace lwsim::internal
