// Pruning: removing the dead beginnings of a page's HOT chains.
//
// A scan uses a version after it has dropped the content lock, with only a pin.
// So pruning needs the exclusive lock and the only pin, and does not wait for
// either. A busy page often goes unpruned, and its rows move to other pages.

#include <array>
#include <bitset>

#include "engine/access/heap.h"
#include "engine/access/visibility.h"
#include "platform/instantiate.h"

namespace lwsim::internal {
namespace {

// Decides what to do with each line, and changes the page only at the end.
template <Platform P>
class Pruner {
 public:
  Pruner(Backend<P>& backend, const Buffer<P>& buffer, HeapPage<P> page,
         const TableShape& shape)
      : backend_(backend),
        page_(page),
        layout_(shape.layout),
        visibility_(backend, buffer, page, shape.logged) {}

  // Returns the bytes that describe the changes, or 0 if there are none.
  size_t Prune() {
    const LineNumber lines = page_.header().lines.get();
    for (LineNumber number = 0; number < lines; ++number) {
      if (settled_[number]) continue;
      const Line line = page_.line(number).get();
      if (line.state == Line::kVersion && line.heap_only) {
        // The end of a chain, or what an aborted update left outside any.
        if (IsRemovable(visibility_.LivenessOf(number), number) &&
            !line.hot_updated) {
          Decide(number, {.state = Line::kUnused});
        }
      } else if (line.state == Line::kVersion ||
                 line.state == Line::kRedirect) {
        PruneChain(number);
      }
    }
    size_t bytes = 0;
    for (size_t i = 0; i < change_count_; ++i) {
      page_.Replace(changes_[i].number, changes_[i].line);
      bytes += sizeof(LineNumber) *
               (changes_[i].line.state == Line::kRedirect ? 2 : 1);
    }
    page_.header().oldest_deleter.set(oldest_deleter_);
    page_.header().full.set(false);
    return bytes;
  }

 private:
  struct Change {
    LineNumber number;
    Line line;
  };

  void PruneChain(LineNumber root) {
    std::array<LineNumber, kMaxLinesPerPage> chain;
    size_t length = 0;
    size_t dead_length = 0;
    LineNumber number = root;
    if (const Line line = page_.line(root).get();
        line.state == Line::kRedirect) {
      // If its only version has just been removed, it points to nothing.
      if (settled_[line.target]) dead_length = 1;
      chain[length++] = root;
      number = line.target;
    }
    for (Xid previous_xmax = kInvalidXid;
         !settled_[number] && length < chain.size();) {
      const Line line = page_.line(number).get();
      if (line.state != Line::kVersion) break;
      const auto& version = page_.version(line);
      if (previous_xmax != kInvalidXid && version.xmin.get() != previous_xmax) {
        break;
      }
      chain[length++] = number;
      previous_xmax = version.xmax.get();
      const Liveness liveness = visibility_.LivenessOf(number);
      if (IsRemovable(liveness, number)) {
        dead_length = length;
      } else if (liveness != Liveness::kLive) {
        oldest_deleter_ = oldest_deleter_ == kInvalidXid
                              ? previous_xmax
                              : OlderXid(oldest_deleter_, previous_xmax);
      }
      // Past a recently dead version there may yet be a dead one.
      if (liveness < Liveness::kRecentlyDead || !line.hot_updated) break;
      number = layout_.Unpack(version.next.get()).line;
    }
    if (dead_length == 0) return;

    for (size_t i = 1; i < dead_length; ++i) {
      Decide(chain[i], {.state = Line::kUnused});
    }
    // The index points at the root, so its line has to stay.
    if (dead_length == length) {
      Decide(root, {.state = Line::kDead});
    } else {
      Line redirect = {.state = Line::kRedirect};
      redirect.target = chain[dead_length] & 0x1ff;
      Decide(root, redirect);
      settled_[chain[dead_length]] = true;
    }
  }

  bool IsRemovable(Liveness liveness, LineNumber number) {
    if (liveness != Liveness::kDead) return false;
    // For standbys, the server logs the newest XID whose work it removes, and
    // to that end asks whether the version's inserter committed.
    if (const Line line = page_.line(number).get(); !line.xmin_committed) {
      backend_.LookUp(page_.version(line).xmin.get());
    }
    return true;
  }

  void Decide(LineNumber number, Line line) {
    settled_[number] = true;
    changes_[change_count_++] = {number, line};
  }

  Backend<P>& backend_;
  const HeapPage<P> page_;
  const HeapLayout& layout_;
  Visibility<P> visibility_;
  std::bitset<kMaxLinesPerPage> settled_;
  std::array<Change, kMaxLinesPerPage> changes_;
  size_t change_count_ = 0;
  Xid oldest_deleter_ = kInvalidXid;
};

}  // namespace

template <Platform P>
void Heap<P>::MaybePrune(Backend<P>& backend, const Buffer<P>& buffer,
                         Block block) {
  if (!backend.settings().hot) return;
  const HeapPage<P> page = PageAt(block);
  const auto is_crowded = [&] {
    return page.header().full.get() || page.FreeBytes() < kPageSize / 10;
  };
  const Xid oldest_deleter = page.header().oldest_deleter.get();
  if (oldest_deleter == kInvalidXid || !backend.IsRemovable(oldest_deleter) ||
      !is_crowded() || !buffer.TryLockForCleanup()) {
    return;
  }
  if (is_crowded()) {
    const size_t bytes = Pruner<P>(backend, buffer, page, shape_).Prune();
    if (bytes > 0) {
      LogChange(backend, buffer, block, kPruneRecord, bytes);
      ++backend.activity().prunes;
    }
  }
  buffer.content().Unlock(kExclusive);
}

template void Heap<ThisPlatform>::MaybePrune(Backend<ThisPlatform>&,
                                             const Buffer<ThisPlatform>&,
                                             Block);

}  // namespace lwsim::internal
