#include "engine/wal/wal_format.h"

#include <zlib.h>

namespace lwsim::internal {

uint32_t ExtendCrc(uint32_t crc, std::span<const std::byte> bytes) {
  if (bytes.empty()) return crc;  // zlib takes a null pointer as "start again".
  return static_cast<uint32_t>(
      crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace lwsim::internal
