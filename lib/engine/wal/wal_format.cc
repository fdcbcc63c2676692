// A permanent table's transaction logs about 14 kB, and each byte is summed as
// it is written and again as it is read back. So, like the server from 9.5, we
// use the processor's CRC-32C if it has one. No log outlives its process, so
// other processors may as well use zlib's CRC-32.

#include "engine/wal/wal_format.h"

#include <zlib.h>

#include <cstring>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

namespace lwsim::internal {
namespace {

#ifdef __x86_64__

// The instruction can start each cycle but takes three, so three stripes of
// this length are summed at once.
constexpr size_t kCrcStripe = 256;

[[gnu::target("sse4.2")]] uint64_t AddWord(uint64_t crc, const std::byte* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof(word));
  return _mm_crc32_u64(crc, word);
}

// What a stripe of zeros makes of a CRC. That is linear in each of its bytes.
class StripeOfZeros {
 public:
  [[gnu::target("sse4.2")]] StripeOfZeros() {
    for (size_t i = 0; i < table_.size(); ++i) {
      uint64_t crc = i % 256 << i / 256 * 8;
      for (size_t at = 0; at < kCrcStripe; at += 8) crc = _mm_crc32_u64(crc, 0);
      table_[i] = static_cast<uint32_t>(crc);
    }
  }

  uint64_t operator()(uint64_t crc) const {
    return table_[crc & 255] ^ table_[256 + (crc >> 8 & 255)] ^
           table_[512 + (crc >> 16 & 255)] ^ table_[768 + (crc >> 24)];
  }

 private:
  std::array<uint32_t, 4 * 256> table_{};
};

[[gnu::target("sse4.2")]] uint32_t ExtendCrc32c(
    uint32_t before, std::span<const std::byte> bytes) {
  uint64_t crc = ~before;
  const std::byte* at = bytes.data();
  size_t left = bytes.size();
  for (; left >= 3 * kCrcStripe; left -= 3 * kCrcStripe, at += 3 * kCrcStripe) {
    static const StripeOfZeros past_stripe;
    uint64_t second = 0;
    uint64_t third = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kCrcStripe; i += 8) {
      crc = AddWord(crc, at + i);
      second = AddWord(second, at + kCrcStripe + i);
      third = AddWord(third, at + 2 * kCrcStripe + i);
    }
    crc = past_stripe(past_stripe(crc) ^ second) ^ third;
  }
  for (; left >= 8; left -= 8, at += 8) crc = AddWord(crc, at);
  auto last = static_cast<uint32_t>(crc);
  for (; left > 0; --left, ++at)
    last = _mm_crc32_u8(last, static_cast<uint8_t>(*at));
  return ~last;
}

#endif

}  // namespace

uint32_t ExtendCrc(uint32_t crc, std::span<const std::byte> bytes) {
  if (bytes.empty()) return crc;  // zlib takes a null pointer as "start again".
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) return ExtendCrc32c(crc, bytes);
#endif
  return static_cast<uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace lwsim::internal
