// Rows that no table gives: VALUES, generate_series() and unnest().

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "sql/planner_scope.h"
#include "sql/translator.h"

namespace lwsim::internal::planner {

// One generate_series() in the select list is as if it were last in FROM.
absl::Status Scope::BindSeriesTarget() {
  for (Target& target : targets_) {
    if (target.node["funcname"].last_name() != "generate_series") continue;
    LWSIM_ASSIGN_OR_RETURN(target.item, AddFunction(target.node, Node()));
    target.item->needs_alias = true;
    break;
  }
  return absl::OkStatus();
}

absl::StatusOr<Item*> Scope::AddFunction(Node call, Node range) {
  const std::string name(call["funcname"].last_name());
  const Node arguments = call["args"];
  const bool is_series = name == "generate_series" && arguments.size() >= 2 &&
                         arguments.size() <= 3;
  if (range["ordinality"] || range["functions"].size() > 1 ||
      !(is_series || (name == "unnest" && arguments.size() == 1))) {
    return call.Refuse(
        "this function in FROM",
        "use generate_series() or unnest(ARRAY[...]), or call it "
        "in the select list");
  }
  std::vector<std::vector<Value>> rows;
  if (is_series) {
    std::vector<Value>& row = rows.emplace_back();
    for (const Node argument : arguments) {
      LWSIM_ASSIGN_OR_RETURN(Value value, Translate(argument, *this));
      if (value.months != 0) {
        return argument.Refuse("a series of months", "step by days");
      }
      row.push_back(std::move(value));
    }
    if (row.size() == 2) row.push_back({Expression::Constant(1)});
    const bool is_time = row[2].type == ValueType::kInterval ||
                         row[0].type == ValueType::kTimestamp ||
                         row[0].type == ValueType::kDate;
    for (size_t i = 0; i < row.size(); ++i) {
      const ValueType type = !is_time ? ValueType::kInteger
                             : i < 2  ? ValueType::kTimestamp
                                      : ValueType::kInterval;
      LWSIM_ASSIGN_OR_RETURN(row[i], Convert(call, row[i], type, *this));
    }
  } else {
    Translator translator(*this);
    for (Value& element : translator.Elements(arguments.at(0))) {
      rows.push_back({Translator::Rounded(std::move(element))});
    }
    LWSIM_RETURN_IF_ERROR(translator.status());
  }
  LWSIM_RETURN_IF_ERROR(AddValues(call, std::move(rows)));
  Item& item = items_.back();
  item.alias = range["alias"] ? range["alias"]["aliasname"].text() : name;
  item.columns = {item.alias};
  if (is_series) item.relation->source.kind = Source::Kind::kSeries;
  item.relation->source.width = 1;
  return &item;
}

absl::Status Scope::BindValues(Node select) {
  std::vector<std::vector<Value>> rows;
  for (const Node list : select["valuesLists"]) {
    if (list.size() != select["valuesLists"].at(0).size()) {
      return list.at(0).Error("VALUES lists must all be the same length.");
    }
    std::vector<Value>& row = rows.emplace_back();
    for (const Node node : list) {
      LWSIM_ASSIGN_OR_RETURN(Value value, Translate(node, *this));
      row.push_back(std::move(value));
    }
  }
  LWSIM_RETURN_IF_ERROR(AddValues(select, std::move(rows)));
  Item& item = items_.back();
  for (size_t i = 0; i < item.columns.size(); ++i) {
    targets_.push_back({item.columns[i], select, &item, i});
  }
  return absl::OkStatus();
}

absl::Status Scope::AddValues(Node node, std::vector<std::vector<Value>> rows) {
  Item item;
  const size_t width = rows.empty() ? 1 : rows[0].size();
  LWSIM_ASSIGN_OR_RETURN(
      item.relation,
      binding_.NewRelation(*level_, node, Source::Kind::kValues, width));
  item.first_slot = item.relation->source.first_slot;
  item.relation->source.rows.resize(rows.size());
  for (size_t column = 0; column < width; ++column) {
    ValueType type = ValueType::kUnknown;
    bool has_literal = false;
    for (const std::vector<Value>& row : rows) {
      if (type == ValueType::kUnknown) type = row[column].type;
      has_literal |= row[column].literal.has_value();
    }
    if (type == ValueType::kUnknown && has_literal) type = ValueType::kText;
    for (size_t i = 0; i < rows.size(); ++i) {
      LWSIM_ASSIGN_OR_RETURN(Value value,
                             Convert(node, rows[i][column], type, *this));
      item.relation->source.rows[i].push_back(std::move(value.expression));
    }
    item.columns.push_back(absl::StrCat("column", column + 1));
    item.types.push_back(type);
  }
  items_.push_back(std::move(item));
  return absl::OkStatus();
}

}  // namespace lwsim::internal::planner
