// The three places where PostgreSQL has kept its backends' XIDs. Sizes and
// offsets are the server's, so that a scan touches as many cache lines, and
// shares them with as many writers. proc_array.cc has the locking rules.
//
// A backend is known by its process number. Each layout has:
//
//   Join, Leave       ProcArrayLock exclusive; if dense, XidGenLock too
//   Publish           XidGenLock
//   Clear             ProcArrayLock exclusive
//   xmin              its owner may set it under ProcArrayLock, or clear it
//   Scan, IsRunning,  ProcArrayLock
//   Horizon

#ifndef LWSIM_LIB_ENGINE_XACT_PROC_ARRAY_LAYOUTS_H_
#define LWSIM_LIB_ENGINE_XACT_PROC_ARRAY_LAYOUTS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "lwsim/proc_array.h"
#include "platform/memory.h"

namespace lwsim::internal {

// `oldest`, or `xid` if that is valid and older.
inline Xid OlderIfValid(Xid oldest, Xid xid) {
  return xid == kInvalidXid ? oldest : OlderXid(oldest, xid);
}

// pgbench has no subtransactions and no vacuum, but a scan pays for looking.
template <Platform P, class T>
[[gnu::always_inline]] inline void ReadZero(const Plain<P, T>& field) {
  if (field.get() != 0) P::Fail("ProcArray: an unused field is set");
}

// The backends' process numbers: first the connected, and then the free.
// `Stored` is as wide as the server's element.
template <Platform P, class Stored>
class Roster {
 public:
  explicit Roster(size_t size) : procs_(size, "ProcArray") {
    for (size_t i = 0; i < size; ++i) procs_[i].set(static_cast<Stored>(i));
  }

  std::span<Plain<P, Stored>> Connected() const {
    return {procs_.begin(), count_.get()};
  }

  std::optional<size_t> Append() {
    const size_t count = count_.get();
    if (count == procs_.size()) return std::nullopt;
    const size_t proc = procs_[count].get();
    count_.set(count + 1);
    return proc;
  }

  // The last fills the gap.
  void Remove(size_t proc) {
    const auto connected = Connected();
    for (auto& place : connected) {
      if (place.get() != proc) continue;
      place.set(connected.back().get());
      connected.back().set(static_cast<Stored>(proc));
      return count_.set(connected.size() - 1);
    }
  }

  // These two keep the connected in ascending order, and call
  // moved(proc, from, to) for each that they move. The joiner is the last, and
  // comes from nowhere.
  template <class Moved>
  std::optional<size_t> InsertSorted(Moved moved) {
    const std::optional<size_t> proc = Append();
    if (!proc) return std::nullopt;
    size_t at = count_.get() - 1;
    for (; at > 0 && procs_[at - 1].get() > *proc; --at) {
      Move(at - 1, at, moved);
    }
    procs_[at].set(static_cast<Stored>(*proc));
    moved(*proc, std::nullopt, at);
    return proc;
  }

  template <class Moved>
  void RemoveSorted(size_t proc, Moved moved) {
    const size_t last = count_.get() - 1;
    size_t at = 0;
    while (procs_[at].get() != proc) ++at;
    for (; at < last; ++at) Move(at + 1, at, moved);
    procs_[last].set(static_cast<Stored>(proc));
    count_.set(last);
  }

 private:
  template <class Moved>
  void Move(size_t from, size_t to, Moved moved) {
    const Stored proc = procs_[from].get();
    procs_[to].set(proc);
    moved(proc, from, to);
  }

  const ObjectArray<P, Plain<P, Stored>> procs_;
  Plain<P, size_t> count_;
};

// 2011: unsorted pointers to these.
template <Platform P>
struct Pgproc {
  using Link = uintptr_t;
  static constexpr const char* kName = "PGPROC";
  static constexpr bool kIsSorted = false;
  static constexpr bool kAlwaysReadsSubxids = true;

  std::array<std::byte, 28> links_and_semaphore;
  Racy<P, Xid> xid;
  Racy<P, Xid> xmin;
  std::array<std::byte, 356> lock_waits;
  Plain<P, int> subxid_count;
  std::array<std::byte, 348> subxids_and_fast_path;
};

// 9.2: sorted indexes into an array of these.
template <Platform P>
struct Pgxact {
  using Link = uint32_t;
  static constexpr const char* kName = "PGXACT";
  static constexpr bool kIsSorted = true;
  static constexpr bool kAlwaysReadsSubxids = false;

  Racy<P, Xid> xid;
  Racy<P, Xid> xmin;
  std::array<std::byte, 3> flags;
  Plain<P, uint8_t> subxid_count;
};

static_assert(sizeof(Pgproc<Native>) == 744 && sizeof(Pgxact<Native>) == 12);

// A record for each process, which stays in its place.
template <Platform P, class Record>
class RecordLayout {
 public:
  explicit RecordLayout(size_t size)
      : records_(size, Record::kName), roster_(size) {}

  std::optional<size_t> Join() {
    return Record::kIsSorted ? roster_.InsertSorted([](auto...) {})
                             : roster_.Append();
  }
  void Leave(size_t proc) {
    Record::kIsSorted ? roster_.RemoveSorted(proc, [](auto...) {})
                      : roster_.Remove(proc);
  }

  void Publish(size_t proc, Xid xid) { records_[proc].xid.set(xid); }
  void Clear(size_t proc) {
    records_[proc].xid.set(kInvalidXid);
    records_[proc].xmin.set(kInvalidXid);
    records_[proc].subxid_count.set(0);
  }
  Racy<P, Xid>& xmin(size_t proc) { return records_[proc].xmin; }

  // Given its xmax, fills in a snapshot's running, xmin and global_xmin.
  void Scan(size_t self, Snapshot& snapshot) const {
    const Record* const records = records_.begin();
    const Xid xmax = snapshot.xmax;
    Xid xmin = xmax;
    Xid global_xmin = xmax;
    for (const auto& place : roster_.Connected()) {
      const size_t proc = place.get();
      const Record& record = records[proc];
      global_xmin = OlderIfValid(global_xmin, record.xmin.get());
      if (const Xid xid = record.xid.get(); xid != kInvalidXid) {
        if (!XidPrecedes(xid, xmax)) continue;
        if (proc != self) snapshot.running.push_back(xid);
        xmin = OlderXid(xmin, xid);
      } else if (!Record::kAlwaysReadsSubxids) {
        continue;
      }
      if (proc != self) ReadZero(record.subxid_count);
    }
    snapshot.xmin = xmin;
    snapshot.global_xmin = OlderXid(global_xmin, xmin);
  }

  bool IsRunning(Xid xid) const {
    for (const auto& place : roster_.Connected()) {
      if (records_[place.get()].xid.get() == xid) return true;
    }
    return false;
  }

  // The least of `oldest` and every XID and xmin.
  Xid Horizon(Xid oldest) const {
    for (const auto& place : roster_.Connected()) {
      const Record& record = records_[place.get()];
      oldest = OlderIfValid(oldest, record.xid.get());
      oldest = OlderIfValid(oldest, record.xmin.get());
    }
    return oldest;
  }

 private:
  const ObjectArray<P, Record> records_;
  Roster<P, typename Record::Link> roster_;
};

// 14: gapless arrays, in the roster's order. An XID is published under
// XidGenLock and cleared under ProcArrayLock, and either would be lost if its
// entry were moving. So entries move only under both.
template <Platform P>
class DenseLayout {
 public:
  explicit DenseLayout(size_t size)
      : procs_(size, "PGPROC"),
        xids_(size, "ProcGlobal->xids"),
        subxid_states_(size, "ProcGlobal->subxidStates"),
        status_flags_(size, "ProcGlobal->statusFlags"),
        roster_(size) {}

  std::optional<size_t> Join() { return roster_.InsertSorted(Mover()); }
  void Leave(size_t proc) { roster_.RemoveSorted(proc, Mover()); }

  void Publish(size_t proc, Xid xid) {
    xids_[procs_[proc].offset.get()].set(xid);
  }
  // It leaves the other two arrays alone, so that their lines stay shared.
  void Clear(size_t proc) {
    Publish(proc, kInvalidXid);
    procs_[proc].xmin.set(kInvalidXid);
  }
  Racy<P, Xid>& xmin(size_t proc) { return procs_[proc].xmin; }

  // Reads no xmin, and so leaves global_xmin as it is.
  void Scan(size_t self, Snapshot& snapshot) const {
    const size_t own = procs_[self].offset.get();
    const size_t count = roster_.Connected().size();
    const Xid xmax = snapshot.xmax;
    Xid xmin = xmax;
    for (size_t at = 0; at < count; ++at) {
      const Xid xid = xids_[at].get();
      if (xid == kInvalidXid || !XidPrecedes(xid, xmax)) continue;
      xmin = OlderXid(xmin, xid);
      if (at == own) continue;
      ReadZero(status_flags_[at]);
      snapshot.running.push_back(xid);
      ReadZero(subxid_states_[at]);
    }
    snapshot.xmin = xmin;
  }

  bool IsRunning(Xid xid) const {
    return std::any_of(xids_.begin(),
                       xids_.begin() + roster_.Connected().size(),
                       [xid](const auto& other) { return other.get() == xid; });
  }

  Xid Horizon(Xid oldest) const {
    const auto connected = roster_.Connected();
    for (size_t at = 0; at < connected.size(); ++at) {
      ReadZero(status_flags_[at]);
      oldest = OlderIfValid(oldest, xids_[at].get());
      oldest = OlderIfValid(oldest, procs_[connected[at].get()].xmin.get());
    }
    return oldest;
  }

 private:
  // What matters is that no two share a line.
  struct Proc {
    Racy<P, Xid> xmin;
    Plain<P, uint32_t> offset;  // Into the arrays. Either lock pins it.
    std::array<std::byte, 872> the_rest;
  };

  auto Mover() {
    return [this](size_t proc, std::optional<size_t> from, size_t to) {
      xids_[to].set(from ? xids_[*from].get() : kInvalidXid);
      subxid_states_[to].set(0);
      status_flags_[to].set(0);
      procs_[proc].offset.set(static_cast<uint32_t>(to));
    };
  }

  const ObjectArray<P, Proc> procs_;
  const ObjectArray<P, Racy<P, Xid>> xids_;
  const ObjectArray<P, Plain<P, uint16_t>> subxid_states_;
  const ObjectArray<P, Plain<P, uint8_t>> status_flags_;
  Roster<P, uint32_t> roster_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_PROC_ARRAY_LAYOUTS_H_
