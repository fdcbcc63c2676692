#ifndef LWSIM_LIB_WORKLOAD_QUERY_RUNNER_H_
#define LWSIM_LIB_WORKLOAD_QUERY_RUNNER_H_

#include <map>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "workload/table_scanner.h"

namespace lwsim::internal {

// The executor's nodes above the scans: joins, groups, sorting, LockRows and
// LIMIT.
template <Platform P>
class QueryRunner {
 public:
  // It is given where each source's row is. The values are in the slots.
  using Sink = absl::FunctionRef<bool(std::span<RowId>)>;

  explicit QueryRunner(ExecutionState<P>& state)
      : state_(state), scanner_(state) {}

  TableScanner<P>& scanner() { return scanner_; }

  // For a statement's own query. False if the sink stopped it, or it failed.
  bool Run(const Query& query, std::span<Datum> slots, Sink sink) {
    slots_ = slots;
    if (!run_once_.empty()) run_once_.clear();
    return RunQuery(query, sink);
  }

  // EvalPlanQual: after an outcome other than kOk, locks the newest version of
  // the source's row, and puts it in the slots. Returns whether it still
  // counts.
  bool Recheck(const Query& query, size_t source, TupleOutcome outcome,
               RowLockMode mode, RowId& row);

 private:
  using RowIds = absl::InlinedVector<RowId, 4>;

  bool RunQuery(const Query& query, Sink sink);
  bool Join(const Query& query, size_t depth, RowIds& rows, Sink sink);
  bool Produce(const Source& source, typename TableScanner<P>::Found found);
  bool ProduceFromSubquery(const Source& source,
                           typename TableScanner<P>::Found found);
  bool Group(const Query& query, Sink sink);
  bool Sort(const Query& query, Sink sink);
  bool LockRows(const Query& query, std::span<RowId> rows);
  bool HasRoomFor(size_t values);
  Datum Evaluate(const Expression& expression) {
    return expression.Evaluate(slots_.data(), state_);
  }
  bool Holds(const Expression& expression) {
    return expression.Holds(slots_.data(), state_);
  }

  ExecutionState<P>& state_;
  TableScanner<P> scanner_;
  std::span<Datum> slots_;
  // The rows of a subquery that is run once, by their hash key if it has one.
  struct Kept {
    std::vector<Datum> values;
    std::multimap<Datum, size_t> starts;
  };
  std::map<const Source*, Kept> run_once_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_QUERY_RUNNER_H_
