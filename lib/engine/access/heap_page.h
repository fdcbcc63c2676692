// A table's page, in a sixth of the real one's 8 kB. It keeps what decides
// visibility and pruning, and one integer of data; free space is reckoned with
// the real sizes.

#ifndef LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_
#define LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_

#include <cstddef>
#include <cstdint>

#include "engine/storage/page.h"
#include "lwsim/xid.h"
#include "platform/memory.h"
#include "platform/read_batch.h"

namespace lwsim::internal {

using Key = uint32_t;      // From 0.
using Balance = uint32_t;  // Sums wrap around.
using LineNumber = uint16_t;

inline constexpr LineNumber kMaxLinesPerPage = 291;

struct Tid {
  bool operator==(const Tid&) const = default;
  Block block = 0;
  LineNumber line = 0;
};

// A line pointer, with the flags of the version that it points to.
struct Line {
  enum State : uint16_t { kUnused, kVersion, kRedirect, kDead };

  State state : 2 = kUnused;
  uint16_t target : 9 = 0;          // A version's slot, or a redirect's line.
  bool heap_only : 1 = false;       // No index entry points here.
  bool hot_updated : 1 = false;     // Its successor is heap-only.
  bool only_locked : 1 = false;     // xmax has locked it, not replaced it.
  bool xmin_committed : 1 = false;  // The hints.
  bool xmax_committed : 1 = false;
};
static_assert(sizeof(Line) == 2);

struct HeapLayout {
  constexpr size_t RowsPerPage() const {
    return (kPageSize - kPageHeaderBytes) / (row_bytes + kLinePointerBytes);
  }
  constexpr uint32_t Pack(Tid tid) const {
    return tid.block * max_lines + tid.line;
  }
  constexpr Tid Unpack(uint32_t packed) const {
    return {packed / max_lines, static_cast<LineNumber>(packed % max_lines)};
  }

  size_t row_bytes;         // On a real page, with its header and padding.
  size_t logged_row_bytes;  // In a WAL record.
  LineNumber max_lines;
  bool stores_keys;  // Only a sequential scan needs them.
};

// A view of one page. Unless it says otherwise, a member requires the content
// lock: exclusive if it changes anything.
template <Platform P>
class HeapPage {
 public:
  struct Version {
    Plain<P, Xid> xmin;
    Plain<P, Xid> xmax;
    Plain<P, Balance> balance;
    // The packed Tid of its successor, or in a free slot, the next free one.
    Plain<P, uint32_t> next;
  };

  // The racy fields are those that are tested before taking the lock.
  struct Header {
    Plain<P, Lsn> lsn;
    Racy<P, Xid> oldest_deleter;
    Racy<P, uint16_t> lines;
    Racy<P, uint16_t> versions;
    Racy<P, uint16_t> unused_lines;
    // Plus one; 0 if they are all in a row.
    Plain<P, uint16_t> first_free_slot;
    Racy<P, bool> full;  // An update has found no room.
    Racy<P, bool> all_visible;
  };

  static constexpr size_t Bytes(const HeapLayout& layout) {
    return VersionsOffset(layout) +
           AlignTo8(layout.RowsPerPage() *
                    (sizeof(Version) + (layout.stores_keys ? sizeof(Key) : 0)));
  }

  // All-zero bytes are an empty page.
  HeapPage(std::byte* bytes, const HeapLayout& layout)
      : bytes_(bytes), layout_(&layout) {}

  Header& header() const { return *reinterpret_cast<Header*>(bytes_); }
  // Readers race to set hints here. One may undo another's, which is harmless.
  Racy<P, Line>& line(LineNumber number) const {
    return reinterpret_cast<Racy<P, Line>*>(bytes_ + sizeof(Header))[number];
  }
  Version& version(Line line) const { return slots()[line.target]; }
  Key key(Line line) const { return keys()[line.target].get(); }

  // These two need no lock, but are exact only with it.
  size_t UsedBytes() const {
    return kPageHeaderBytes + header().lines.get() * kLinePointerBytes +
           header().versions.get() * layout_->row_bytes;
  }
  size_t FreeBytes() const {
    // Space is of no use without a line to point to it.
    if (header().lines.get() >= layout_->max_lines &&
        header().unused_lines.get() == 0) {
      return 0;
    }
    const size_t needed = UsedBytes() + kLinePointerBytes;
    return needed < kPageSize ? kPageSize - needed : 0;
  }

  bool HasRoom() const { return FreeBytes() >= layout_->row_bytes; }

  // Requires HasRoom. Takes the first unused line, or else a new one.
  LineNumber Add(Line flags, Xid xmin, Key key, Balance balance) const {
    Header& page = header();
    LineNumber number = page.lines.get();
    if (const uint16_t unused = page.unused_lines.get(); unused > 0) {
      page.unused_lines.set(static_cast<uint16_t>(unused - 1));
      ReadBatch<P> reads;
      for (number = 0; reads.Get(line(number)).state != Line::kUnused;)
        ++number;
    } else {
      page.lines.set(static_cast<uint16_t>(number + 1));
    }
    uint16_t slot = page.versions.get();
    page.versions.set(static_cast<uint16_t>(slot + 1));
    if (const uint16_t free = page.first_free_slot.get(); free != 0) {
      slot = static_cast<uint16_t>(free - 1);
      page.first_free_slot.set(static_cast<uint16_t>(slots()[slot].next.get()));
    }
    if (number >= layout_->max_lines || slot >= layout_->RowsPerPage()) {
      P::Fail("a heap page is corrupt: two backends changed it at once");
    }
    flags.state = Line::kVersion;
    flags.target = slot & 0x1ff;
    line(number).set(flags);
    slots()[slot].xmin.set(xmin);
    slots()[slot].xmax.set(kInvalidXid);
    slots()[slot].balance.set(balance);
    if (layout_->stores_keys) keys()[slot].set(key);
    return number;
  }

  // Frees the line's version, if it has one.
  void Replace(LineNumber number, Line replacement) const {
    Header& page = header();
    if (const Line old = line(number).get(); old.state == Line::kVersion) {
      version(old).next.set(page.first_free_slot.get());
      page.first_free_slot.set(static_cast<uint16_t>(old.target + 1));
      page.versions.set(static_cast<uint16_t>(page.versions.get() - 1));
    }
    if (replacement.state == Line::kUnused) {
      page.unused_lines.set(static_cast<uint16_t>(page.unused_lines.get() + 1));
    }
    line(number).set(replacement);
  }

 private:
  static constexpr size_t VersionsOffset(const HeapLayout& layout) {
    return sizeof(Header) + AlignTo8(layout.max_lines * sizeof(Line));
  }
  Version* slots() const {
    return reinterpret_cast<Version*>(bytes_ + VersionsOffset(*layout_));
  }
  Plain<P, Key>* keys() const {
    return reinterpret_cast<Plain<P, Key>*>(slots() + layout_->RowsPerPage());
  }

  std::byte* bytes_;
  const HeapLayout* layout_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HEAP_PAGE_H_
