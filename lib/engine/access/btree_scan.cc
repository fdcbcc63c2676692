#include "engine/access/btree_scan.h"

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
BTreeScan<P>::BTreeScan(Backend<P>& backend, BTree<P>& tree,
                        const IndexRange& range, bool is_backward,
                        std::vector<Datum>& room)
    : backend_(backend),
      tree_(tree),
      range_(range),
      is_backward_(is_backward),
      leaf_(
          tree.Search(backend, is_backward ? range.end : range.least, kShared)),
      tids_(room) {
  ReadLeaf();
}

// _bt_readpage.
template <Platform P>
void BTreeScan<P>::ReadLeaf() {
  const Hold hold(leaf_->buffer.content(), kShared, std::adopt_lock);
  const Block block = leaf_->block;
  auto* const page = tree_.Find(block);
  are_ranks_ = page == nullptr;
  if (are_ranks_) {
    const auto [first, end] = tree_.RanksOn(block);
    const uint64_t least = tree_.RankOf(range_.least);
    const uint64_t beyond = tree_.RankOf(range_.end);
    first_ = std::max(first, least);
    end_ = std::min(end, beyond);
    following_ = is_backward_
                     ? (least <= first && block > 1 ? block - 1 : kNoBlock)
                     : (beyond > end ? tree_.LoadedRightOf(block) : kNoBlock);
    return;
  }
  tids_.clear();
  const size_t least = tree_.LowerBound(range_.least, *page);
  size_t at = least;
  for (const size_t size = page->size();
       at < size && tree_.Compare(range_.end, (*page)[at]) > 0; ++at) {
    if (!tree_.IsDead((*page)[at]))
      tids_.push_back(tree_.heap().layout().Pack(tree_.TidOf((*page)[at])));
  }
  first_ = 0;
  end_ = tids_.size();
  following_ = is_backward_ ? (least == 0 ? page->left : kNoBlock)
               : page->right != kNoBlock &&
                       tree_.Compare(range_.end, page->high_key.data()) > 0
                   ? page->right
                   : kNoBlock;
}

// _bt_walk_left. The left neighbour may have split since its link was read. The
// page that we want is whichever now links to the one that we come from.
template <Platform P>
void BTreeScan<P>::StepLeft() {
  const Block from = leaf_->block;
  for (Block block = following_;;) {
    leaf_.reset();
    leaf_ = {block, tree_.Read(backend_, block)};
    leaf_->buffer.content().Lock(kShared);
    const auto* page = tree_.Find(block);
    if (page == nullptr || page->right == from) return;
    block = page->right;
    leaf_->buffer.content().Unlock(kShared);
  }
}

template <Platform P>
std::optional<Tid> BTreeScan<P>::Next() {
  while (first_ >= end_) {
    if (following_ == kNoBlock) return std::nullopt;
    LeaveLeaf();
    if (is_backward_) {
      StepLeft();
    } else {
      leaf_.reset();
      leaf_ = {following_, tree_.Read(backend_, following_)};
      leaf_->buffer.content().Lock(kShared);
    }
    ReadLeaf();
  }
  const uint64_t at = is_backward_ ? --end_ : first_++;
  return last_ = are_ranks_ ? tree_.LoadedTidAt(at)
                            : tree_.heap().layout().Unpack(
                                  static_cast<uint32_t>(tids_[at]));
}

// _bt_killitems. An entry that a split has moved away is left alive.
template <Platform P>
void BTreeScan<P>::LeaveLeaf() {
  if (killed_.empty() && !backend_.settings().index_relock) return;
  const Hold hold(leaf_->buffer.content(), kShared);
  if (killed_.empty()) return;
  auto& page = tree_.ToChange(leaf_->block);
  for (size_t at = tree_.LowerBound(range_.least, page);
       at < page.size() && !killed_.empty(); ++at) {
    const auto found =
        std::find(killed_.begin(), killed_.end(), tree_.TidOf(page[at]));
    if (found == killed_.end()) continue;
    tree_.Kill(page[at]);
    killed_.erase(found);
  }
  killed_.clear();
  P::NoteWrite(&page.lsn, sizeof(Lsn));
  leaf_->buffer.MarkHinted();
}

template class BTreeScan<ThisPlatform>;

}  // namespace lwsim::internal
