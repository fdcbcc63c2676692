// A table's page, in a fraction of the real one's 8 kB. It keeps what decides
// visibility and pruning, and the stored columns; free space is reckoned with
// the real sizes.

#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_

#include <algorithm>
#include <cstring>
#include <new>

#include "engine/storage/page.h"
#include "lwsim/xid.h"
#include "plan/catalog.h"
#include "plan/lock_modes.h"
#include "platform/memory.h"

namespace lwsim::internal {

using OffsetNumber = uint16_t;  // From 0.
inline constexpr OffsetNumber kMaxHeapTuplesPerPage = 291;

struct Tid {
  bool operator==(const Tid&) const = default;

  Block block = 0;
  OffsetNumber offset = 0;
};

// A line pointer, with the infomask of the tuple that it points to.
struct ItemId {
  enum State : uint32_t { kUnused, kNormal, kRedirect, kDead };

  static constexpr uint32_t kShortCminMask = 0x3ff;

  RowLockMode mode() const { return static_cast<RowLockMode>(lock_mode); }

  State state : 2 = kUnused;
  uint32_t target : 9 = 0;       // A tuple's slot, or a redirect's offset.
  bool heap_only : 1 = false;    // No index entry points here.
  bool hot_updated : 1 = false;  // Its successor is heap-only.
  bool lock_only : 1 = false;    // xmax has locked it, not replaced it.
  uint32_t lock_mode : 2 = 0;    // xmax's.
  bool is_multi : 1 = false;  // Several have. Then xmax is the updater, if any.
  bool is_speculative : 1 = false;  // ON CONFLICT may yet take it back.
  // Once is_multi, what is left of cmin: enough to tell the present command.
  uint32_t short_cmin : 10 = 0;
  // The hints.
  bool xmin_committed : 1 = false;
  bool xmin_invalid : 1 = false;
  bool xmax_committed : 1 = false;
  bool xmax_invalid : 1 = false;
};
static_assert(sizeof(ItemId) == 4);

// A sum of rows that a lost or a doubled change would alter. It wraps around.
inline uint64_t ChecksumOf(const Datum* row, size_t columns) {
  uint64_t sum = 0;
  for (size_t i = 0; i < columns; ++i)
    sum = sum * 0x9e3779b97f4a7c15 + static_cast<uint64_t>(row[i]);
  return sum;
}

struct HeapLayout {
  // A table that is never read keeps only each page's count and sum, so that
  // the memory of a run that appends to it stays flat.
  HeapLayout(const TableDefinition& table, bool is_read)
      : row_bytes(std::clamp<size_t>(table.row_bytes, 24, kPageSize - 32)),
        logged_row_bytes(std::min(table.logged_row_bytes, row_bytes)),
        reserved_bytes(std::min(
            kPageSize * static_cast<size_t>(100 - table.fillfactor) / 100,
            kPageSize - 32 - row_bytes)),
        columns(table.columns.size()),
        keeps_rows(is_read),
        max_rows(RowsIn(kPageSize)),
        loaded_rows(RowsIn(kPageSize - reserved_bytes)),
        // A full page, and as many redirects.
        max_items(std::clamp<uint32_t>(2 * max_rows + 6, 128,
                                       kMaxHeapTuplesPerPage)) {}

  uint32_t RowsIn(size_t bytes) const {
    return static_cast<uint32_t>((bytes - kPageHeaderBytes) /
                                 (row_bytes + kLinePointerBytes));
  }
  Block MaxBlocks() const {
    return std::min(kMaxBlocks, ~uint32_t{0} / max_items);
  }
  uint32_t Pack(Tid tid) const { return tid.block * max_items + tid.offset; }
  Tid Unpack(uint32_t packed) const {
    return {packed / max_items, static_cast<OffsetNumber>(packed % max_items)};
  }
  Tid LoadedTid(uint64_t position) const {
    return {static_cast<Block>(position / loaded_rows),
            static_cast<OffsetNumber>(position % loaded_rows)};
  }
  uint64_t PositionOf(Tid tid) const {
    return uint64_t{tid.block} * loaded_rows + tid.offset;
  }

  size_t row_bytes;
  size_t logged_row_bytes;
  size_t reserved_bytes;  // What fillfactor keeps for updates.
  size_t columns;
  bool keeps_rows;
  uint32_t max_rows;  // On a page.
  uint32_t loaded_rows;
  uint32_t max_items;
};

// A view of one page. Unless it says otherwise, a member requires the content
// lock: exclusive if it changes anything.
template <Platform P>
class HeapPage {
 public:
  // The columns follow it.
  struct Tuple {
    Plain<P, Xid> xmin;
    Plain<P, Xid> xmax;
    // Packed: its successor, or itself if deleted. In a free slot, the next.
    Plain<P, uint32_t> ctid;
    // cmin, or once is_multi, the MultiXactId.
    Plain<P, uint32_t> cmin_or_multi;
  };

  // The racy fields are those that are tested before taking the lock.
  struct Header {
    Plain<P, Lsn> lsn;
    Racy<P, Xid> prune_xid;  // The oldest that may have left a dead tuple.
    Racy<P, uint16_t> items;
    Racy<P, uint16_t> tuples;
    Racy<P, uint16_t> unused_items;
    // The first free slot plus one, or 0 if the used slots have no gap.
    Plain<P, uint16_t> first_free_slot;
    Racy<P, bool> full;  // An update has found no room.
    Racy<P, bool> all_visible;
    // See PresumedPast. All its rows stay, and only its free space grows.
    Racy<P, bool> has_lost_row;
    Plain<P, bool> owes_prune;
    // Of the rows as loaded; or if rows are not kept, of those added since.
    Plain<P, uint64_t> checksum;
  };

  static size_t Bytes(const HeapLayout& layout) {
    if (!layout.keeps_rows) return sizeof(Header);
    return SlotsOffset(layout) + (layout.max_rows + 1) * SlotBytes(layout);
  }

  // All-zero bytes are an empty page.
  HeapPage(std::byte* bytes, const HeapLayout& layout)
      : bytes_(bytes), layout_(&layout) {}

  // False for a page that is still as it was loaded, and has no storage.
  explicit operator bool() const { return bytes_ != nullptr; }

  // Makes an empty page one that was loaded and vacuumed. This is no work of
  // the server's, so it constructs the fields, which the platform does not see.
  void Load(const LoadedRows& rows, uint64_t first, uint16_t count) const {
    uint64_t checksum = 0;
    if (layout_->keeps_rows) {
      for (size_t column = 0; column < layout_->columns; ++column) {
        rows.FetchColumn(column, first, count, ColumnsOf({}) + column,
                         SlotBytes(*layout_) / sizeof(Datum));
      }
      for (uint16_t i = 0; i < count; ++i) {
        const ItemId loaded = {.state = ItemId::kNormal,
                               .target = i & 0x1ffU,
                               .xmin_committed = true};
        std::construct_at(&item(i), loaded);
        std::construct_at(&tuple(loaded).xmin, kFrozenXid);
        checksum += ChecksumOf(ColumnsOf(loaded), layout_->columns);
      }
    }
    std::construct_at(&header().items, count);
    std::construct_at(&header().tuples, count);
    std::construct_at(&header().all_visible, true);
    std::construct_at(&header().checksum, checksum);
  }

  // After Load, and likewise unseen.
  void Presume(Lsn lsn, bool has_lost_row) const {
    std::construct_at(&header().lsn, lsn);
    std::construct_at(&header().all_visible, false);
    std::construct_at(&header().has_lost_row, has_lost_row);
    std::construct_at(&header().owes_prune, true);
  }

  Header& header() const { return *reinterpret_cast<Header*>(bytes_); }
  // Readers race to set hints here. One may undo another's, which is harmless.
  Racy<P, ItemId>& item(OffsetNumber offset) const {
    return reinterpret_cast<Racy<P, ItemId>*>(bytes_ + sizeof(Header))[offset];
  }
  Tuple& tuple(ItemId item) const { return SlotAt(item.target); }
  const Datum* Columns(ItemId item) const {
    P::NoteRead(ColumnsOf(item), layout_->columns > 0 ? sizeof(Datum) : 0);
    return ColumnsOf(item);
  }

  // These three need no lock, but are exact only with it.
  size_t UsedBytes() const {
    return kPageHeaderBytes + header().items.get() * kLinePointerBytes +
           (header().tuples.get() - size_t{header().has_lost_row.get()}) *
               layout_->row_bytes;
  }
  // PageGetHeapFreeSpace.
  size_t FreeBytes() const {
    // Space is of no use without a line pointer.
    if (header().items.get() >= layout_->max_items &&
        header().unused_items.get() == 0)
      return 0;
    const size_t needed = UsedBytes() + kLinePointerBytes;
    return needed < kPageSize ? kPageSize - needed : 0;
  }
  bool HasRoom(size_t reserved = 0) const {
    return FreeBytes() >= layout_->row_bytes + reserved;
  }

  // PageAddItem. Requires HasRoom. Takes the first unused item, or a new one.
  OffsetNumber Add(ItemId flags, Xid xmin, uint32_t cmin,
                   const Datum* row) const {
    Header& page = header();
    OffsetNumber offset = page.items.get();
    if (const uint16_t unused = page.unused_items.get(); unused > 0) {
      page.unused_items.set(static_cast<uint16_t>(unused - 1));
      for (offset = 0; item(offset).get().state != ItemId::kUnused;) ++offset;
    } else {
      page.items.set(static_cast<uint16_t>(offset + 1));
    }
    uint16_t slot = page.tuples.get();
    page.tuples.set(static_cast<uint16_t>(slot + 1));
    if (!layout_->keeps_rows) {
      page.checksum.set(page.checksum.get() +
                        ChecksumOf(row, layout_->columns));
      return offset;
    }
    if (const uint16_t free = page.first_free_slot.get(); free != 0) {
      slot = static_cast<uint16_t>(free - 1);
      page.first_free_slot.set(static_cast<uint16_t>(SlotAt(slot).ctid.get()));
    }
    if (offset >= layout_->max_items || slot > layout_->max_rows) {
      P::Fail("a heap page is corrupt: two backends changed it at once");
    }
    flags.state = ItemId::kNormal;
    flags.target = slot & 0x1ffU;
    item(offset).set(flags);
    Tuple& added = SlotAt(slot);
    added.xmin.set(xmin);
    added.xmax.set(kInvalidXid);
    added.cmin_or_multi.set(cmin);
    P::NoteWrite(ColumnsOf(flags), layout_->columns > 0 ? sizeof(Datum) : 0);
    std::copy_n(row, layout_->columns, ColumnsOf(flags));
    return offset;
  }

  // Frees the item's tuple, if it has one.
  void Replace(OffsetNumber offset, ItemId replacement) const {
    Header& page = header();
    if (const ItemId old = item(offset).get(); old.state == ItemId::kNormal) {
      tuple(old).ctid.set(page.first_free_slot.get());
      page.first_free_slot.set(static_cast<uint16_t>(old.target + 1));
      page.tuples.set(static_cast<uint16_t>(page.tuples.get() - 1));
    }
    if (replacement.state == ItemId::kUnused) {
      page.unused_items.set(static_cast<uint16_t>(page.unused_items.get() + 1));
    }
    item(offset).set(replacement);
  }

  // PageSetPrunable.
  void SetPrunable(Xid xid) const {
    const Xid oldest = header().prune_xid.get();
    if (oldest == kInvalidXid || XidPrecedes(xid, oldest))
      header().prune_xid.set(xid);
  }

 private:
  static size_t SlotsOffset(const HeapLayout& layout) {
    return sizeof(Header) + AlignTo8(layout.max_items * sizeof(ItemId));
  }
  static size_t SlotBytes(const HeapLayout& layout) {
    return sizeof(Tuple) + layout.columns * sizeof(Datum);
  }
  Tuple& SlotAt(size_t slot) const {
    return *reinterpret_cast<Tuple*>(bytes_ + SlotsOffset(*layout_) +
                                     slot * SlotBytes(*layout_));
  }
  Datum* ColumnsOf(ItemId item) const {
    return reinterpret_cast<Datum*>(&tuple(item) + 1);
  }

  std::byte* bytes_;
  const HeapLayout* layout_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_
