#ifndef LWSIM_LIB_ENGINE_STORAGE_PAGE_H_
#define LWSIM_LIB_ENGINE_STORAGE_PAGE_H_

#include <cstddef>
#include <cstdint>

#include "config/build_constants.h"
#include "plan/catalog.h"

namespace lwsim::internal {

// A data page's own header, and each of its line pointers.
inline constexpr size_t kPageHeaderBytes = 24;
inline constexpr size_t kLinePointerBytes = 4;

using Block = uint32_t;
inline constexpr Block kNoBlock = ~Block{0};

inline constexpr Block kMaxBlocks = Block{1} << 26;  // In one relation.

enum class Fork : uint16_t { kMain, kFreeSpaceMap, kVisibilityMap };

struct PageId {
  bool operator==(const PageId&) const = default;
  uint64_t Bits() const {
    return uint64_t{relation} << 48 | static_cast<uint64_t>(fork) << 32 | block;
  }

  static PageId FromBits(uint64_t bits) {
    return {static_cast<RelationId>(bits >> 48),
            static_cast<Fork>(bits >> 32 & 0xffff), static_cast<Block>(bits)};
  }

  RelationId relation = 0;  // 0: no page.
  Fork fork = Fork::kMain;
  Block block = 0;
};

constexpr size_t AlignTo8(size_t size) { return (size + 7) / 8 * 8; }

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_PAGE_H_
