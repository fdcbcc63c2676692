#ifndef LWSIM_LIB_LOGS_TALLY_H_
#define LWSIM_LIB_LOGS_TALLY_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "logs/id_namer.h"
#include "logs/log_options.h"
#include "logs/log_run.h"
#include "logs/record.h"

namespace lwsim::internal {

// Sums one run's lines by class of lock.
//
// Ids can be named only at the end, yet 8GB of buffers have two million. So an
// id that is known to be a buffer's is counted under the first buffer's. Memory
// grows with the log only for a breakdown, which needs a row for each.
class Tally {
 public:
  Tally(LineFormat format, const LogOptions& options);

  void Add(const Record& record);

  LineFormat format() const { return format_; }

  // Whether a sum overflowed, or there are too many names.
  const absl::Status& status() const { return status_; }

  // Fills in all but the place and what pgbench says.
  LogRun Finish();

 private:
  static constexpr uint32_t kMainArray = 0;
  static constexpr uint64_t kLastIdOf96 = 42;

  struct Tranche {
    std::string name;
    std::string label;
    bool is_broken_down = false;
    Counters counters = {};  // Unless it is.
  };
  // The tranche; the id; and the PID, or 0 where it does not matter.
  using Key = std::tuple<uint32_t, uint64_t, int64_t>;
  using Parts = std::vector<std::pair<Key, Counters>>;

  uint32_t TrancheOf(const Record& record);
  uint32_t LookUpTranche(const Record& record);
  void CountProcess(int64_t pid);
  void AddNumbered(const Record& record);
  uint64_t Folded(uint64_t id) const;
  void FoldBufferIds();
  bool Wants(std::string_view name) const;
  bool MayWant(uint64_t id) const;

  // In tally_rows.cc.
  Parts TakeParts();
  std::optional<bool> IsLike96(const Parts& parts) const;
  Release NameServer(const Parts& parts, LogRun& run) const;
  void AddRows(const Parts& parts, const Release& release, const IdNamer& namer,
               LogRun& run) const;
  std::string PartLabel(const Key& key, const LogRun::Row& row) const;

  const LineFormat format_;
  const LogOptions& options_;
  // Of 9.5 until the end, in case of doubt: its ids include 9.6's.
  IdNamer early_namer_;
  std::string wanted_;  // The name of the class to break down.

  std::vector<Tranche> tranches_;
  absl::flat_hash_map<std::string, uint32_t> tranche_numbers_;
  std::array<uint32_t, 128> recent_tranches_ = {};  // It saves hashing names.
  absl::flat_hash_map<Key, Counters> parts_;
  // Without a breakdown, the lowest ids are here instead.
  std::vector<std::optional<Counters>> fixed_ids_;
  uint64_t highest_shared_ = 0;
  uint64_t highest_foldable_ = 0;
  bool keeps_buffer_ids_ = false;
  size_t fold_at_size_;

  Counters total_ = {};
  uint64_t lines_ = 0;
  int64_t last_pid_ = Record::kNoPid;
  uint64_t processes_ = 0;
  absl::flat_hash_set<int64_t> pids_;
  absl::Status status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOGS_TALLY_H_
