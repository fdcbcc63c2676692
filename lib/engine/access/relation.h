#ifndef LWSIM_LIB_ENGINE_ACCESS_RELATION_H_
#define LWSIM_LIB_ENGINE_ACCESS_RELATION_H_

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/exceptions.h"
#include "engine/backend.h"

namespace lwsim::internal {

// A table's file: how long it is, and how a backend finds room in it. Without
// vacuum the free space map never learns of any room, so a backend fills a page
// and then adds one of its own.
template <Platform P>
class Relation {
 public:
  // A page that is pinned, and locked exclusively.
  struct Place {
    Block block;
    Buffer<P> buffer;
    bool is_new;
  };

  // A page that must be locked along with the one that is found.
  struct Companion {
    Block block;
    const Buffer<P>& buffer;
  };

  Relation(std::string_view name, RelationId id, bool logged, Block blocks,
           Block max_blocks)
      : name_(name),
        id_(id),
        logged_(logged),
        max_blocks_(max_blocks),
        blocks_(blocks) {}

  RelationId id() const { return id_; }
  bool logged() const { return logged_; }
  Block max_blocks() const { return max_blocks_; }
  // A page is empty until it is changed under its lock, so this orders nothing.
  Block blocks() const { return blocks_.get(); }

  Buffer<P> Read(Backend<P>& backend, Block block) const {
    return backend.Read({id_, Fork::kMain, block});
  }

  // `target` is the backend's memory of the last page that had room. On
  // success the companion, which must be unlocked, is locked too. `pages` is
  // the GrowingArray that holds the contents.
  template <class Pages, class HasRoom>
  absl::StatusOr<Place> FindRoom(Backend<P>& backend, const Pages& pages,
                                 Block& target, const Companion* companion,
                                 HasRoom has_room) {
    if (target == kNoBlock) {
      VisitMap(backend, Fork::kFreeSpaceMap, kMapRoot, kShared);
      target = blocks() - 1;  // kNoBlock if there is none.
    }
    if (target != kNoBlock) {
      Buffer<P> buffer = Read(backend, target);
      // In block order, or two updates could deadlock.
      const bool before = companion != nullptr && companion->block < target;
      const bool after = companion != nullptr && companion->block > target;
      if (before) companion->buffer.content().Lock(kExclusive);
      buffer.content().Lock(kExclusive);
      if (after) companion->buffer.content().Lock(kExclusive);
      if (has_room(target)) return Place{target, std::move(buffer), false};
      buffer.content().Unlock(kExclusive);
      if (before || after) companion->buffer.content().Unlock(kExclusive);

      VisitMap(backend, Fork::kFreeSpaceMap,
               kFirstMapLeaf + target / kBlocksPerFreeSpacePage, kExclusive);
      VisitMap(backend, Fork::kFreeSpaceMap, kMapRoot, kShared);
    }
    return Extend(backend, pages, target, companion);
  }

  // The first change to a page since the load's vacuum clears its bit.
  Buffer<P> ReadVisibilityMap(Backend<P>& backend, Block block) const {
    constexpr Block kBlocksPerPage = (kPageSize - kPageHeaderBytes) * 8;
    return backend.Read({id_, Fork::kVisibilityMap, block / kBlocksPerPage});
  }

 private:
  static constexpr Block kMapRoot = 0;
  static constexpr Block kFirstMapLeaf = 2;
  static constexpr Block kBlocksPerFreeSpacePage = 4069;

  void VisitMap(Backend<P>& backend, Fork fork, Block block, LockMode mode) {
    const Buffer<P> buffer = backend.Read({id_, fork, block});
    const Hold hold(buffer.content(), mode);
  }

  template <class Pages>
  absl::Status MakeRoom(const Pages& pages, Block block) const {
    if (block == max_blocks_) {
      return absl::ResourceExhaustedError(
          name_ + " has grown to its limit of " + std::to_string(block) +
          " pages; there is no vacuum to reclaim them");
    }
    return UnlessOutOfMemory([&] {
      pages.MakeRoomFor(block);
      return absl::OkStatus();
    });
  }

  template <class Pages>
  absl::StatusOr<Place> Extend(Backend<P>& backend, const Pages& pages,
                               Block& target, const Companion* companion) {
    backend.locks().Acquire(LockPurpose::kExtension, id_);
    const Block block = blocks();
    if (absl::Status room = MakeRoom(pages, block); !room.ok()) {
      backend.locks().Release(LockPurpose::kExtension);
      return room;
    }
    Buffer<P> buffer = backend.ReadNew({id_, Fork::kMain, block});
    if (companion != nullptr) companion->buffer.content().Lock(kExclusive);
    buffer.content().Lock(kExclusive);
    blocks_.set(block + 1);
    backend.locks().Release(LockPurpose::kExtension);
    target = block;
    return Place{block, std::move(buffer), true};
  }

  const std::string name_;
  const RelationId id_;
  const bool logged_;
  const Block max_blocks_;
  alignas(kCacheLine) Racy<P, Block> blocks_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_RELATION_H_
