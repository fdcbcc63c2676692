// The simulator's side of ReadBatch, which lib/platform/read_batch.h describes.
//
// It charges what the same reads would cost one by one, less their overlap. A
// plain read lets no other thread run, and changes only its own line, so:
//
//  1. A second read of a line hits, and needs no test.
//  2. A miss can be priced later. Until then the line is only marked as shared.
//  3. A line that the caches do not track breaks both rules, since it displaces
//     another. The batch settles up, and takes that read the ordinary way.

#ifndef LWSIM_INTERNAL_SIM_READ_BATCH_H_
#define LWSIM_INTERNAL_SIM_READ_BATCH_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal {

// Prices the misses of the running thread on these lines, and moves them.
void SimFinishReads(SimLine* const* begin, SimLine* const* end, bool overlap);

class SimReadBatch {
 public:
  static constexpr size_t kStreams = 4;

  [[gnu::always_inline]] explicit SimReadBatch(bool misses_overlap)
      : misses_overlap_(misses_overlap) {
    if (!Usually(self_ != nullptr && self_->fast_sharer_bit != 0)) return;
    lines_ = self_->lines;
    stride_ = self_->line_stride;
    word_ = self_->sharer_word;
    bit_ = self_->fast_sharer_bit;
    missed_ = end_ =
        reinterpret_cast<SimLine**>(lines_ + kTrackedLines * stride_);
  }
  SimReadBatch(const SimReadBatch&) = delete;
  SimReadBatch& operator=(const SimReadBatch&) = delete;
  [[gnu::always_inline]] ~SimReadBatch() { Settle(); }

  // No branch depends on `is_read` or on a hit, as neither can be predicted.
  [[gnu::always_inline]] void Note(const void* address, size_t stream,
                                   bool is_read) {
    const uint64_t number = LineNumberOf(address);
    if (number != last_[stream]) {
      auto& line = *reinterpret_cast<SimLine*>(lines_ + number % kTrackedLines *
                                                            stride_);
      if (!Usually(line.number == number)) {
        if (is_read) ReadAlone(address);
        return;
      }
      uint64_t& sharers = line.sharers()[word_];
      const uint64_t gained = bit_ & ~sharers & (0 - uint64_t{is_read});
      sharers |= gained;
      *end_ = &line;
      end_ += gained != 0 ? 1 : 0;
      const bool hits = is_read | ((sharers & bit_) != 0);
      last_[stream] = number & (0 - uint64_t{hits});
    }
    reads_ += is_read ? 1 : 0;
  }

 private:
  [[gnu::always_inline]] void Settle() {
    if (reads_ == 0) return;
    self_->now += reads_ * self_->batch_cost >> 8;
    if (end_ != missed_) SimFinishReads(missed_, end_, misses_overlap_);
    reads_ = 0;
    end_ = missed_;
  }
  [[gnu::always_inline]] void ReadAlone(const void* address) {
    if (self_ == nullptr) return;
    Settle();
    last_ = {};
    SimPlainMiss(address, 1, SimAccess::kRead);
  }

  // It matches no address, and so sends every read to ReadAlone.
  static inline constinit SimLine no_line_{};

  const bool misses_overlap_;
  SimThread* const self_ = sim_thread;
  std::byte* lines_ = reinterpret_cast<std::byte*>(&no_line_);
  size_t stride_ = 0;
  size_t word_ = 0;
  uint64_t bit_ = 0;
  std::array<uint64_t, kStreams> last_{};  // Lines that are known to hit.
  // A line misses at most once, and the list is empty when another thread runs.
  SimLine** missed_ = nullptr;
  SimLine** end_ = nullptr;
  int64_t reads_ = 0;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SIM_READ_BATCH_H_
