#include "engine/access/table.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
void Table<P>::Open(Backend<P>& backend, RelationAccess access) const {
  backend.LockRelation(heap_.shape().id, access);
  backend.LockRelation(index_.id(), access);
}

template <Platform P>
ScanChoice Table<P>::ChoosePlan() const {
  // The planner's default costs. It takes the present length, and the density
  // that the load's vacuum saw.
  constexpr double kPageCost = 1;
  constexpr double kRowCost = 0.01 + 0.0025;  // To fetch it, and to test it.
  constexpr double kIndexScanCost = 8.27;     // Chiefly two random pages.
  const TableShape& shape = heap_.shape();
  const double rows_per_page =
      static_cast<double>(shape.rows) / shape.LoadedBlocks();
  const double sequential_cost =
      heap_.relation().blocks() * (kPageCost + rows_per_page * kRowCost);
  return shape.layout.stores_keys && sequential_cost < kIndexScanCost
             ? ScanChoice::kSequential
             : ScanChoice::kIndex;
}

template <Platform P>
template <class Use>
absl::Status Table<P>::Find(Backend<P>& backend, ScanChoice plan, Key key,
                            Use use) {
  bool used = false;
  // A later match is the version that `use` has just made.
  const auto use_once = [&](const std::optional<Row>& row) {
    return row && !std::exchange(used, true) ? use(*row) : absl::OkStatus();
  };
  const Relation<P>& relation = heap_.relation();
  if (plan == ScanChoice::kSequential) {
    ++backend.activity().sequential_scans;
    for (Block block = 0, end = relation.blocks(); block < end; ++block) {
      const Buffer<P> buffer = relation.Read(backend, block);
      heap_.MaybePrune(backend, buffer, block);
      LWSIM_RETURN_IF_ERROR(
          use_once(heap_.ScanPage(backend, buffer, block, key)));
    }
  } else {
    auto scan = index_.BeginScan(backend, key);
    std::optional<Buffer<P>> buffer;
    Block block = kNoBlock;
    for (auto& entry : scan.entries) {
      if (std::exchange(block, entry.tid.block) != entry.tid.block) {
        heap_.PrefetchRow(entry.tid);
        buffer.reset();
        buffer = relation.Read(backend, block);
        heap_.MaybePrune(backend, *buffer, block);
      }
      const auto found = heap_.SearchChain(backend, *buffer, entry.tid,
                                           Heap<P>::Reader::kSnapshot);
      entry.is_dead = found.all_dead;
      LWSIM_RETURN_IF_ERROR(use_once(found.row));
    }
    index_.EndScan(backend, scan);
  }
  if (used) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("a snapshot sees no row ", key + 1,
                                          " in ",
                                          std::string(heap_.shape().name)));
}

template <Platform P>
absl::StatusOr<Balance> Table<P>::Select(Backend<P>& backend, ScanChoice plan,
                                         Key key) {
  Balance balance = 0;
  LWSIM_RETURN_IF_ERROR(Find(backend, plan, key, [&](const Row& row) {
    balance = row.balance;
    return absl::OkStatus();
  }));
  return balance;
}

template <Platform P>
absl::Status Table<P>::Update(Backend<P>& backend, ScanChoice plan, Key key,
                              Balance delta, Block& target) {
  return Find(backend, plan, key, [&](const Row& row) {
    const auto updated = heap_.Update(backend, row.tid, key, delta, target);
    if (!updated.ok() || !updated->needs_index_entry) return updated.status();
    return index_.Insert(backend, key, updated->tid);
  });
}

template class Table<ThisPlatform>;

}  // namespace lwsim::internal
