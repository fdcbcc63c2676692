#include "engine/access/heap.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/access/visibility.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Heap<P>::Heap(const TableShape& shape)
    : shape_(shape),
      relation_(shape.name, shape.id, shape.logged, shape.LoadedBlocks(),
                2 * shape.LoadedBlocks() + (1 << 19)),
      pages_({.limit = relation_.max_blocks(),
              .initial = relation_.blocks(),
              .width = HeapPage<P>::Bytes(shape.layout)},
             shape.name) {
  // Without keys, all the full pages start alike.
  const Block alike =
      shape.layout.stores_keys
          ? 0
          : static_cast<Block>(shape.rows / shape.layout.RowsPerPage());
  std::vector<std::byte> image(HeapPage<P>::Bytes(shape.layout));
  LoadRows({image.data(), shape_.layout}, 0);
  // On real threads a page fault would count as the server's time, so there a
  // table of the usual size is loaded at once.
  const bool loads_all = !P::kClockIsFree &&
                         image.size() * relation_.blocks() <= kMostLoadedAtOnce;
  unloaded_ = std::make_unique<UnloadedPages>(alike, std::move(image));
  if (loads_all) pages_.Prefault(relation_.blocks());
  for (Block block = loads_all ? 0 : alike; block < relation_.blocks();
       ++block) {
    const HeapPage<P> page = PageAt(block);
    if (block >= alike) LoadRows(page, block);
  }
}

template <Platform P>
void Heap<P>::LoadRows(HeapPage<P> page, Block block) const {
  const auto per_page = static_cast<Key>(shape_.layout.RowsPerPage());
  const Key end = std::min((block + 1) * per_page, shape_.rows);
  page.header().all_visible.set(true);
  for (Key key = block * per_page; key < end; ++key) {
    page.Add({.xmin_committed = true}, kFrozenXid, key, 0);
  }
}

template <Platform P>
Tid Heap<P>::LoadedTid(Key key) const {
  const auto per_page = static_cast<Key>(shape_.layout.RowsPerPage());
  return {key / per_page, static_cast<LineNumber>(key % per_page)};
}

template <Platform P>
typename Heap<P>::ChainResult Heap<P>::SearchChain(Backend<P>& backend,
                                                   const Buffer<P>& buffer,
                                                   Tid root, Reader reader) {
  const HeapPage<P> page = PageAt(root.block);
  const Hold hold(buffer.content(), kShared);
  Visibility<P> visibility(backend, buffer, page, shape_.logged);
  // Without HOT, as in 7.2, index entries are never killed either.
  ChainResult result = {.row = std::nullopt,
                        .all_dead = backend.settings().hot};
  LineNumber number = root.line;
  if (const Line line = page.line(number).get();
      line.state == Line::kRedirect) {
    number = line.target;
  }
  for (Xid previous_xmax = kInvalidXid;;) {
    const Line line = page.line(number).get();
    if (line.state != Line::kVersion) break;
    const auto& version = page.version(line);
    // If the updater aborted, its line may have been pruned and reused.
    if (previous_xmax != kInvalidXid && version.xmin.get() != previous_xmax) {
      break;
    }
    if (reader == Reader::kSnapshot ? visibility.IsVisible(number)
                                    : visibility.IsVisibleDirty(number)) {
      return {Row{{root.block, number}, version.balance.get()}};
    }
    result.all_dead = result.all_dead && visibility.IsDeadToAll(number);
    if (!line.hot_updated) break;
    previous_xmax = version.xmax.get();
    number = shape_.layout.Unpack(version.next.get()).line;
  }
  return result;
}

template <Platform P>
std::optional<Row> Heap<P>::ScanPage(Backend<P>& backend,
                                     const Buffer<P>& buffer, Block block,
                                     Key key) {
  const HeapPage<P> page = PageAt(block);
  const Hold hold(buffer.content(), kShared);
  Visibility<P> visibility(backend, buffer, page, shape_.logged);
  std::optional<Row> row;
  for (LineNumber number = 0, end = page.header().lines.get(); number < end;
       ++number) {
    const Line line = page.line(number).get();
    if (line.state == Line::kVersion && visibility.IsVisible(number) &&
        page.key(line) == key) {
      row = {{block, number}, page.version(line).balance.get()};
    }
  }
  return row;
}

template <Platform P>
void Heap<P>::LogChange(Backend<P>& backend, const Buffer<P>& buffer,
                        Block block, RecordType type, size_t change_bytes) {
  Lsn lsn = 0;
  if (shape_.logged) {
    const HeapPage<P> page = PageAt(block);
    lsn = backend.Log(type, {PageChange(page.header().lsn.get(),
                                        page.UsedBytes(), change_bytes)});
    page.header().lsn.set(lsn);
  }
  buffer.MarkDirty(lsn);
}

template <Platform P>
typename Heap<P>::Totals Heap<P>::Sum() const {
  const size_t rows_per_page = shape_.layout.RowsPerPage();
  Totals totals;
  for (Block block = 0; block < relation_.blocks(); ++block) {
    if (unloaded_->Contains(block)) {
      totals.rows += rows_per_page;
      continue;
    }
    const HeapPage<P> page = PageAt(block);
    for (LineNumber number = 0, end = page.header().lines.get(); number < end;
         ++number) {
      const Line line = page.line(number).get();
      if (line.state != Line::kVersion) continue;
      const auto& version = page.version(line);
      if (version.xmax.get() != kInvalidXid && !line.only_locked) continue;
      ++totals.rows;
      totals.balance += version.balance.get();
    }
  }
  return totals;
}

template class Heap<ThisPlatform>;

}  // namespace lwsim::internal
