#include "workload/query_runner.h"

#include <numeric>

#include "platform/instantiate.h"

namespace lwsim::internal {

// One aggregate of one group.
struct Accumulator {
  using Kind = Query::Aggregate::Kind;

  void Add(Kind kind, Datum input) {
    if (input == kNull) return;
    const auto sum = static_cast<Datum>(static_cast<uint64_t>(value) +
                                        static_cast<uint64_t>(input));
    value = count++ == 0         ? input
            : kind == Kind::kMin ? std::min(value, input)
            : kind == Kind::kMax ? std::max(value, input)
                                 : sum;
  }
  Datum Result(Kind kind) const {
    if (kind == Kind::kCount) return count;
    return kind == Kind::kAverage && count > 0 ? value / count : value;
  }

  Datum value = kNull;
  Datum count = 0;
};

template <Platform P>
bool QueryRunner<P>::HasRoomFor(size_t values) {
  return values < size_t{1} << 26 ||
         state_.Check(absl::ResourceExhaustedError(
             "it sorts, groups or hashes more than 512 MB of rows"));
}

template <Platform P>
bool QueryRunner<P>::RunQuery(const Query& query, Sink sink) {
  Datum to_skip = query.offset ? Evaluate(*query.offset) : 0;
  Datum left = query.limit ? Evaluate(*query.limit) : kNull;
  if (left != kNull && left <= 0) return state_.ok();
  bool is_stopped = false;
  const auto finish = [&](std::span<RowId> rows) {
    if (!LockRows(query, rows)) return state_.ok();
    if (to_skip > 0) return --to_skip >= 0;
    is_stopped = !sink(rows);
    return !is_stopped && (left == kNull || --left > 0);
  };
  query.sort.empty() ? Group(query, finish) : Sort(query, finish);
  return !is_stopped && state_.ok();
}

// A nested loop.
template <Platform P>
bool QueryRunner<P>::Join(const Query& query, size_t depth, RowIds& rows,
                          Sink sink) {
  if (depth == query.sources.size())
    return state_.ok() && sink(rows) && state_.ok();
  const Source& source = query.sources[depth];
  const auto go_on = [&](RowId row) {
    rows[depth] = row;
    return Holds(source.after_join) ? Join(query, depth + 1, rows, sink)
                                    : state_.ok();
  };
  bool has_match = false;
  if (!Produce(source, [&](RowId row) {
        if (!Holds(source.condition)) return state_.ok();
        has_match = true;
        return go_on(row);
      })) {
    return false;
  }
  if (has_match || !source.is_outer) return true;
  std::fill_n(slots_.data() + source.first_slot, source.width, kNull);
  return go_on({});
}

template <Platform P>
bool QueryRunner<P>::Produce(const Source& source,
                             typename TableScanner<P>::Found found) {
  Datum* const row = slots_.data() + source.first_slot;
  switch (source.kind) {
    case Source::Kind::kTable:
      return scanner_.Scan(source, slots_.data(), found);
    case Source::Kind::kSubquery:
      return ProduceFromSubquery(source, found);
    case Source::Kind::kValues:
      return std::all_of(source.rows.begin(), source.rows.end(),
                         [&](const std::vector<Expression>& values) {
                           for (size_t i = 0; i < values.size(); ++i)
                             row[i] = Evaluate(values[i]);
                           return found({});
                         });
    case Source::Kind::kSeries:
      break;
  }
  Datum at = Evaluate(source.rows[0][0]);
  const Datum last = Evaluate(source.rows[0][1]);
  const Datum step = Evaluate(source.rows[0][2]);
  if (step == 0) state_.Fail("step of zero");
  for (bool is_over = at == kNull || last == kNull || step == kNull ||
                      step == 0;
       !is_over && (step > 0 ? at <= last : at >= last);
       is_over = __builtin_add_overflow(at, step, &at)) {
    *row = at;
    state_.ChargeRows(1);
    if (!found({})) return false;
  }
  return state_.ok();
}

template <Platform P>
bool QueryRunner<P>::ProduceFromSubquery(
    const Source& source, typename TableScanner<P>::Found found) {
  const Query& subquery = *source.subquery;
  Datum* const row = slots_.data() + source.first_slot;
  const size_t width = subquery.outputs.size();
  if (!source.is_run_once) {
    return RunQuery(subquery, [&](std::span<RowId> /*rows*/) {
      for (size_t i = 0; i < width; ++i) row[i] = Evaluate(subquery.outputs[i]);
      return found({});
    });
  }
  const auto [entry, is_new] = run_once_.try_emplace(&source);
  Kept& kept = entry->second;
  if (is_new && !RunQuery(subquery, [&](std::span<RowId> /*rows*/) {
        const size_t start = kept.values.size();
        for (const Expression& output : subquery.outputs)
          kept.values.push_back(Evaluate(output));
        kept.starts.emplace(
            source.hash_key ? kept.values[start + source.hashed_output] : 0,
            start);
        return HasRoomFor(kept.values.size() + 6 * kept.starts.size());
      })) {
    return false;
  }
  for (auto [at, end] = kept.starts.equal_range(
           source.hash_key ? Evaluate(*source.hash_key) : 0);
       at != end; ++at) {
    std::copy_n(kept.values.data() + at->second, width, row);
    if (!found({})) return false;
  }
  return true;
}

template <Platform P>
bool QueryRunner<P>::Group(const Query& query, Sink sink) {
  RowIds rows(query.sources.size());
  if (query.group_by.empty() && query.aggregates.empty()) {
    return Join(query, 0, rows, [&](std::span<RowId> joined) {
      return !Holds(query.having) || sink(joined);
    });
  }
  struct Members {
    std::vector<Datum> slots;
    std::vector<Accumulator> accumulators;
  };
  std::map<std::vector<Datum>, Members> groups;
  std::vector<Datum> key;
  const auto group_of_key = [&]() -> Members& {
    const auto [group, is_new] = groups.try_emplace(key);
    if (is_new)
      group->second = {{slots_.begin(), slots_.end()},
                       std::vector<Accumulator>(query.aggregates.size())};
    return group->second;
  };
  if (!Join(query, 0, rows, [&](std::span<RowId> /*joined*/) {
        key.clear();
        for (const Expression& expression : query.group_by)
          key.push_back(Evaluate(expression));
        Members& group = group_of_key();
        for (size_t i = 0; i < query.aggregates.size(); ++i) {
          group.accumulators[i].Add(query.aggregates[i].kind,
                                    Evaluate(query.aggregates[i].argument));
        }
        return HasRoomFor(groups.size() * (slots_.size() + 16));
      })) {
    return false;
  }
  if (query.group_by.empty()) group_of_key();  // Even of no rows.
  std::fill(rows.begin(), rows.end(), RowId());
  for (const auto& [values, group] : groups) {
    std::copy(group.slots.begin(), group.slots.end(), slots_.begin());
    for (size_t i = 0; i < query.aggregates.size(); ++i) {
      slots_[query.aggregates[i].slot] =
          group.accumulators[i].Result(query.aggregates[i].kind);
    }
    if (Holds(query.having) && !sink(rows)) return false;
  }
  return true;
}

// The rows' pages are unpinned by the time that they come out. Our snapshot
// keeps their tuples.
template <Platform P>
bool QueryRunner<P>::Sort(const Query& query, Sink sink) {
  const size_t keys = query.sort.size();
  const size_t stride = keys + slots_.size();
  const typename ExecutionState<P>::Scratch values(state_);
  std::vector<RowId> places;
  if (!Group(query, [&](std::span<RowId> rows) {
        for (const Query::SortKey& key : query.sort)
          values->push_back(Evaluate(key.value));
        values->insert(values->end(), slots_.begin(), slots_.end());
        places.insert(places.end(), rows.begin(), rows.end());
        return HasRoomFor(values->size());
      })) {
    return false;
  }
  std::vector<size_t> order(values->size() / stride);
  std::iota(order.begin(), order.end(), 0);
  state_.ChargeRows(order.size());
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
    for (size_t i = 0; i < keys; ++i) {
      const Datum x = (*values)[a * stride + i];
      const Datum y = (*values)[b * stride + i];
      // A null is the greatest.
      if (x != y)
        return (y == kNull || (x != kNull && x < y)) !=
               query.sort[i].is_descending;
    }
    return false;
  });
  const size_t sources = query.sources.size();
  return std::all_of(order.begin(), order.end(), [&](size_t at) {
    std::copy_n(values->data() + at * stride + keys, slots_.size(),
                slots_.begin());
    return sink({places.data() + at * sources, sources});
  });
}

// ExecLockRows. False if the row is to be passed over.
template <Platform P>
bool QueryRunner<P>::LockRows(const Query& query, std::span<RowId> rows) {
  for (size_t i = 0; i < rows.size(); ++i) {
    const Source& source = query.sources[i];
    if (!source.row_lock || rows[i].table == RowId::kNone) continue;
    state_.ChargeChange();
    const absl::StatusOr<TupleOutcome> outcome =
        state_.writer.locker().Lock(*state_.database.table(rows[i].table)->heap,
                                    rows[i].tid, *source.row_lock, source.wait);
    if (!state_.Check(outcome.status())) return false;
    if (outcome->kind != TupleOutcome::kOk &&
        !Recheck(query, i, *outcome, *source.row_lock, rows[i]))
      return false;
  }
  return true;
}

template <Platform P>
bool QueryRunner<P>::Recheck(const Query& query, size_t source,
                             TupleOutcome outcome, RowLockMode mode,
                             RowId& row) {
  if (state_.is_repeatable_read && (outcome.kind == TupleOutcome::kUpdated ||
                                    outcome.kind == TupleOutcome::kDeleted)) {
    state_.Fail("serialization");
    return false;
  }
  if (outcome.kind != TupleOutcome::kUpdated) return false;
  const Source& target = query.sources[source];
  Heap<P>& heap = *state_.database.table(row.table)->heap;
  const absl::StatusOr<TupleOutcome> newest =
      state_.writer.locker().LockNewest(heap, outcome, mode, target.wait);
  if (!state_.Check(newest.status()) || newest->kind != TupleOutcome::kOk)
    return false;
  row.tid = newest->tid;
  heap.CopyOwn(row.tid, slots_.data() + target.first_slot);
  return std::all_of(query.sources.begin() + static_cast<ptrdiff_t>(source),
                     query.sources.end(), [&](const Source& one) {
                       return (one.is_outer || Holds(one.condition)) &&
                              Holds(one.after_join);
                     });
}

template class QueryRunner<ThisPlatform>;

}  // namespace lwsim::internal
