#ifndef LWSIM_LIB_ENGINE_ACCESS_TABLE_H_
#define LWSIM_LIB_ENGINE_ACCESS_TABLE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "config/settings.h"
#include "engine/access/heap.h"
#include "engine/access/index.h"

namespace lwsim::internal {

// A heap with its primary key, and the statements that find a row by that key.
// They read by the backend's latest snapshot.
template <Platform P>
class Table {
 public:
  explicit Table(const TableShape& shape) : heap_(shape), index_(heap_) {}

  const Heap<P>& heap() const { return heap_; }
  const Index<P>& index() const { return index_; }

  // Locks the table and its index, as parsing and planning do.
  void Open(Backend<P>& backend, RelationAccess access) const;

  // The cheaper plan at the table's present length. Never kAuto.
  ScanChoice ChoosePlan() const;

  absl::StatusOr<Balance> Select(Backend<P>& backend, ScanChoice plan, Key key);

  // `target` is the backend's, for Relation::FindRoom.
  absl::Status Update(Backend<P>& backend, ScanChoice plan, Key key,
                      Balance delta, Block& target);

 private:
  // Calls use(row) while the scan has the row's page pinned, and then scans on:
  // the executor does not know that there is only one.
  template <class Use>
  absl::Status Find(Backend<P>& backend, ScanChoice plan, Key key, Use use);

  Heap<P> heap_;
  Index<P> index_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_TABLE_H_
