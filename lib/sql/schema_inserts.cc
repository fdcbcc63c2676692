// INSERT and COPY in a schema.

#include <algorithm>
#include <numeric>

#include "base/status_macros.h"
#include "base/text.h"
#include "plan/text_datum.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

using GivenColumns = std::vector<std::optional<Load::Column>>;

absl::Status CheckValueCount(Node node, size_t values, size_t columns,
                             bool are_named) {
  if (values == columns || (values < columns && !are_named))
    return absl::OkStatus();
  return node.Error("there are " + std::to_string(values) + " values for " +
                    std::to_string(columns) + " columns.");
}

std::string_view TakeUpTo(char separator, std::string_view& text) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string WithoutCopyEscapes(std::string_view field) {
  constexpr std::string_view kLetters = "bfnrtv";
  std::string text;
  for (size_t at = 0; at < field.size(); ++at) {
    const bool is_escaped = field[at] == '\\' && at + 1 < field.size();
    if (is_escaped) ++at;
    const size_t letter = is_escaped ? kLetters.find(field[at]) : kLetters.npos;
    text += letter == kLetters.npos ? field[at] : "\b\f\n\r\t\v"[letter];
  }
  return text;
}

Load::Column CopiedValue(std::string_view field, const SchemaColumn& column,
                         const std::string& place) {
  Load::Column result;
  if (field == "\\N") return result;
  const std::string text = WithoutCopyEscapes(field);
  if (text.size() >= kLongestText) result.length = text.size();
  if (const auto datum = DatumOfLiteral(text, TypeOf(column.type))) {
    result.expression = Expression::Constant(*datum);
  } else {
    result.failure = absl::InvalidArgumentError(
        place + ": " + Quoted(Printable(text, 60)) + " cannot be read as " +
        column.type.name + ".");
  }
  return result;
}

}  // namespace

absl::StatusOr<std::vector<int>> SchemaReader::LoadedColumnsOf(
    TableId table, Node names) const {
  if (names) return ColumnsOf(table, names);
  std::vector<int> all(schema_.tables[table].columns.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

absl::Status SchemaReader::Insert(Node node) {
  LWSIM_ASSIGN_OR_RETURN(const TableId table, TableOf(node["relation"]));
  LWSIM_ASSIGN_OR_RETURN(std::vector<int> columns,
                         LoadedColumnsOf(table, node["cols"]));
  const SchemaTable& owner = schema_.tables[table];
  // A trigger could put rows anywhere.
  if (triggers_.contains(table))
    return absl::InvalidArgumentError(triggers_[table]);
  const Node select = node["selectStmt"];
  for (const std::string_view field : select.fields()) {
    if (IsAmong(field, "valuesLists targetList fromClause limitOption op") ||
        (IsAmong(field, "whereClause sortClause") && !select["valuesLists"]))
      continue;
    return select[field].at(0).Refuse(
        "a load with GROUP BY, LIMIT, UNION or any such clause",
        "use VALUES, or a plain SELECT from generate_series()");
  }
  if (node["withClause"])
    return node.Refuse("WITH in a load", "select from generate_series()");
  if (!select["valuesLists"])
    return InsertSelected(table, std::move(columns), node);
  LoadResolver resolver(schema_);
  for (const Node row : select["valuesLists"]) {
    LWSIM_RETURN_IF_ERROR(CheckValueCount(row.at(0), row.size(), columns.size(),
                                          node["cols"].size() > 0));
    GivenColumns given(owner.columns.size());
    for (size_t at = 0; at < row.size(); ++at) {
      const auto column = static_cast<size_t>(columns[at]);
      if (!row.at(at).Is("SetToDefault"))
        given[column] = Compute(row.at(at), owner.columns[column], 1, resolver);
    }
    LWSIM_RETURN_IF_ERROR(
        AddLoad(table, CompleteLoad(table, row.at(0), 1, std::move(given))));
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::InsertSelected(TableId table,
                                          std::vector<int> columns,
                                          Node insert) {
  const Node select = insert["selectStmt"];
  const SchemaTable& owner = schema_.tables[table];
  LoadResolver resolver(schema_);
  LWSIM_ASSIGN_OR_RETURN(const uint64_t rows, ReadSources(select, resolver));
  // A node, or else a source's column.
  std::vector<std::pair<Node, const LoadResolver::Entry*>> values;
  for (const Node target : select["targetList"]) {
    const Node value = target["val"];
    const Node fields = value["fields"];
    if (value["funcname"].last_name() == "generate_series") {
      values.emplace_back(value, &resolver.entries().back());
    } else if (fields.at(fields.size() - 1).Is("A_Star")) {
      for (const LoadResolver::Entry& entry : resolver.entries()) {
        if (fields.size() == 1 || fields.at(0).text() == entry.table)
          values.emplace_back(value, &entry);
      }
    } else {
      values.emplace_back(value, nullptr);
    }
    // These would change how many rows there are, stored or not.
    absl::Status status;
    ForEachNodeIn(value, [&](Node call) {
      if (call.Is("FuncCall") && !call["over"] && IsAggregate(call))
        status = call.Refuse("an aggregate in a load", "use arithmetic");
      if (call.offset() != value.offset() || call.type() != value.type()) {
        if (IsAmong(call["funcname"].last_name(), "generate_series unnest"))
          status = call.Refuse("a set within an expression", "put it in FROM");
      }
    });
    bool has_subquery = false;
    ForEachNodeIn(value,
                  [&](Node part) { has_subquery |= part.Is("SubLink"); });
    if (!has_subquery) LWSIM_RETURN_IF_ERROR(status);
  }
  LWSIM_RETURN_IF_ERROR(CheckValueCount(insert, values.size(), columns.size(),
                                        insert["cols"].size() > 0));
  GivenColumns given(owner.columns.size());
  for (size_t at = 0; at < values.size(); ++at) {
    const auto column = static_cast<size_t>(columns[at]);
    const auto& [node, entry] = values[at];
    if (entry == nullptr) {
      given[column] = Compute(node, owner.columns[column], rows, resolver);
      continue;
    }
    absl::StatusOr<Value> value = entry->value;
    if (value.ok())
      value =
          Convert(node, *value, TypeOf(owner.columns[column].type), resolver);
    given[column].emplace().failure = value.status();
    if (value.ok()) given[column]->expression = value->expression;
  }
  return AddLoad(table, CompleteLoad(table, insert, rows, std::move(given)));
}

absl::Status SchemaReader::Copy(Node node, std::string_view data) {
  if (!node["is_from"] || node["filename"] || node["options"] ||
      node["whereClause"]) {
    return node.Refuse("this form of COPY",
                       "use COPY FROM stdin as pg_dump writes it, or --rows");
  }
  LWSIM_ASSIGN_OR_RETURN(const TableId table, TableOf(node["relation"]));
  LWSIM_ASSIGN_OR_RETURN(const std::vector<int> columns,
                         LoadedColumnsOf(table, node["attlist"]));
  const SchemaTable& owner = schema_.tables[table];
  const std::string place = node.place();
  for (uint64_t row = 1; !data.empty(); ++row) {
    std::string_view line = TakeUpTo('\n', data);
    const auto tabs = std::count(line.begin(), line.end(), '\t');
    if (static_cast<size_t>(tabs) + 1 != columns.size()) {
      return node.Error("row " + WithCommas(row) +
                        " of the data does not have " +
                        std::to_string(columns.size()) + " columns.");
    }
    GivenColumns given(owner.columns.size());
    for (const int column : columns) {
      const auto at = static_cast<size_t>(column);
      given[at] = CopiedValue(TakeUpTo('\t', line), owner.columns[at], place);
    }
    LWSIM_RETURN_IF_ERROR(
        AddLoad(table, CompleteLoad(table, node, 1, std::move(given))));
  }
  return absl::OkStatus();
}

}  // namespace lwsim::internal
