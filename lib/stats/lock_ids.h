#ifndef LWSIM_LIB_STATS_LOCK_IDS_H_
#define LWSIM_LIB_STATS_LOCK_IDS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "stats/release.h"

namespace lwsim::internal {

// What the ids depend on beside the release.
struct ServerSizes {
  int64_t shared_buffers = int64_t{1} << 20;  // In pages.
  // For a patched server; 0 is the release's own.
  int64_t clog_slots = 0;
  int64_t buffer_partitions = 0;
  int64_t processes = 1 << 18;  // PGPROCs; by default, the most there can be.
};

// The ids of a server's main array of locks, in both directions.
//
// A run's switches can give it locks that its release lacked: a second WAL
// insertion lock, a CLOG bank, a 17th partition. Those are numbered far past
// the server's own, in a fixed block for each kind. So the real ids never move,
// and a reader needs no list of the switches.
class LockIds {
 public:
  struct Place {
    std::string_view name;
    int64_t part;  // Which partition, slot, buffer or process.
  };

  LockIds(const Release& release, const ServerSizes& sizes);

  // Requires a lock of the release or of the catalogue.
  int64_t IdOf(std::string_view name, int64_t part) const;

  std::optional<Place> Find(int64_t id) const;

  // Whether the id is in one of the fixed blocks.
  static bool IsAddedByARun(int64_t id);

 private:
  struct Range {
    std::string_view name;
    int64_t first;
    int64_t count;
    int64_t stride = 1;
  };

  std::vector<Range> ranges_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_LOCK_IDS_H_
