#include "sim/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>

#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal::sim {
namespace {

// Also a multiple of every host's page size.
constexpr size_t kLargeBlock = size_t{64} << 10;
constexpr size_t kLeastMapping = size_t{4} << 20;

size_t Rounded(size_t size) {
  if (size > PTRDIFF_MAX) throw MappingRefused(size);
  const size_t unit = size >= kLargeBlock ? kLargeBlock : 128;
  const size_t rounded = size == 0 ? unit : (size + unit - 1) / unit * unit;
  // The caches are direct-mapped. After a block as large as they are, the next
  // would begin in the same slot, and the two would evict each other's hot
  // lines.
  return rounded % (kTrackedLines << kLineBits) == 0 ? rounded + unit : rounded;
}

bool StartsAfter(const void* address, const Reservation<std::byte>& mapping) {
  return std::less<const void*>()(address, mapping.get());
}

template <class Block>
void Remember(std::multimap<size_t, Block>& free, size_t size, Block block) {
  try {
    free.emplace(size, block);
  } catch (const std::bad_alloc&) {
    // Destructors free as memory runs out. The block is merely not reused.
  }
}

}  // namespace

std::span<const std::byte> Arena::MappingOf(const void* address) const {
  const auto next = std::upper_bound(mappings_.begin(), mappings_.end(),
                                     address, StartsAfter);
  if (next == mappings_.begin()) return {};
  const std::span mapping(next[-1].get(), next[-1].get_deleter().size);
  if (!std::less<const void*>()(address, std::to_address(mapping.end())))
    return {};
  return mapping;
}

std::byte* Arena::Map(size_t offset, size_t size) {
  constexpr size_t kTrackedBytes = kTrackedLines << kLineBits;
  const size_t lead = offset % kLargeBlock;
  Reservation<std::byte> mapping =
      ReserveCongruent(Rounded(std::max(lead + size, kLargeBlock)),
                       offset - lead, kTrackedBytes);
  std::byte* start = mapping.get();
  mappings_.insert(
      std::upper_bound(mappings_.begin(), mappings_.end(), start, StartsAfter),
      std::move(mapping));
  return start + lead;
}

void* Arena::Allocate(size_t size) {
  size = Rounded(size);
  if (const auto found = free_.lower_bound(size);
      found != free_.end() && found->first == size) {
    return free_.extract(found).mapped();
  }
  Region& region = size >= kLargeBlock ? large_ : small_;
  if (size > region.spare.size()) {
    const size_t mapped = std::max(size, kLeastMapping);
    region.spare = {Map(region.end, mapped), mapped};
  }
  region.end += size;
  return std::exchange(region.spare, region.spare.subspan(size)).data();
}

void Arena::Free(void* address, size_t size) {
  size = Rounded(size);
  if (size >= kLargeBlock) {
    madvise(address, size, MADV_DONTNEED);  // Zeroes it.
  } else {
    std::memset(address, 0, size);
  }
  Remember(free_, size, static_cast<std::byte*>(address));
}

std::span<std::byte> Arena::AllocateStack(size_t size) {
  auto* guard = static_cast<std::byte*>(Allocate(kGuardSize + size));
  GuardStack(guard);
  return {guard + kGuardSize, size};
}

size_t Arena::ClaimRange(size_t size) {
  if (size == 0) return 0;
  if (const auto found = free_ranges_.lower_bound(size);
      found != free_ranges_.end() && found->first == size) {
    return free_ranges_.extract(found).mapped();
  }
  large_.spare = {};
  return std::exchange(large_.end,
                       large_.end + Rounded(std::max(size, kLargeBlock)));
}

std::byte* Arena::MapRange(size_t offset, size_t size) {
  std::byte*& part = range_parts_[{offset, size}];
  if (part == nullptr) part = Map(offset, size);
  return part;
}

void Arena::ReleaseRange(size_t offset, size_t size, Labels& labels) {
  for (auto part = range_parts_.lower_bound({offset, 0});
       part != range_parts_.end() && part->first.first < offset + size;
       ++part) {
    if (part->second == nullptr) continue;  // Its mapping was refused.
    const size_t lead = part->first.first % kLargeBlock;
    labels.Forget(part->second, part->first.second);
    madvise(part->second - lead, lead + part->first.second, MADV_DONTNEED);
  }
  if (size > 0) Remember(free_ranges_, size, offset);
}

}  // namespace lwsim::internal::sim
