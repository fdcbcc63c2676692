#ifndef LWSIM_LIB_PLATFORM_GROWING_ARRAY_H_
#define LWSIM_LIB_PLATFORM_GROWING_ARRAY_H_

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "base/reservation.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

// A ZeroedArray whose limit is far above its usual size. It takes address space
// a segment of 2^kSegmentBits elements at a time, and no element ever moves. A
// simulated machine's caches see one contiguous array. Thread-safe.
template <Platform P, class T, size_t kSegmentBits>
class GrowingArray {
 public:
  struct Shape {
    size_t limit = 0;
    size_t initial = 0;  // These have room from the start, in one piece.
    size_t width = 1;    // An element is so many T in a row.
  };

  // `label` must outlive it.
  GrowingArray(const Shape& shape, std::string_view label)
      : store_(std::make_unique<Store>(shape, label)),
        segments_(store_->segments.data()),
        width_(shape.width) {
    if (shape.initial > 0) Map(0, SegmentsFor(shape.initial));
  }

  size_t limit() const { return store_->limit; }

  // The acquire pairs with the release in Map.
  bool HasRoomFor(size_t index) const {
    return SegmentOf(index).load(std::memory_order_acquire) != nullptr;
  }
  // Throws std::bad_alloc.
  void MakeRoomFor(size_t index) const {
    if (!HasRoomFor(index)) [[unlikely]] {
      Map(index >> kSegmentBits, 1);
    }
  }

  // Requires room. Whatever told the caller of the element has also ordered the
  // mapping of its segment.
  T& operator[](size_t index) const {
    return SegmentOf(index).load(
        std::memory_order_relaxed)[index % kSegment * width_];
  }

  // As ZeroedArray's, for initial elements.
  void Prefault(size_t count) const {
    UseHugePages(&(*this)[0], count * width_ * sizeof(T));
    std::memset(static_cast<void*>(&(*this)[0]), 0, count * width_ * sizeof(T));
  }

 private:
  static constexpr size_t kSegment = size_t{1} << kSegmentBits;
  static constexpr bool kClaimsRange = requires { P::ClaimRange(0); };

  struct Store {
    Store(const Shape& shape, std::string_view name)
        : limit(shape.limit),
          bytes(shape.limit * shape.width * sizeof(T)),
          label(name),
          segments(SegmentsFor(shape.limit)) {
      if constexpr (kClaimsRange) {
        range = P::ClaimRange(bytes);
      } else {
        pieces.reserve(segments.size());  // Growth leaves the heap alone.
      }
    }
    ~Store() {
      if constexpr (kClaimsRange) {
        P::ReleaseRange(range, bytes);
      } else {
        for (const auto piece : pieces) P::Free(piece.data(), piece.size());
      }
    }

    void* AddPiece([[maybe_unused]] size_t offset, size_t size) {
      if constexpr (kClaimsRange) {
        return P::MapRange(range + offset, size);
      } else {
        auto* piece = static_cast<std::byte*>(P::Allocate(size));
        return pieces.emplace_back(piece, size).data();
      }
    }

    const size_t limit;
    const size_t bytes;
    const std::string_view label;
    std::vector<std::atomic<T*>> segments;
    size_t range = 0;
    std::mutex mutex;  // No fiber switches while it holds this.
    std::vector<std::span<std::byte>> pieces;
  };

  static size_t SegmentsFor(size_t count) {
    return (count + kSegment - 1) / kSegment;
  }
  std::atomic<T*>& SegmentOf(size_t index) const {
    return segments_[index >> kSegmentBits];
  }

  [[gnu::noinline]] void Map(size_t first, size_t count) const {
    const std::lock_guard guard(store_->mutex);
    if (HasRoomFor(first * kSegment)) return;
    const size_t bytes = kSegment * width_ * sizeof(T);
    auto* piece =
        static_cast<T*>(store_->AddPiece(first * bytes, count * bytes));
    P::Label(piece, count * bytes, store_->label);
    for (size_t i = 0; i < count; ++i) {
      segments_[first + i].store(piece + i * kSegment * width_,
                                 std::memory_order_release);
    }
  }

  const std::unique_ptr<Store> store_;
  std::atomic<T*>* const segments_;
  const size_t width_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_GROWING_ARRAY_H_
