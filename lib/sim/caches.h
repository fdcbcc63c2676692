// Cache coherence: which cores have each line, and what it costs to move it.
//
// Requests for a line are served one at a time. If the line changed hands when
// a request was made, every waiter would take it from the holder of a spinlock
// at once, and even the shortest hold would collapse. So an atomic access has
// two steps: Request joins the queue, and Grant, when its turn has come, moves
// the line. Until then the old owner still hits, unless the next request is
// already waiting when the line arrives, and snatches it. Then the owner has it
// for one instruction, and a failed compare-and-swap goes to the back. That is
// a matter of chance: if it were certain, each success would cost a failure of
// every other waiter, and a busy LWLock would collapse as real ones do not.

#ifndef LWSIM_LIB_SIM_CACHES_H_
#define LWSIM_LIB_SIM_CACHES_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/reservation.h"
#include "lwsim/internal/random.h"
#include "lwsim/machine_usage.h"
#include "machine/machine.h"
#include "sim/arena.h"
#include "sim/labels.h"
#include "sim/thread.h"

namespace lwsim::internal::sim {

class Caches {
 public:
  Caches(const Machine& machine, const Arena& arena);

  // Gives the thread what its inline hit test needs.
  void Attach(Thread& thread) const;

  static bool Has(SimLine& line, int16_t core, SimAccess access) {
    if (access == SimAccess::kWrite) return line.owner == core;
    return (line.sharers()[WordOf(core)] >> (core & 63) & 1) != 0;
  }

  // Returns null for a hit. Otherwise advances the thread to its turn, when it
  // must call Grant.
  SimLine* Request(Thread& thread, const void* address, SimAccess access);
  void Grant(const Thread& thread, SimLine& line, SimAccess access);

  // Both steps at once, and no queue: plain accesses are not in order of time.
  void AccessPlain(Thread& thread, const void* address, size_t size,
                   SimAccess access);

  // The part of that which follows a miss. Returns the stall.
  Ticks Transfer(SimLine& line, int16_t core, SimAccess access);

  // The same for the misses of a SimReadBatch.
  Ticks ReadTogether(std::span<SimLine* const> lines, int16_t core,
                     bool overlap);

  void Label(const void* address, size_t size, std::string_view name);
  Labels& labels() { return labels_; }

  std::vector<LineTransfers> Transfers() const;
  void ResetTransfers();
  // On all lines, since the start.
  Ticks transfer_stalls() const { return transfer_stalls_; }

 private:
  using Costs = std::array<Ticks, kDistances>;

  // Addresses in the arena that have one label.
  struct Extent {
    uintptr_t start = 0;
    size_t size = 0;
    uint64_t labels_version = 0;
    uint16_t label = Labels::kNone;
  };
  // The cores that are not on one's own die, and not on its socket.
  struct Outsiders {
    uint64_t of_die = 0;
    uint64_t of_socket = 0;
  };
  struct Tally {
    uint64_t transfers = 0;
    Ticks stall = 0;
  };

  static size_t WordOf(int16_t core) {
    return size_t{static_cast<uint16_t>(core)} / 64;
  }

  void FindOutsiders(size_t cores);

  // A line that was not being tracked displaces the one in its slot, and is
  // then in memory only. Requests for the old one stay with the slot.
  SimLine& LineAt(const Thread& thread, const void* address);
  SimLine& Track(const Thread& thread, const void* address);
  SimLine& TrackInNewExtent(const Thread& thread, const void* address);
  Extent& ExtentFor(const void* address);
  SimLine& Displace(SimLine& line, uint64_t number, uint16_t label) const;
  void ClearSharers(SimLine& line) const;
  uint64_t SlotOutsideArena(uint64_t number);
  bool HasNeighbour(SimLine& line, int16_t core) const;
  size_t ToFarthestSharer(SimLine& line, int16_t core) const;
  Ticks Latency(SimLine& line, int16_t core, SimAccess access) const;
  Ticks JoinQueue(SimLine& line, int16_t core, SimAccess access, Ticks now);
  // Counts a transfer under the line's label.
  void Count(const SimLine& line, Ticks stall);
  void Move(SimLine& line, int16_t core, SimAccess access) const;
  template <SimAccess kAccess>
  void Stream(Thread& thread, const void* address, size_t size);

  const Arena& arena_;
  const size_t sharer_words_;
  const size_t line_stride_;
  const Reservation<std::byte> lines_;
  // A row for each die, of its distance to each core; and each core's row.
  std::vector<uint8_t> distances_;
  std::vector<const uint8_t*> distances_from_;

  Costs read_{};
  std::array<Costs, 2> write_{};  // Of a shared line, and of an owned one.
  Costs write_occupancy_{};
  const Ticks access_;
  const Ticks atomic_;
  const Ticks memory_;
  const Ticks stream_;
  const Ticks read_occupancy_;
  const Ticks miss_share_;  // Of a miss that overlaps others, as a Pace.
  const ByDistance snatch_chance_;
  Ticks quickest_transfer_;
  // By core and word of sharers. Empty without nearest_sharer.
  std::vector<Outsiders> outsiders_;
  // By core: the line that it is queued for, if it must pass that straight on.
  std::vector<const SimLine*> yields_at_once_;
  Random random_{1, 0};
  Ticks transfer_stalls_ = 0;

  // Host addresses differ from run to run, so these lines get their slots in
  // order of first touch.
  absl::flat_hash_map<uintptr_t, uint64_t> outside_slots_;
  Labels labels_;
  std::vector<Tally> tallies_ = {Tally()};  // By label.
  // Where lines were last tracked, by address. It only saves searching.
  std::array<Extent, 64> extents_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_CACHES_H_
