#include <algorithm>
#include <numeric>

#include "lwsim/internal/random.h"
#include "sql/planner_paths.h"
#include "sql/schema_loads.h"

namespace lwsim::internal::planner {
namespace {

// As selfuncs.h and estimate_rel_size have them.
constexpr double kDefaultDistinct = 200;
constexpr double kDefaultInequality = 1.0 / 3;
constexpr double kDefaultRange = 0.005;
constexpr double kPagesOfEmptyTable = 10;

class PlanningServer final : public ServerFunctions {
 public:
  Datum Call(ServerFunction function, uint8_t, Datum, Datum) override {
    return function == ServerFunction::kNow ? 0 : kNull;
  }
  void Fail(const char*) override {}
};

}  // namespace

double Estimator::Pages(const SchemaTable& table) const {
  return table.rows > 0 ? std::max(table.pages, 1.0) : kPagesOfEmptyTable;
}

double Estimator::Rows(const SchemaTable& table) const {
  if (table.rows > 0) return table.rows;
  const size_t bytes = std::max<size_t>(table.row_bytes, 32) + 4;
  return kPagesOfEmptyTable * 8168 / static_cast<double>(bytes);
}

int Estimator::SlotOf(TableId table, int column) const {
  const std::vector<int>& stored = context_.builder.stored(table);
  const auto found = std::find(stored.begin(), stored.end(), column);
  return found == stored.end() ? -1 : static_cast<int>(found - stored.begin());
}

ColumnEstimate Estimator::Column(TableId table, int slot) const {
  const SchemaTable& root = Table(Table(table).root);
  const int column = context_.builder.stored(table)[static_cast<size_t>(slot)];
  const auto [entry, is_new] =
      context_.estimates.try_emplace({Table(table).root, column});
  ColumnEstimate& estimate = entry->second;
  if (!is_new) return estimate;
  if (root.rows > 0) {
    estimate = context_.schema.Estimate(table, column);
  } else {
    estimate.distinct = kDefaultDistinct;
    estimate.null_fraction = kDefaultRange;
  }
  for (const IndexId id : root.indexes) {
    const SchemaIndex& index = context_.schema.indexes[id];
    if (index.is_unique && !index.predicate &&
        index.columns == std::vector{column}) {
      estimate.distinct = Rows(root);
    }
  }
  estimate.distinct = std::max(estimate.distinct, 1.0);
  return estimate;
}

bool Estimator::IsKnownInPlanning(const Expression& expression) const {
  bool is_known = true;
  expression.ForEachPart([&](const Expression& part) {
    is_known &= part.op != Expression::Op::kCall &&
                (part.op != Expression::Op::kSlot ||
                 part.value < std::ssize(request_.parameters));
  });
  return is_known;
}

std::vector<double> Estimator::Values(const Expression& expression) const {
  const Datum known = is_generic_ ? 0 : std::ssize(request_.parameters);
  bool is_known = true;
  bool varies = false;
  expression.ForEachPart([&](const Expression& part) {
    if (part.op != Expression::Op::kSlot) return;
    varies = true;
    is_known &= part.value < known;
  });
  std::vector<double> values;
  PlanningServer server;
  const size_t count = varies ? request_.samples.size() : 1;
  for (size_t i = 0; i < count && is_known; ++i) {
    const Datum value = expression.Evaluate(
        varies ? request_.samples[i].data() : nullptr, server);
    if (value == kNull) return {};
    values.push_back(static_cast<double>(value));
  }
  return values;
}

std::optional<double> Estimator::Mean(const Expression& expression) const {
  const std::vector<double> values = Values(expression);
  if (values.empty()) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) /
         static_cast<double>(values.size());
}

// A column of few values is sampled for a constant, as ANALYZE's list of common
// values would have it: status = 'new' is often true of few rows.
double Estimator::ShareOf(TableId table, int slot,
                          const Expression& value) const {
  constexpr uint64_t kSampled = 1000;
  const ColumnEstimate estimate = Column(table, slot);
  const SchemaTable& root = Table(Table(table).root);
  if (!value.is_constant() || root.rows == 0 || estimate.distinct > 100) {
    return (1 - estimate.null_fraction) / estimate.distinct;
  }
  const auto column = static_cast<size_t>(
      context_.builder.stored(table)[static_cast<size_t>(slot)]);
  const auto [entry, is_new] =
      context_.counts.try_emplace({root.root, column, value.value}, 0);
  for (const Load& load : context_.schema.loads->tables[root.root].loads) {
    const uint64_t count = is_new ? std::min(load.rows, kSampled) : 0;
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t row = count == load.rows ? i : Mix(i) % load.rows;
      if ((*load.batch)[column].At(row) != value.value) continue;
      entry->second +=
          static_cast<double>(load.rows) / static_cast<double>(count);
    }
  }
  return std::max(entry->second, 1.0) / root.rows;
}

// The values are taken to be spread evenly.
double Estimator::RangeSelectivity(const ColumnEstimate& column,
                                   const Restriction& by) const {
  const auto least = static_cast<double>(column.least);
  const auto most = static_cast<double>(column.most);
  const std::vector<double> lows =
      by.least ? Values(*by.least) : std::vector{least};
  const std::vector<double> highs =
      by.most ? Values(*by.most) : std::vector{most};
  if (lows.empty() || highs.empty() || column.least == kNull ||
      column.most == kNull) {
    return by.least && by.most ? kDefaultRange : kDefaultInequality;
  }
  const size_t count = std::max(lows.size(), highs.size());
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const double from = std::max(lows[i % lows.size()], least);
    const double to = std::min(highs[i % highs.size()], most);
    sum += std::max(to - from + 1, 0.0);
  }
  return sum / static_cast<double>(count) / (most - least + 1);
}

double Estimator::Selectivity(TableId table, int slot,
                              const Restriction& by) const {
  const ColumnEstimate column = Column(table, slot);
  const double present = 1 - column.null_fraction;
  if (by.is_null) return column.null_fraction;
  if (by.equal) return ShareOf(table, slot, *by.equal);
  if (by.list.empty()) return present * RangeSelectivity(column, by);
  double sum = 0;
  for (const Expression& value : by.list) sum += ShareOf(table, slot, value);
  return std::min(sum, 1.0);
}

double Estimator::Selectivity(const Relation& relation,
                              const Restrictions& by) const {
  double selectivity = 1;
  for (const auto& [slot, restriction] : by.by_slot) {
    selectivity *= relation.is_table()
                       ? Selectivity(relation.source.table, slot, restriction)
                   : restriction.equal ? 1 / kDefaultDistinct
                                       : kDefaultInequality;
  }
  for (const Expression& other : by.others) {
    const bool is_nearly_true = other.op == Expression::Op::kNotEqual ||
                                other.op == Expression::Op::kNot;
    if (!is_nearly_true) selectivity *= kDefaultInequality;
  }
  return selectivity;
}

}  // namespace lwsim::internal::planner
