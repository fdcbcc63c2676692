#include "engine/access/btree_inserter.h"

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

// From 12 the server locks the leaf exclusively at once. For a row's next tuple
// we still lock it shared first, one acquisition too many, so that the counts
// of the built-in scripts stay those of the first release.
template <Platform P>
typename BTree<P>::Located BTreeInserter<P>::FindLeaf(const IndexKey& key,
                                                      Purpose purpose) {
  if (backend_.settings().index_leaf_write_lock &&
      (purpose != Purpose::kSameKey || !tree_.index().is_unique)) {
    return tree_.Search(backend_, key, kExclusive, 0, &path_);
  }
  Located leaf = tree_.Search(backend_, key, kShared, 0, &path_);
  leaf.buffer.content().Unlock(kShared);
  leaf.buffer.content().Lock(kExclusive);
  Page* page = tree_.Find(leaf.block);
  if (page == nullptr || !tree_.IsPastHighKey(key, *page)) return leaf;
  const Block right = page->right;
  leaf.buffer.content().Unlock(kExclusive);
  return tree_.MoveRight(backend_, key, right, kExclusive);
}

template <Platform P>
absl::StatusOr<bool> BTreeInserter<P>::Insert(const Datum* row, Tid tid,
                                              Purpose purpose) {
  IndexKey key = tree_.KeyOfRow(row);
  const Datum* const values = key.values.data();
  const bool is_checked =
      tree_.index().is_unique &&
      std::find(values, values + key.size, kNull) == values + key.size;
  IndexKey entry = key;
  entry.tie = tree_.TieOf(tid);
  for (;;) {
    typename Heap<P>::ChainResult other;
    {
      const Locked leaf(FindLeaf(is_checked ? key : entry, purpose));
      if (is_checked) other = CheckUnique(key, leaf.at);
      if (!other.tid) {
        InsertOnOrRightOf(leaf.at, entry);
        return true;
      }
    }
    if (purpose == Purpose::kSpeculative) return false;
    if (other.undecided != kInvalidXid) {
      LWSIM_RETURN_IF_ERROR(WaitForInserter(backend_, other));
    } else if (purpose == Purpose::kNewKey) {
      return TransactionError("duplicate_key");
    } else {
      return absl::InternalError(absl::StrCat(tree_.heap().table().name,
                                              " has two live versions of row ",
                                              key.values[0]));
    }
  }
}

// _bt_check_unique. It kills the entries that it finds dead.
template <Platform P>
typename Heap<P>::ChainResult BTreeInserter<P>::CheckUnique(
    const IndexKey& key, const Located& first) {
  const auto has_key = [&](const Datum* entry) {
    return std::equal(entry, entry + key.size, key.values.begin());
  };
  std::optional<Located> later;
  for (const Located* leaf = &first;; leaf = &*later) {
    Block right = kNoBlock;
    {
      std::optional<Hold<LockRef<P>>> hold;
      if (later) hold.emplace(later->buffer.content(), kShared);
      Page& page = tree_.ToChange(leaf->block);
      for (size_t at = tree_.LowerBound(key, page);
           at < page.size() && has_key(page[at]); ++at) {
        if (tree_.IsDead(page[at])) continue;
        const Tid tid = tree_.TidOf(page[at]);
        const Buffer<P> buffer = tree_.heap().Read(backend_, tid.block);
        const Hold heap_hold(buffer.content(), kShared);
        const auto found = tree_.heap().SearchChain(
            backend_, buffer, tid, Heap<P>::Reader::kDirty, nullptr);
        if (found.tid) return found;
        if (!found.all_dead) continue;
        tree_.Kill(page[at]);
        leaf->buffer.MarkHinted();
      }
      if (page.right == kNoBlock || !has_key(page.high_key.data())) return {};
      right = page.right;
    }
    later = {right, tree_.Read(backend_, right)};
  }
}

// _bt_stepright: the entries of one key may run on past the first leaf.
template <Platform P>
void BTreeInserter<P>::InsertOnOrRightOf(const Located& at,
                                         const IndexKey& key) {
  Page& page = tree_.ToChange(at.block);
  if (!tree_.IsPastHighKey(key, page)) return InsertOnPage(at, key, kNoBlock);
  const Locked right(tree_.MoveRight(backend_, key, page.right, kExclusive));
  InsertOnPage(right.at, key, kNoBlock);
}

template <Platform P>
WalPageChange BTreeInserter<P>::ChangeOf(Page& page, size_t bytes) const {
  return PageChange(
      page.lsn.get(),
      std::min(kPageSize, kPageSize - kIndexPageRoom + page.used_bytes +
                              tree_.entry_bytes()),
      bytes);
}

template <Platform P>
void BTreeInserter<P>::Log(const Located& at, Page& page, RecordType type,
                           size_t bytes) {
  page.lsn.set(tree_.heap().table().is_logged
                   ? backend_.Log(type, {ChangeOf(page, bytes)})
                   : 0);
  at.buffer.MarkDirty(page.lsn.get());
}

// _bt_insertonpg.
template <Platform P>
void BTreeInserter<P>::InsertOnPage(const Located& at, const IndexKey& key,
                                    Block child) {
  Page& page = tree_.ToChange(at.block);
  // There must be room for the high key too.
  const auto has_room = [&] {
    return page.used_bytes + 2 * tree_.entry_bytes() <= kIndexPageRoom ||
           page.size() < 3;
  };
  if (!has_room() && page.level == 0) MakeRoomOnLeaf(at, page);
  const bool fits = has_room();

  std::array<Datum, kMaxKeyColumns + 2> entry;
  std::copy_n(key.values.begin(), key.size, entry.begin());
  entry[key.size] = 2 * key.tie;
  entry[key.size + 1] = child;
  page.entries.insert(
      page.entries.begin() +
          static_cast<ptrdiff_t>(tree_.LowerBound(key, page) * page.stride),
      entry.begin(), entry.begin() + page.stride);
  page.used_bytes += tree_.entry_bytes();
  fits ? Log(at, page, kIndexInsertRecord, tree_.index().entry_bytes)
       : Split(at, page);
}

template <Platform P>
size_t BTreeInserter<P>::BytesIfMerged(Page& page) const {
  const size_t apart = page.size() * tree_.entry_bytes();
  if (page.level > 0 || !backend_.settings().index_deduplication) return apart;
  size_t bytes = 0;
  for (size_t at = 0, run = 0; at < page.size(); ++at) {
    run =
        at > 0 && std::equal(page[at], page[at] + tree_.columns(), page[at - 1])
            ? run + 1
            : 0;
    bytes += run == 0   ? tree_.entry_bytes()
             : run == 1 ? 2 * kPostingBytes
                        : kPostingBytes;
  }
  return bytes;
}

// _bt_delete_or_dedup_one_page.
template <Platform P>
void BTreeInserter<P>::MakeRoomOnLeaf(const Located& at, Page& page) {
  const size_t before = page.size();
  size_t kept = 0;
  for (size_t i = 0; i < before; ++i) {
    if (!tree_.IsDead(page[i]) && kept++ != i)
      std::copy_n(page[i], page.stride, page[kept - 1]);
  }
  page.entries.resize(kept * page.stride);
  const size_t bytes = std::min(page.used_bytes, BytesIfMerged(page));
  if (std::exchange(page.used_bytes, bytes) > bytes)
    Log(at, page, kIndexCleanRecord, sizeof(OffsetNumber) * (before - kept));
}

// _bt_split. The new entry is already on the page.
template <Platform P>
void BTreeInserter<P>::Split(const Located& at, Page& page) {
  // Keys that only ever grow would leave every page half empty.
  const size_t percent = page.right != kNoBlock ? 50
                         : page.level > 0
                             ? 70
                             : static_cast<size_t>(tree_.index().fillfactor);
  const size_t kept =
      std::clamp<size_t>(page.size() * percent / 100, 1, page.size() - 1);
  {
    const Located added = tree_.AddPage(backend_, page.level);
    const Hold hold(added.buffer.content(), kExclusive);
    Page& right = tree_.ToChange(added.block);
    right.entries.assign(page[kept], page.entries.data() + page.entries.size());
    std::vector<Datum> separator(page[kept], page[kept] + tree_.columns() + 1);
    if (page.level == 0) {
      const bool parts_one_key =
          std::equal(page[kept], page[kept] + tree_.columns(), page[kept - 1]);
      separator.back() = parts_one_key ? separator.back() & ~Datum{1}
                                       : 2 * IndexKey::kFirstTie;
    }
    if (page.right != kNoBlock) {
      Page& next = tree_.ToChange(page.right);
      const Buffer<P> buffer = tree_.Read(backend_, page.right);
      const Hold next_hold(buffer.content(), kExclusive);
      next.left = added.block;
      buffer.MarkDirty(0);
    }
    right.left = at.block;
    right.right = std::exchange(page.right, added.block);
    right.high_key = std::exchange(page.high_key, std::move(separator));
    page.entries.resize(kept * page.stride);
    page.used_bytes = BytesIfMerged(page);
    right.used_bytes = BytesIfMerged(right);
    Log(at, page, With(kIndexSplitRecord, right.used_bytes),
        tree_.index().entry_bytes);
    right.lsn.set(page.lsn.get());
    added.buffer.MarkDirty(page.lsn.get());
  }
  ++backend_.activity().index_splits;
  InsertIntoParent(at, page);
}

// _bt_insert_parent. Only the holder of the root's lock can make a new root,
// and it has done so before anyone reaches the old one's new sibling.
template <Platform P>
void BTreeInserter<P>::InsertIntoParent(const Located& left, Page& page) {
  const IndexKey separator = tree_.KeyOfEntry(page.high_key.data());
  const size_t level = page.level + 1;
  if (level <= tree_.root_level()) {
    const Locked parent(
        path_[level] != 0
            ? tree_.MoveRight(backend_, separator, path_[level], kExclusive)
            : tree_.Search(backend_, separator, kExclusive, level));
    return InsertOnPage(parent.at, separator, page.right);
  }
  const Located root = tree_.AddPage(backend_, level);
  const Hold hold(root.buffer.content(), kExclusive);
  std::vector<Datum>& entries = tree_.ToChange(root.block).entries;
  entries.assign(tree_.columns(), kNull);
  entries.insert(entries.end(), {2 * IndexKey::kFirstTie, left.block});
  InsertOnPage(root, separator, page.right);
  tree_.SetRoot(root.block, level);
}

template class BTreeInserter<ThisPlatform>;

}  // namespace lwsim::internal
