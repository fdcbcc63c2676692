#include "sql/schema.h"

#include <algorithm>

#include "base/text.h"
#include "sql/schema_loads.h"
#include "sql/words.h"

namespace lwsim::internal {

const Schema::Name* Schema::FindQualified(std::string_view text) const {
  std::string space;
  std::string name;
  bool is_quoted = false;
  for (const char& letter : Trimmed(text)) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter == '.' && !is_quoted) {
      space = std::exchange(name, "");
    } else {
      name += is_quoted ? std::string(1, letter) : LowerCase({&letter, 1});
    }
  }
  return FindName(space, name);
}

std::optional<int> SchemaTable::FindColumn(std::string_view column) const {
  for (size_t at = 0; at < columns.size(); ++at) {
    if (columns[at].name == column) return static_cast<int>(at);
  }
  return std::nullopt;
}

const Schema::Name* Schema::FindName(std::string_view space,
                                     std::string_view name,
                                     std::string_view preferred) const {
  const auto [first, last] = names.equal_range(name);
  for (auto one = first; one != last; ++one) {
    if (one->second.space == (space.empty() ? preferred : space))
      return &one->second;
  }
  const bool is_alone = first != last && std::next(first) == last;
  return space.empty() && is_alone ? &first->second : nullptr;
}

absl::StatusOr<TableId> Schema::FindTable(Node range_var,
                                          std::string_view preferred) const {
  const std::string_view space = range_var["schemaname"].text();
  const std::string_view name = range_var["relname"].text();
  const Name* const found = FindName(space, name, preferred);
  if (found != nullptr && found->kind == Name::Kind::kTable)
    return static_cast<TableId>(found->id);
  if (found != nullptr) {
    return range_var.Error(found->refusal.empty()
                               ? Quoted(name) + " is not a table."
                               : found->refusal);
  }
  if (const auto other = names.find(name); other != names.end()) {
    return range_var.Error("name the schema of " + Quoted(name) + ", as in " +
                           Quoted(other->second.space + "." + other->first) +
                           ".");
  }
  std::vector<std::string> candidates;
  candidates.reserve(tables.size());
  for (const SchemaTable& table : tables) candidates.push_back(table.name);
  return range_var.Error("there is no table " + Quoted(name) +
                         DidYouMean(name, candidates));
}

std::optional<size_t> Schema::FindSequence(std::string_view name) const {
  const Name* const found = FindQualified(name);
  if (found == nullptr || found->kind != Name::Kind::kSequence)
    return std::nullopt;
  return found->id;
}

std::optional<std::string> Schema::FindFunction(std::string_view name) const {
  const auto found = functions.find(name);
  if (found == functions.end()) return std::nullopt;
  return found->second;
}

ColumnEstimate Schema::Estimate(TableId table, int column) const {
  const SchemaTable& root = tables[tables[table].root];
  ColumnEstimate estimate;
  double distinct = 0;
  bool rises = true;
  bool falls = true;
  for (const Load& load : loads->tables[root.root].loads) {
    const LoadedColumn& one = (*load.batch)[static_cast<size_t>(column)];
    estimate.null_fraction +=
        one.null_fraction() * static_cast<double>(load.rows) / root.rows;
    if (one.least() == kNull) continue;
    const bool is_first = estimate.least == kNull;
    const bool is_above = is_first || one.least() > estimate.most;
    const bool is_below = is_first || one.most() < estimate.least;
    distinct = is_above || is_below ? distinct + one.distinct()
                                    : std::max(distinct, one.distinct());
    rises = rises && one.shape().rises && is_above;
    falls = falls && one.shape().falls && is_below;
    estimate.least =
        is_first ? one.least() : std::min(estimate.least, one.least());
    estimate.most = std::max(estimate.most, one.most());
  }
  estimate.distinct = std::max(distinct, 1.0);
  estimate.is_monotone = rises || falls;
  return estimate;
}

const std::shared_ptr<const Batch>& Load::Computed() {
  if (batch != nullptr) return batch;
  Batch made;
  for (Column& column : columns) {
    if (column.values.empty()) {
      made.emplace_back(column.expression, rows);
    } else {
      made.emplace_back(std::exchange(column.values, {}));
    }
    if (made.back().failure() != nullptr) {
      column.failure.Update(absl::InvalidArgumentError(
          place + ": " + made.back().failure() + "."));
    }
  }
  batch = std::make_shared<Batch>(std::move(made));
  return batch;
}

void LoadResolver::Add(std::string_view table, std::string_view column,
                       absl::StatusOr<Value> value) {
  entries_.push_back(
      {std::string(table), std::string(column), std::move(value)});
}

void LoadResolver::Renumber(const Expression& number) {
  for (Entry& entry : entries_) {
    if (entry.value.ok())
      entry.value->expression = WithSlots(entry.value->expression, {number});
  }
}

void LoadResolver::AddColumnsOf(const SchemaTable& table) {
  for (size_t at = 0; at < table.columns.size(); ++at) {
    Add(table.name, table.columns[at].name,
        Value{Expression::Slot(at), TypeOf(table.columns[at].type)});
  }
}

absl::StatusOr<Value> LoadResolver::Column(const Node& node,
                                           std::span<const std::string> name) {
  std::vector<std::string> candidates;
  for (const Entry& entry : entries_) {
    if (entry.column == name.back() &&
        (name.size() == 1 || entry.table == name.front()))
      return entry.value;
    candidates.push_back(entry.column);
  }
  return node.Error("there is no column " + Quoted(name.back()) +
                    DidYouMean(name.back(), candidates));
}

absl::StatusOr<size_t> LoadResolver::Sequence(const Node& node,
                                              const std::string& name) {
  if (const std::optional<size_t> found = schema_.FindSequence(name))
    return *found;
  return node.Error("there is no sequence " + Quoted(name) + ".");
}

absl::StatusOr<size_t> LoadResolver::SequenceOfColumn(
    const Node& node, const std::string& table, const std::string& column) {
  const Schema::Name* const found = schema_.FindQualified(table);
  if (found != nullptr && found->kind == Schema::Name::Kind::kTable) {
    for (const SchemaColumn& one : schema_.tables[found->id].columns) {
      if (one.name == column && one.sequence) return *one.sequence;
    }
  }
  return node.Error(Quoted(table + "." + column) + " has no sequence.");
}

}  // namespace lwsim::internal
