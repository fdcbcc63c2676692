// The three places where PostgreSQL has kept its backends' XIDs. Sizes and
// offsets are the server's, so that a scan touches as many cache lines, and
// shares them with as many writers. proc_array.cc has the locking rules.
//
// A backend is known by its process number. Each layout has:
//
//   Join, Leave       ProcArrayLock exclusive; if dense, XidGenLock too
//   Publish,          XidGenLock
//   SetSubxidCount    or, to lower the count, ProcArrayLock exclusive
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
#include "platform/read_batch.h"

namespace lwsim::internal {

// The oldest of some normal XIDs, none of them 2^31 from the first. It has no
// branches, since in a scan none could be predicted.
class OldestXid {
 public:
  explicit OldestXid(Xid first) : first_(first) {}

  // Ignores kInvalidXid. Returns whether `xid` precedes the first.
  bool Add(Xid xid) {
    const auto offset = static_cast<int32_t>(
        (xid - first_) & (0 - static_cast<Xid>(xid != kInvalidXid)));
    least_offset_ = std::min(least_offset_, offset);
    return offset < 0;
  }
  Xid get() const { return first_ + static_cast<Xid>(least_offset_); }

 private:
  const Xid first_;
  int32_t least_offset_ = 0;
};

// Vacuum holds no snapshot here, and so needs no flag; but a scan pays for
// reading the flags. `fields` is all that it read of them, or-ed together.
template <Platform P>
void CheckUnused(int fields) {
  if (fields != 0) P::Fail("ProcArray: an unused field is set");
}

// ProcArrayStruct's pgprocnos: the process numbers of the connected backends,
// and then the free ones. `Stored` is as wide as the server's element.
template <Platform P, class Stored>
class Pgprocnos {
 public:
  explicit Pgprocnos(size_t size) : procs_(size, "ProcArray") {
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

  // Moves the last connected backend into the gap.
  void Remove(size_t proc) {
    const auto connected = Connected();
    for (auto& place : connected) {
      if (place.get() != proc) continue;
      place.set(connected.back().get());
      connected.back().set(static_cast<Stored>(proc));
      return count_.set(connected.size() - 1);
    }
  }

  // ProcArrayAdd and ProcArrayRemove from 9.2, which keep the connected in
  // ascending order. They call moved(proc, from, to) for each entry that moves,
  // and last, with no `from`, for a backend that joins.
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

// 2011: the ProcArray is an unsorted array of pointers to PGPROCs.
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
  Racy<P, int> subxid_count;
  std::array<std::byte, 348> subxids_and_fast_path;
};

// 9.2: pgprocnos is sorted, and indexes an array of PGXACTs.
template <Platform P>
struct Pgxact {
  using Link = uint32_t;
  static constexpr const char* kName = "PGXACT";
  static constexpr bool kIsSorted = true;
  static constexpr bool kAlwaysReadsSubxids = false;

  Racy<P, Xid> xid;
  Racy<P, Xid> xmin;
  std::array<std::byte, 3> flags;
  Racy<P, uint8_t> subxid_count;
};

static_assert(sizeof(Pgproc<Native>) == 744 && sizeof(Pgxact<Native>) == 12);

// A record for each process, which stays in its place.
template <Platform P, class Record>
class RecordLayout {
 public:
  explicit RecordLayout(size_t size)
      : records_(size, Record::kName), pgprocnos_(size) {}

  std::optional<size_t> Join() {
    return Record::kIsSorted ? pgprocnos_.InsertSorted([](auto...) {})
                             : pgprocnos_.Append();
  }
  void Leave(size_t proc) {
    Record::kIsSorted ? pgprocnos_.RemoveSorted(proc, [](auto...) {})
                      : pgprocnos_.Remove(proc);
  }

  void Publish(size_t proc, Xid xid) { records_[proc].xid.set(xid); }
  void Clear(size_t proc) {
    records_[proc].xid.set(kInvalidXid);
    records_[proc].xmin.set(kInvalidXid);
    records_[proc].subxid_count.set(0);
  }
  Racy<P, Xid>& xmin(size_t proc) { return records_[proc].xmin; }

  // GetSnapshotData's loop. Given its xmax, fills in a snapshot's running, xmin
  // and global_xmin. Returns whether any of those has subtransactions.
  bool Scan(size_t self, Snapshot& snapshot) const {
    const Record* const records = records_.begin();
    const auto connected = pgprocnos_.Connected();
    snapshot.running.resize(connected.size());
    Xid* running_end = snapshot.running.data();
    OldestXid xmin(snapshot.xmax);
    OldestXid global_xmin(snapshot.xmax);
    int subxids = 0;
    for (ReadBatch<P> reads; const auto& place : connected) {
      const size_t proc = reads.Get(place, 1);
      const Record& record = records[proc];
      global_xmin.Add(reads.Get(record.xmin));
      const Xid xid = reads.Get(record.xid);
      const bool is_running = xmin.Add(xid);
      const bool is_other = proc != self;
      *running_end = xid;
      running_end += is_running & is_other;
      const bool reads_subxids =
          is_running | (Record::kAlwaysReadsSubxids && xid == kInvalidXid);
      subxids |= reads.GetIf(reads_subxids & is_other, record.subxid_count);
    }
    snapshot.running.resize(
        static_cast<size_t>(running_end - snapshot.running.data()));
    snapshot.xmin = xmin.get();
    global_xmin.Add(snapshot.xmin);
    snapshot.global_xmin = global_xmin.get();
    return subxids != 0;
  }

  void SetSubxidCount(size_t proc, uint8_t count) {
    records_[proc].subxid_count.set(count);
  }

  // Calls visit(proc, xid, count) for each that has subtransactions.
  template <class Visit>
  void ForEachWithSubxids(Visit visit) const {
    for (const auto& place : pgprocnos_.Connected()) {
      const size_t proc = place.get();
      if (const int count = records_[proc].subxid_count.get(); count != 0)
        visit(proc, records_[proc].xid.get(), count);
    }
  }

  bool IsRunning(Xid xid) const {
    const Record* const records = records_.begin();
    const auto connected = pgprocnos_.Connected();
    for (ReadBatch<P> reads; const auto& place : connected) {
      if (reads.Get(records[reads.Get(place, 1)].xid) == xid) return true;
    }
    return false;
  }

  // GetOldestXmin: the least of `xmax` and every XID and xmin.
  Xid Horizon(Xid xmax) const {
    const auto connected = pgprocnos_.Connected();
    OldestXid oldest(xmax);
    for (ReadBatch<P> reads; const auto& place : connected) {
      const Record& record = records_[reads.Get(place, 1)];
      oldest.Add(reads.Get(record.xid));
      oldest.Add(reads.Get(record.xmin));
    }
    return oldest.get();
  }

 private:
  const ObjectArray<P, Record> records_;
  Pgprocnos<P, typename Record::Link> pgprocnos_;
};

// 14: gapless arrays, in the order of pgprocnos. An XID is published under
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
        pgprocnos_(size) {}

  std::optional<size_t> Join() { return pgprocnos_.InsertSorted(Mover()); }
  void Leave(size_t proc) { pgprocnos_.RemoveSorted(proc, Mover()); }

  void Publish(size_t proc, Xid xid) {
    xids_[procs_[proc].offset.get()].set(xid);
  }
  // It leaves the other two arrays alone, so that their lines stay shared.
  void Clear(size_t proc) {
    Publish(proc, kInvalidXid);
    procs_[proc].xmin.set(kInvalidXid);
  }
  Racy<P, Xid>& xmin(size_t proc) { return procs_[proc].xmin; }

  // GetSnapshotData's loop. It reads no xmin, and so leaves global_xmin alone.
  bool Scan(size_t self, Snapshot& snapshot) const {
    const size_t own = procs_[self].offset.get();
    const size_t count = pgprocnos_.Connected().size();
    const auto* const xids = xids_.begin();
    const auto* const status_flags = status_flags_.begin();
    const auto* const subxid_states = subxid_states_.begin();
    snapshot.running.resize(count);
    Xid* running_end = snapshot.running.data();
    OldestXid xmin(snapshot.xmax);
    int unused = 0;
    int subxids = 0;
    {
      ReadBatch<P> reads;
      for (size_t at = 0; at < count; ++at) {
        const Xid xid = reads.Get(xids[at]);
        const bool is_listed = xmin.Add(xid) & (at != own);
        *running_end = xid;
        running_end += is_listed;
        unused |= reads.GetIf(is_listed, status_flags[at], 1);
        subxids |= reads.GetIf(is_listed, subxid_states[at], 2);
      }
    }
    CheckUnused<P>(unused);
    snapshot.running.resize(
        static_cast<size_t>(running_end - snapshot.running.data()));
    snapshot.xmin = xmin.get();
    return subxids != 0;
  }

  void SetSubxidCount(size_t proc, uint8_t count) {
    subxid_states_[procs_[proc].offset.get()].set(count);
  }

  template <class Visit>
  void ForEachWithSubxids(Visit visit) const {
    const auto connected = pgprocnos_.Connected();
    for (size_t at = 0; at < connected.size(); ++at) {
      if (const int count = subxid_states_[at].get(); count != 0)
        visit(connected[at].get(), xids_[at].get(), count);
    }
  }

  bool IsRunning(Xid xid) const {
    const std::span xids(xids_.begin(), pgprocnos_.Connected().size());
    for (ReadBatch<P> reads; const auto& other : xids) {
      if (reads.Get(other) == xid) return true;
    }
    return false;
  }

  // ComputeXidHorizons.
  Xid Horizon(Xid xmax) const {
    const auto connected = pgprocnos_.Connected();
    OldestXid oldest(xmax);
    int unused = 0;
    {
      ReadBatch<P> reads;
      for (size_t at = 0; at < connected.size(); ++at) {
        unused |= reads.Get(status_flags_[at]);
        oldest.Add(reads.Get(xids_[at], 1));
        const size_t proc = reads.Get(connected[at], 2);
        oldest.Add(reads.Get(procs_[proc].xmin, 3));
      }
    }
    CheckUnused<P>(unused);
    return oldest.get();
  }

 private:
  // PGPROC, which is so large that no two xmins share a cache line.
  struct Proc {
    Racy<P, Xid> xmin;
    Plain<P, uint32_t> offset;  // Into the arrays. Either lock pins it.
    std::array<std::byte, 872> the_rest;
  };

  auto Mover() {
    return [this](size_t proc, std::optional<size_t> from, size_t to) {
      xids_[to].set(from ? xids_[*from].get() : kInvalidXid);
      subxid_states_[to].set(from ? subxid_states_[*from].get() : 0);
      status_flags_[to].set(0);
      procs_[proc].offset.set(static_cast<uint32_t>(to));
    };
  }

  const ObjectArray<P, Proc> procs_;
  const ObjectArray<P, Racy<P, Xid>> xids_;
  const ObjectArray<P, Racy<P, uint16_t>> subxid_states_;
  const ObjectArray<P, Plain<P, uint8_t>> status_flags_;
  Pgprocnos<P, uint32_t> pgprocnos_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_PROC_ARRAY_LAYOUTS_H_
