// MultiXacts: the sets of transactions that have locked one row together.
//
// A row has room for one XID, and others may be reading the set that it names.
// So a set never changes: each newcomer makes a new one, of itself and those
// who are still running. One SLRU has where each set begins, and one the
// members.

#ifndef LWSIM_LIB_ENGINE_XACT_MULTIXACT_H_
#define LWSIM_LIB_ENGINE_XACT_MULTIXACT_H_

#include <algorithm>
#include <span>
#include <vector>

#include "engine/xact/slru.h"
#include "plan/lock_modes.h"

namespace lwsim::internal {

using MultiXactId = uint32_t;

struct MultiXactMember {
  auto operator<=>(const MultiXactMember&) const = default;

  Xid xid;
  RowLockMode mode;
  bool is_update = false;  // It has replaced or deleted the row.
};

template <Platform P>
class MultiXacts {
 public:
  // One connection's side. What it has read it keeps until its transaction
  // ends.
  class Backend {
   public:
    explicit Backend(MultiXacts& shared) : shared_(shared) {}

    // MultiXactIdSetOldestMember: before a lock that could join a set.
    void SetOldestMember() {
      if (std::exchange(may_be_member_, true)) return;
      const Hold hold(shared_.lock_[0], kShared);
      shared_.next_.get();
    }

    // GetMultiXactIdMembers. The result lasts until the next call.
    std::span<const MultiXactMember> MembersOf(MultiXactId multi) {
      for (size_t i = 0; i < std::min(cached_, kCacheSize); ++i) {
        if (cache_[i].multi == multi) return cache_[i].members;
      }
      if (!std::exchange(has_oldest_visible_, true)) {
        const Hold hold(shared_.lock_[0],
                        kExclusive);  // MultiXactIdSetOldestVisible.
        shared_.next_.get();
      }
      std::vector<MultiXactMember>& members = Remember(multi);
      shared_.Read(multi, members);
      return members;
    }

    // MultiXactIdCreateFromMembers. Unless it has made the same set before, it
    // calls `log` between taking the number and recording the members.
    template <class Log>
    MultiXactId Create(std::span<MultiXactMember> members, Log log) {
      std::sort(members.begin(), members.end());
      for (size_t i = 0; i < std::min(cached_, kCacheSize); ++i) {
        if (std::equal(members.begin(), members.end(),
                       cache_[i].members.begin(), cache_[i].members.end()))
          return cache_[i].multi;
      }
      const auto [multi, offset] =
          shared_.Reserve(static_cast<uint32_t>(members.size()));
      log();
      shared_.Record(multi, offset, members);
      Remember(multi).assign(members.begin(), members.end());
      return multi;
    }

    void EndTransaction() {
      may_be_member_ = has_oldest_visible_ = false;
      cached_ = 0;
    }

   private:
    static constexpr size_t kCacheSize = 256;
    struct Cached {
      MultiXactId multi = 0;
      std::vector<MultiXactMember> members;
    };

    std::vector<MultiXactMember>& Remember(MultiXactId multi) {
      if (cached_ == cache_.size() && cached_ < kCacheSize)
        cache_.emplace_back();
      Cached& entry = cache_[cached_++ % kCacheSize];
      entry.multi = multi;
      entry.members.clear();
      return entry.members;
    }

    MultiXacts& shared_;
    std::vector<Cached> cache_;
    size_t cached_ = 0;
    bool may_be_member_ = false;
    bool has_oldest_visible_ = false;
  };

  MultiXacts(const LockChoices& locks, Slru<P>& offsets, Slru<P>& members)
      : lock_(kMultiXactGenLock, locks), offsets_(offsets), members_(members) {
    P::Label(&next_, kCacheLine, "MultiXactState");
  }

 private:
  // A page has the XIDs, and then a byte for the mode of each.
  static constexpr size_t kModesAt =
      4 * size_t{kSlruKinds[kMultiXactMemberSlru].entries_per_page};

  // GetNewMultiXactId. Each set also records where the next begins, so that a
  // reader never waits for that one's maker.
  std::pair<MultiXactId, uint32_t> Reserve(uint32_t count) {
    const Hold hold(lock_[0], kExclusive);
    const MultiXactId multi = next_.get();
    const uint32_t offset = next_offset_.get();
    if (multi == 0) Extend(offsets_, 0);
    Extend(offsets_, multi + 1);
    for (uint32_t i = 0; i < count; ++i) Extend(members_, offset + i);
    next_.set(multi + 1);
    next_offset_.set(offset + count);
    return {multi, offset};
  }

  static void Extend(Slru<P>& slru, uint32_t entry) {
    if (!slru.BeginsPage(entry)) return;
    slru.MakeRoomFor(slru.PageOf(entry));
    slru.ZeroPage(slru.PageOf(entry));
  }

  // Calls visit(page, from, to) for the part of `count` entries that is on each
  // page, under its lock.
  template <class Visit>
  static void ForEachPage(Slru<P>& slru, uint32_t first, uint32_t count,
                          Visit visit) {
    for (uint32_t from = 0, to = 0; from < count; from = to) {
      while (++to < count && !slru.BeginsPage(first + to)) {
      }
      const uint32_t number = slru.PageOf(first + from);
      const Hold hold(slru.LockOf(number), kExclusive);
      visit(number, from, to);
    }
  }

  // RecordNewMultiXact.
  void Record(MultiXactId multi, uint32_t offset,
              std::span<const MultiXactMember> members) {
    const auto count = static_cast<uint32_t>(members.size());
    ForEachPage(
        offsets_, multi, 2, [&](uint32_t number, uint32_t from, uint32_t to) {
          offsets_.Change(number, /*carries_lsn=*/false, [&](auto& page) {
            for (uint32_t i = from; i < to; ++i)
              page.SetWord(offsets_.PlaceOf(multi + i), offset + i * count);
          });
        });
    ForEachPage(
        members_, offset, count,
        [&](uint32_t number, uint32_t from, uint32_t to) {
          members_.Change(number, /*carries_lsn=*/false, [&](auto& page) {
            for (uint32_t i = from; i < to; ++i) {
              const size_t place = members_.PlaceOf(offset + i);
              page.SetWord(place, members[i].xid);
              page.bytes[kModesAt + place].set(
                  static_cast<uint8_t>(static_cast<int>(members[i].mode) << 1 |
                                       (members[i].is_update ? 1 : 0)));
            }
          });
        });
  }

  void Read(MultiXactId multi, std::vector<MultiXactMember>& members) {
    {
      const Hold hold(lock_[0], kShared);
      if (static_cast<int32_t>(next_.get() - multi) <= 0)
        P::Fail("a row names a MultiXact that was never made");
    }
    std::array<uint32_t, 2> bounds{};
    ForEachPage(offsets_, multi, 2,
                [&](uint32_t number, uint32_t from, uint32_t to) {
                  const auto& page = offsets_.ReadExclusively(number);
                  for (uint32_t i = from; i < to; ++i)
                    bounds[i] = page.WordAt(offsets_.PlaceOf(multi + i));
                });
    if (bounds[1] - bounds[0] > uint32_t{1} << 20)
      P::Fail("a MultiXact's offsets are corrupt");
    members.resize(bounds[1] - bounds[0]);
    ForEachPage(members_, bounds[0], bounds[1] - bounds[0],
                [&](uint32_t number, uint32_t from, uint32_t to) {
                  const auto& page = members_.ReadExclusively(number);
                  for (uint32_t i = from; i < to; ++i) {
                    const size_t place = members_.PlaceOf(bounds[0] + i);
                    const uint8_t bits = page.bytes[kModesAt + place].get();
                    members[i] = {page.WordAt(place),
                                  static_cast<RowLockMode>(bits >> 1),
                                  (bits & 1) != 0};
                  }
                });
  }

  const LockArray<P> lock_;
  Slru<P>& offsets_;
  Slru<P>& members_;
  alignas(kCacheLine) Plain<P, MultiXactId> next_;
  Plain<P, uint32_t> next_offset_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_MULTIXACT_H_
