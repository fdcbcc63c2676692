#ifndef LWSIM_LIB_ENGINE_ACCESS_HISTORY_H_
#define LWSIM_LIB_ENGINE_ACCESS_HISTORY_H_

#include <cstdint>

#include "absl/status/status.h"
#include "base/status_macros.h"
#include "engine/access/heap.h"
#include "engine/access/relation.h"
#include "platform/growing_array.h"

namespace lwsim::internal {

// pgbench_history, which is written and never read. So that memory stays flat,
// a page keeps only the number of its rows and the sum of their deltas.
template <Platform P>
class History {
 public:
  History(RelationId id, bool logged)
      : relation_("pgbench_history", id, logged, 0, kMaxBlocks),
        pages_({.limit = relation_.max_blocks(), .initial = 1},
               "pgbench_history") {}

  void Open(Backend<P>& backend) const {
    backend.LockRelation(relation_.id(), RelationAccess::kWrite);
  }

  // `target` is the backend's, for Relation::FindRoom.
  absl::Status Insert(Backend<P>& backend, Balance delta, Block& target) {
    LWSIM_RETURN_IF_ERROR(backend.AssignXid());
    const auto place = relation_.FindRoom(
        backend, pages_, target, nullptr, [this](Block block) {
          return pages_[block].rows.get() < kLayout.RowsPerPage();
        });
    if (!place.ok()) return place.status();
    Page& page = pages_[place->block];
    const uint32_t rows = page.rows.get() + 1;
    page.rows.set(rows);
    page.sum.set(page.sum.get() + delta);
    if (relation_.logged()) {
      const size_t used_bytes =
          kPageHeaderBytes + rows * (kLayout.row_bytes + kLinePointerBytes);
      page.lsn.set(
          backend.Log(kInsertRecord,
                      {PageChange(place->is_new ? kNewPageLsn : page.lsn.get(),
                                  used_bytes, kLayout.logged_row_bytes)}));
    }
    place->buffer.MarkDirty(page.lsn.get());
    place->buffer.content().Unlock(kExclusive);
    return absl::OkStatus();
  }

  // Requires that every transaction has committed.
  typename Heap<P>::Totals Sum() const {
    typename Heap<P>::Totals totals;
    for (Block block = 0; block < relation_.blocks(); ++block) {
      totals.rows += pages_[block].rows.get();
      totals.balance += pages_[block].sum.get();
    }
    return totals;
  }

 private:
  static constexpr HeapLayout kLayout = {.row_bytes = 48,
                                         .logged_row_bytes = 30,
                                         .max_lines = kMaxLinesPerPage,
                                         .stores_keys = false};

  struct Page {
    Plain<P, Lsn> lsn;
    Plain<P, uint32_t> rows;
    Plain<P, Balance> sum;
  };

  Relation<P> relation_;
  const GrowingArray<P, Page, 16> pages_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_HISTORY_H_
