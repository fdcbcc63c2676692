#ifndef LWSIM_LIB_WORKLOAD_TABLE_SCANNER_H_
#define LWSIM_LIB_WORKLOAD_TABLE_SCANNER_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "engine/access/btree_scan.h"
#include "workload/execution_state.h"

namespace lwsim::internal {

// Where a source's present row is.
struct RowId {
  static constexpr TableId kNone = ~TableId{0};  // The null row of a left join.

  TableId table = kNone;
  Tid tid;
};

// The executor's scan nodes. Each puts a row in the source's slots and calls
// `found`, with the row's page pinned. It then scans on, even by a unique key:
// the executor does not know that there is only one.
template <Platform P>
class TableScanner {
 public:
  using Found = absl::FunctionRef<bool(RowId)>;

  explicit TableScanner(ExecutionState<P>& state)
      : state_(state), backend_(state.backend) {}

  // By the latest snapshot. It may give rows that fail the source's condition.
  bool Scan(const Source& source, Datum* slots, Found found);

  // get_actual_variable_range.
  void Probe(BTree<P>& tree, bool is_backward);

  // check_exclusion_or_unique_constraint: a tuple with the row's key, committed
  // or not.
  typename Heap<P>::ChainResult FindConflict(TableId table, BTree<P>& tree,
                                             const Datum* row);

 private:
  using Scratch = typename ExecutionState<P>::Scratch;

  bool ScanLeaf(const Source& source, TableId table, Datum* slots, Found found);
  bool PrefersSequential(const AccessPath& path, TableId table);
  std::optional<IndexRange> RangeOf(const AccessPath& path, const Datum* slots);
  bool SeqScan(TableId table, std::optional<typename Heap<P>::Key> key,
               Datum* row, Found found);
  bool BitmapScan(TableId table, BTree<P>& tree, const IndexRange& range,
                  Datum* row, Found found);
  // Calls visit(chain) for each entry that leads to a tuple.
  template <class Visit>
  bool IndexScan(TableId table, BTree<P>& tree, const IndexRange& range,
                 const AccessPath& path, typename Heap<P>::Reader reader,
                 Datum* row, Visit visit);

  ExecutionState<P>& state_;
  Backend<P>& backend_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_TABLE_SCANNER_H_
