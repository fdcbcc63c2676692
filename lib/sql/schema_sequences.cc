// Sequences, and the SELECTs that a schema may have, such as setval's.

#include <algorithm>

#include "base/status_macros.h"
#include "base/text.h"
#include "sql/schema_reader.h"
#include "sql/words.h"

namespace lwsim::internal {
namespace {

// Knows max(column) and count(*) of a table, from which setval often starts.
class TotalsResolver final : public LoadResolver {
 public:
  TotalsResolver(const Schema& schema, std::vector<TableLoads>& loads,
                 Node from)
      : LoadResolver(schema), tables_(schema), loads_(loads), from_(from) {}

  absl::StatusOr<Value> Subquery(const Node& link, bool) override {
    const Node select = link["subselect"];
    if (select["whereClause"]) return LoadResolver::Subquery(link, true);
    TotalsResolver inner(tables_, loads_, select["fromClause"]);
    return Translate(select["targetList"].at(0)["val"], inner);
  }

  absl::StatusOr<Value> Aggregate(const Node& call, bool) override {
    const std::string_view name = call["funcname"].last_name();
    if (from_.size() != 1 || !IsAmong(name, "max count"))
      return LoadResolver::Aggregate(call, true);
    LWSIM_ASSIGN_OR_RETURN(const TableId table, tables_.FindTable(from_.at(0)));
    const std::optional<int> column = tables_.tables[table].FindColumn(
        call["args"].at(0)["fields"].last_name());
    if (name == "max" && !column) return LoadResolver::Aggregate(call, true);
    Datum total = name == "max" ? kNull : 0;
    for (Load& load : loads_[table].loads) {
      total =
          name == "count"
              ? total + static_cast<Datum>(load.rows)
              : std::max(
                    total,
                    (*load.Computed())[static_cast<size_t>(*column)].most());
    }
    return Value{Expression::Constant(total), ValueType::kInteger};
  }

 private:
  const Schema& tables_;
  std::vector<TableLoads>& loads_;
  Node from_;
};

}  // namespace

absl::Status SchemaReader::CreateSequence(Node node) {
  const Node relation = node["sequence"];
  const std::string name(relation["relname"].text());
  if (node.Is("AlterSeqStmt")) {
    const Schema::Name* const found = Find(relation);
    if (found != nullptr && found->kind == Kind::kSequence)
      return SetSequenceOptions(found->id, node["options"], /*is_new=*/false);
    if (node["missing_ok"]) return absl::OkStatus();
    return relation.Error("there is no sequence " + Quoted(name) + ".");
  }
  if (node["if_not_exists"] && IsTaken(SpaceOf(relation), name))
    return absl::OkStatus();
  const size_t id = schema_.sequences.size();
  LWSIM_ASSIGN_OR_RETURN(
      const RelationId oid,
      AddRelation(node, SpaceOf(relation), name, Kind::kSequence, id));
  schema_.sequences.push_back(
      {.name = name,
       .relation = oid,
       .is_logged = relation["relpersistence"].text() == "p"});
  return SetSequenceOptions(id, node["options"], /*is_new=*/true);
}

absl::Status SchemaReader::AddOwnSequence(TableId table, int at, Node node,
                                          Node options) {
  const SchemaTable& owner = schema_.tables[table];
  SchemaColumn column = owner.columns[static_cast<size_t>(at)];
  std::string name =
      FreeName(owner.space, owner.name + "_" + column.name + "_seq");
  for (const Node option : options) {
    if (option["defname"].text() == "sequence_name")
      name = option["arg"].last_name();
  }
  const size_t id = schema_.sequences.size();
  LWSIM_ASSIGN_OR_RETURN(
      const RelationId oid,
      AddRelation(node, owner.space, name, Kind::kSequence, id));
  schema_.sequences.push_back(
      {.name = name, .relation = oid, .is_logged = owner.is_logged});
  column.sequence = id;
  column.is_not_null = true;
  ChangeColumn(table, at, column);
  return SetSequenceOptions(id, options, /*is_new=*/true);
}

absl::Status SchemaReader::SetSequenceOptions(size_t id, Node options,
                                              bool is_new) {
  SequenceDefinition& sequence = schema_.sequences[id];
  std::map<std::string_view, Datum> given;
  for (const Node option : options) {
    if (option["arg"])
      given[option["defname"].text()] = option["arg"].integer();
  }
  const auto value_of = [&](std::string_view name, Datum otherwise) {
    return given.contains(name) ? given[name] : otherwise;
  };
  sequence.increment = value_of("increment", sequence.increment);
  sequence.cache = value_of("cache", sequence.cache);
  if (sequence.increment == 0 || sequence.cache < 1)
    return options.Error("INCREMENT must not be 0, nor CACHE less than 1.");
  if (is_new) {
    sequence.next =
        value_of("start", sequence.increment > 0 ? value_of("minvalue", 1)
                                                 : value_of("maxvalue", -1));
  }
  sequence.next = value_of("restart", sequence.next);
  if (value_of("cycle", 0) != 0) {
    schema_.notes.push_back(options.place() + ": the sequence " +
                            Quoted(sequence.name) +
                            " is taken never to reach its end.");
  }
  return absl::OkStatus();
}

absl::Status SchemaReader::Select(Node node) {
  if (node["intoClause"] || node["withClause"] || node["larg"])
    return absl::UnimplementedError("");
  absl::Status status;
  ForEachNodeIn(node, [&](Node call) {
    if (!call.Is("FuncCall")) return;
    const std::string_view name = call["funcname"].last_name();
    if (name == "setval") {
      status.Update(SetSequenceValue(call, node["fromClause"]));
    } else if (name == "set_config") {
      if (call["args"].at(0).text() == "search_path")
        SetSearchPath(call["args"].at(1).text());
    } else if (!IsAmong(
                   name,
                   "pg_restore_* pg_stat* pg_prewarm pg_switch_wal pg_size* "
                   "pg_relation_size pg_total_* pg_get_* setseed version "
                   "count min max sum lo_* lowrite")) {
      status.Update(call.Refuse(
          "a call of " + Quoted(name) + " in a schema",
          "run the file, and give what `pg_dump --schema-only` then prints"));
    }
  });
  return status;
}

absl::Status SchemaReader::SetSequenceValue(Node call, Node from) {
  TotalsResolver resolver(schema_, loads_, from);
  Node name = call["args"].at(0);
  while (name.Is("TypeCast")) name = name["arg"];
  const Node owner = name["args"];  // Of pg_get_serial_sequence.
  LWSIM_ASSIGN_OR_RETURN(
      const size_t id,
      owner ? resolver.SequenceOfColumn(name, std::string(owner.at(0).text()),
                                        std::string(owner.at(1).text()))
            : resolver.Sequence(name, std::string(name.text())));
  LWSIM_ASSIGN_OR_RETURN(
      const Value value,
      Translate(call["args"].at(1), resolver, ValueType::kInteger));
  if (!value.expression.is_constant())
    return call.Refuse("this value for setval()", "give a number");
  if (value.expression.value == kNull) return absl::OkStatus();
  SequenceDefinition& sequence = schema_.sequences[id];
  const bool is_used = call["args"].size() < 3 || call["args"].at(2).flag();
  if (__builtin_add_overflow(value.expression.value,
                             is_used ? sequence.increment : 0, &sequence.next))
    return call.Error("the sequence has no values left.");
  return absl::OkStatus();
}

}  // namespace lwsim::internal
