#ifndef LWSIM_LIB_ENGINE_ACCESS_BTREE_SCAN_H_
#define LWSIM_LIB_ENGINE_ACCESS_BTREE_SCAN_H_

#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/access/btree.h"

namespace lwsim::internal {

// The entries from `least` up to, and not including, `end`.
struct IndexRange {
  // Those that begin with `prefix`.
  static IndexRange Of(const IndexKey& prefix) {
    return Between(prefix, prefix);
  }
  // Up to the last that begins with `most`.
  static IndexRange Between(const IndexKey& least, IndexKey most) {
    constexpr Datum kGreatest = std::numeric_limits<Datum>::max();
    while (most.size > 0 && most.values[most.size - 1] == kGreatest)
      --most.size;
    most.size > 0 ? void(++most.values[most.size - 1]) : most.Append(kGreatest);
    most.rank = IndexKey::kUnranked;
    return {least, most};
  }

  IndexKey least;
  IndexKey end;
};

// It copies a leaf's matches under the lock, and keeps only the pin while they
// are used. That pin keeps vacuum from freeing their tuples' items.
template <Platform P>
class BTreeScan {
 public:
  // `room` is for its own use.
  BTreeScan(Backend<P>& backend, BTree<P>& tree, const IndexRange& range,
            bool is_backward, std::vector<Datum>& room);

  // _bt_first and _bt_next.
  std::optional<Tid> Next();
  // No snapshot can see a tuple through the last entry.
  void KillLast() { killed_.push_back(last_); }
  // Kills those entries, so that later scans skip them. Until 9.5 it locks the
  // leaf again even if there are none.
  void LeaveLeaf();

 private:
  // Requires the lock, and releases it.
  void ReadLeaf();
  void StepLeft();

  Backend<P>& backend_;
  BTree<P>& tree_;
  const IndexRange& range_;
  const bool is_backward_;
  std::optional<typename BTree<P>::Located> leaf_;
  Block following_ = kNoBlock;  // Unless the range ends on this leaf.
  // What is left of the leaf: indexes into tids_, or else loaded ranks.
  std::vector<Datum>& tids_;
  bool are_ranks_ = false;
  uint64_t first_ = 0;
  uint64_t end_ = 0;
  Tid last_;
  absl::InlinedVector<Tid, 8> killed_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_BTREE_SCAN_H_
