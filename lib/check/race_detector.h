#ifndef LWSIM_LIB_CHECK_RACE_DETECTOR_H_
#define LWSIM_LIB_CHECK_RACE_DETECTOR_H_

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "check/memory_model.h"
#include "lwsim/internal/random.h"

namespace lwsim::internal::check {

// The last write of each plain address, and each thread's last read since.
class RaceDetector {
 public:
  void Reset() {
    ++execution_;
    used_ = 0;
  }

  // Returns a thread whose conflicting access does not happen before this one.
  std::optional<size_t> Access(const void* address, size_t thread, bool writes,
                               const Times& ordered) {
    Cell& cell = CellAt(address);
    if (cell.written_at > ordered.lanes[cell.writer]) return cell.writer;
    if (!writes) {
      cell.read_at.lanes[thread] = ordered.lanes[thread];
      return std::nullopt;
    }
    if (cell.read_at.AnyAfter(ordered)) {
      size_t reader = 0;
      while (cell.read_at.lanes[reader] <= ordered.lanes[reader]) ++reader;
      return reader;
    }
    cell.writer = static_cast<uint16_t>(thread);
    cell.written_at = ordered.lanes[thread];
    return std::nullopt;
  }

 private:
  struct Cell {
    const void* address = nullptr;
    uint64_t execution = 0;  // It is free unless this is the present one.
    uint16_t writer = 0;
    int16_t written_at = 0;
    Times read_at = {};
  };

  // Open addressing, so that a reset costs nothing.
  Cell& Probe(const void* address) {
    for (size_t at = Mix(reinterpret_cast<uintptr_t>(address));; ++at) {
      Cell& cell = cells_[at & (cells_.size() - 1)];
      if (cell.execution != execution_ || cell.address == address) return cell;
    }
  }

  Cell& CellAt(const void* address) {
    if (2 * used_ >= cells_.size()) [[unlikely]] {
      for (const Cell& old :
           std::exchange(cells_, std::vector<Cell>(2 * cells_.size()))) {
        if (old.execution == execution_) Probe(old.address) = old;
      }
    }
    Cell& cell = Probe(address);
    if (cell.execution != execution_) {
      cell = {address, execution_};
      ++used_;
    }
    return cell;
  }

  std::vector<Cell> cells_ = std::vector<Cell>(64);
  size_t used_ = 0;
  uint64_t execution_ = 0;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_RACE_DETECTOR_H_
