#include "report/html/chart_palette.h"

#include <cmath>
#include <cstdint>
#include <numbers>

#include "absl/strings/str_format.h"

namespace lwsim::internal {
namespace {

constexpr uint32_t kChosenColours[] = {
    0x2f6db5, 0xe07b1a, 0x2e9b62, 0x8a5cc2, 0xc9a20e, 0x17a5b8,
    0xcf3f4a, 0xd46aa8, 0x7a5230, 0x1b3a63, 0x8fb82e, 0x8c1c3a,
    0x86b6e8, 0xf2b279, 0x8fd3ad, 0xf09ba0, 0xc4a9e6, 0x0b5e52};

// Red, green or blue, for a `channel` of 0, 1 or 2. Past the chosen colours the
// hue turns by the golden angle, which keeps neighbours apart and never
// returns.
double ChannelOf(size_t number, int channel) {
  if (number < std::size(kChosenColours)) {
    return (kChosenColours[number] >> (16 - 8 * channel)) & 0xff;
  }
  const double turns =
      static_cast<double>(number) / std::numbers::phi + channel / 3.0;
  const double middle = 100 + 30 * static_cast<double>(number % 3);
  return middle + 90 * std::cos(2 * std::numbers::pi * turns);
}

}  // namespace

std::string Palette::HexOf(const Colour& colour) {
  const size_t number =
      numbers_.emplace(colour.meaning, numbers_.size()).first->second;
  std::string hex = "#";
  for (const int channel : {0, 1, 2}) {
    const double value = std::lerp(ChannelOf(number, channel),
                                   colour.lightness > 0 ? 255.0 : 0.0,
                                   std::abs(colour.lightness));
    absl::StrAppendFormat(&hex, "%02x", std::lround(value));
  }
  return hex;
}

}  // namespace lwsim::internal
