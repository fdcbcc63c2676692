// Adding an entry to a B-tree: nbtinsert.c.
//
// Two who insert one key could each look, find it free, and go ahead. So both
// lock the first leaf that could have the key, and keep an exclusive lock from
// the look until the entry is in.
//
// Locks are taken from left to right, and from a child to its parent.

#ifndef LWSIM_LIB_ENGINE_ACCESS_BTREE_INSERTER_H_
#define LWSIM_LIB_ENGINE_ACCESS_BTREE_INSERTER_H_

#include "absl/status/statusor.h"
#include "engine/access/btree.h"

namespace lwsim::internal {

// Waits for the one that a dirty reader has found undecided.
template <Platform P>
absl::Status WaitForInserter(Backend<P>& backend,
                             const typename Heap<P>::ChainResult& found) {
  if (!found.is_speculative)
    return StatusOf(backend.WaitForEndOf(found.undecided));
  const LockTag token = TagOf(LockTagType::kSpeculative, found.undecided);
  const LockOutcome outcome =
      backend.LockForRow(token, HeavyMode::kShare, /*may_wait=*/true);
  if (IsHeld(outcome)) backend.locks().Release(token, HeavyMode::kShare);
  return StatusOf(outcome);
}

template <Platform P>
class BTreeInserter {
 public:
  // Why the entry is made, and so what a live one of the same key means.
  enum class Purpose : uint8_t {
    kNewKey,       // A duplicate, once its maker has committed.
    kSameKey,      // For a row's next tuple: the table is corrupt.
    kSpeculative,  // A conflict, which nobody waits for.
  };

  BTreeInserter(Backend<P>& backend, BTree<P>& tree)
      : backend_(backend), tree_(tree) {}

  // _bt_doinsert. Returns false, and adds nothing, for a conflict.
  absl::StatusOr<bool> Insert(const Datum* row, Tid tid, Purpose purpose);

 private:
  using Page = typename BTree<P>::Page;
  using Located = typename BTree<P>::Located;

  // A page that is locked exclusively for as long as this lives.
  struct Locked {
    explicit Locked(Located locked)
        : at(std::move(locked)),
          hold(at.buffer.content(), kExclusive, std::adopt_lock) {}

    const Located at;
    const Hold<LockRef<P>> hold;
  };

  Located FindLeaf(const IndexKey& key, Purpose purpose);
  typename Heap<P>::ChainResult CheckUnique(const IndexKey& key,
                                            const Located& first);
  void InsertOnOrRightOf(const Located& at, const IndexKey& key);
  void InsertOnPage(const Located& at, const IndexKey& key, Block child);
  void MakeRoomOnLeaf(const Located& at, Page& page);
  size_t BytesIfMerged(Page& page) const;
  void Split(const Located& at, Page& page);
  void InsertIntoParent(const Located& left, Page& page);
  WalPageChange ChangeOf(Page& page, size_t bytes) const;
  void Log(const Located& at, Page& page, RecordType type, size_t bytes);

  Backend<P>& backend_;
  BTree<P>& tree_;
  typename BTree<P>::Path path_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_BTREE_INSERTER_H_
