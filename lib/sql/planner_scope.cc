#include "sql/planner_scope.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/translator.h"
#include "sql/words.h"

namespace lwsim::internal::planner {
namespace {

// As the server's FigureColname.
std::string NameOfResult(Node node) {
  if (node.Is("ColumnRef")) return NameOfColumn(node).back();
  if (node.Is("FuncCall")) return std::string(node["funcname"].last_name());
  if (node.Is("CoalesceExpr")) return "coalesce";
  if (node.Is("CaseExpr")) return "case";
  if (node.Is("MinMaxExpr") || node.Is("SQLValueFunction")) {
    const std::string_view name = node["op"].text();
    return LowerCase(name.substr(name.find('_') + 1));
  }
  if (node.Is("TypeCast")) {
    const std::string name = NameOfResult(node["arg"]);
    return name != "?column?"
               ? name
               : std::string(node["typeName"]["names"].last_name());
  }
  if (!node.Is("SubLink")) return "?column?";
  if (node["subLinkType"].text() == "EXISTS_SUBLINK") return "exists";
  const Node first = node["subselect"]["targetList"].at(0);
  return first["name"] ? std::string(first["name"].text())
                       : NameOfResult(first["val"]);
}

}  // namespace

size_t Binding::SlotsFor(TableId table) const {
  return context.is_final ? context.builder.stored(table).size()
                          : context.schema.tables[table].columns.size();
}

Scope& Binding::NewScope(Scope* parent, Level* level) {
  return *scopes.emplace_back(std::make_unique<Scope>(*this, parent, level));
}

absl::StatusOr<Relation*> Binding::NewRelation(Level& level, Node node,
                                               Source::Kind kind,
                                               size_t width) {
  if (level.relations.size() == kMostJoined || ++relations > kMostRelations) {
    return node.Error(absl::StrCat("a query may join ", kMostJoined,
                                   " tables and subqueries, and a statement "
                                   "may have ",
                                   kMostRelations, " in all."));
  }
  Relation& relation = level.relations.emplace_back();
  relation.number = relations;
  relation.node = node;
  relation.source.kind = kind;
  relation.source.first_slot = TakeSlots(width);
  relation.source.width = relation.reserved = width;
  return &relation;
}

Item& Scope::AddRow(TableId table, std::string alias, size_t first_slot) {
  Item& item = items_.emplace_back();
  item.alias = std::move(alias);
  item.table = table;
  item.first_slot = first_slot;
  for (const SchemaColumn& column :
       binding_.context.schema.tables[table].columns) {
    item.columns.push_back(column.name);
  }
  return item;
}

absl::StatusOr<Scope::Place> Scope::Find(Node node,
                                         std::span<const std::string> name) {
  const bool is_qualified = name.size() > 1;
  std::vector<std::string> candidates;
  for (Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    std::optional<Place> found;
    for (Item& item : scope->items_) {
      if (is_qualified ? item.alias != name[0] : item.needs_alias) continue;
      for (size_t column = 0; column < item.columns.size(); ++column) {
        candidates.push_back(item.columns[column]);
        if (item.columns[column] != name.back() ||
            (!is_qualified && item.merged.contains(column))) {
          continue;
        }
        if (found) {
          return node.Error("column reference " + Quoted(name.back()) +
                            " is ambiguous.");
        }
        found = Place{&item, column};
      }
    }
    if (found) return *found;
  }
  if (IsAmong(name.back(), "* ctid xmin xmax cmin cmax tableoid")) {
    return node.Refuse(name.back() + ", where it decides a row or a branch,",
                       "use the table's key");
  }
  if (is_qualified && candidates.empty()) {
    return node.Error("missing FROM-clause entry for table " + Quoted(name[0]) +
                      ".");
  }
  return node.Error("column " + Quoted(name.back()) + " does not exist" +
                    DidYouMean(name.back(), candidates));
}

absl::Status Scope::MentionColumn(Item& item, size_t column) {
  if (item.relation != nullptr) {
    item.relation->mentioned.insert(static_cast<int>(column));
    ++item.relation->mentions;
    binding_.mentions.push_back(item.relation->number);
  } else if (item.inner != nullptr) {
    return item.inner->TargetEffects(column).status();
  }
  return absl::OkStatus();
}

absl::Status Scope::Mention(const Node& node,
                            std::span<const std::string> name) {
  const absl::StatusOr<Place> place = Find(node, name);
  if (place.ok()) return MentionColumn(*place->item, place->column);
  if (IsAmong(name.back(), "ctid xmin xmax cmin cmax tableoid")) {
    return absl::OkStatus();
  }
  // A whole row, as in to_json(t).
  for (Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    for (Item& item : scope->items_) {
      if (item.alias != name[0] || (name.size() > 1 && name[1] != "*"))
        continue;
      for (size_t column = 0; column < item.columns.size(); ++column) {
        LWSIM_RETURN_IF_ERROR(MentionColumn(item, column));
      }
      return absl::OkStatus();
    }
  }
  return place.status();
}

absl::StatusOr<Value> Scope::ValueOf(Item& item, size_t column) {
  if (item.compute) return item.compute(column);
  if (item.inner != nullptr && item.relation == nullptr) {
    return item.inner->TargetValue(column);
  }
  LWSIM_RETURN_IF_ERROR(MentionColumn(item, column));
  if (item.table) {
    Context& context = binding_.context;
    const auto slot = static_cast<size_t>(
        context.builder.Store(*item.table, static_cast<int>(column)));
    return Value{
        Expression::Slot(item.first_slot + slot),
        TypeOf(context.schema.tables[*item.table].columns[column].type)};
  }
  const Expression slot = Expression::Slot(item.first_slot + column);
  if (item.inner == nullptr) return Value{slot, item.types[column]};
  LWSIM_ASSIGN_OR_RETURN(Value value, item.inner->TargetValue(column));
  item.inner->level_->query.outputs[column] = value.expression;
  if (value.literal && !item.relation->source.is_outer) return value;
  return Value{slot, value.type};
}

absl::StatusOr<Value> Scope::Column(const Node& node,
                                    std::span<const std::string> name) {
  LWSIM_ASSIGN_OR_RETURN(const Place place, Find(node, name));
  return ValueOf(*place.item, place.column);
}

bool Scope::IsStored(const Target& target) {
  absl::StatusOr<Place> place = Place{target.item, target.column};
  if (target.item == nullptr) {
    if (!target.node.Is("ColumnRef")) return false;
    place = Find(target.node, NameOfColumn(target.node));
    if (!place.ok()) return false;
  }
  const Item& item = *place->item;
  if (item.inner != nullptr) {
    return item.inner->IsStored(item.inner->targets_[place->column]);
  }
  if (!item.table) return true;
  const std::vector<int>& stored = binding_.context.builder.stored(*item.table);
  return std::count(stored.begin(), stored.end(),
                    static_cast<int>(place->column)) > 0;
}

absl::StatusOr<size_t> Scope::Sequence(const Node& node,
                                       const std::string& name) {
  Context& context = binding_.context;
  const std::optional<size_t> sequence = context.schema.FindSequence(name);
  if (!sequence) {
    std::vector<std::string> names;
    for (const auto& one : context.schema.sequences) names.push_back(one.name);
    return node.Error("sequence " + Quoted(name) + " does not exist" +
                      DidYouMean(name, names));
  }
  if (node["funcname"].last_name() == "nextval")
    context.last_sequence = sequence;
  return *sequence;
}

absl::StatusOr<size_t> Scope::SequenceOfColumn(const Node& node,
                                               const std::string& table,
                                               const std::string& column) {
  for (const SchemaTable& one : binding_.context.schema.tables) {
    const std::optional<int> found = one.FindColumn(column);
    if (!found || !(SameName(table, one.name) ||
                    SameName(table, one.space + "." + one.name))) {
      continue;
    }
    if (const auto sequence =
            one.columns[static_cast<size_t>(*found)].sequence) {
      return *sequence;
    }
  }
  return node.Error("column " + Quoted(column) + " of " + Quoted(table) +
                    " has no sequence.");
}

absl::StatusOr<size_t> Scope::LastSequence(const Node& node) {
  const std::optional<size_t> last = binding_.context.last_sequence;
  if (last) return *last;
  return node.Error("lastval() comes before any nextval() in this script.");
}

bool Scope::IsUserFunction(const std::string& name) {
  return binding_.context.schema.FindFunction(name).has_value();
}

absl::StatusOr<Value> Scope::Parameter(const Node& node, size_t number) {
  if (number >= binding_.request.parameters.size()) {
    return node.Error("there is no such parameter; use a :variable.");
  }
  binding_.planned.is_parameter_read[number] = true;
  return binding_.request.parameters[number];
}

absl::Status Scope::BindTargets(Node list) {
  for (const Node target : list) {
    const Node value = target["val"];
    const std::vector<std::string> name = NameOfColumn(value);
    if (!value.Is("ColumnRef") || name.back() != "*") {
      targets_.push_back({target["name"] ? std::string(target["name"].text())
                                         : NameOfResult(value),
                          value});
      continue;
    }
    bool is_found = false;
    for (Item& item : items_) {
      if (name.size() > 1 && item.alias != name[0]) continue;
      is_found = true;
      for (size_t column = 0; column < item.columns.size(); ++column) {
        if (name.size() == 1 && item.merged.contains(column)) continue;
        targets_.push_back({item.columns[column], value, &item, column});
      }
    }
    if (!is_found) return value.Error("there is no table for * to stand for.");
  }
  constexpr size_t kMostTargets = 1664;
  if (targets_.size() <= kMostTargets) return absl::OkStatus();
  return list.Error("a result can have at most 1,664 columns.");
}

absl::StatusOr<Value> Scope::TargetValue(size_t target) {
  const Target& one = targets_[target];
  if (one.item != nullptr) return ValueOf(*one.item, one.column);
  return Translate(one.node, *this);
}

absl::StatusOr<Expression> Scope::TargetEffects(size_t target) {
  const Target& one = targets_[target];
  if (one.item == nullptr) return TranslateEffects(one.node, *this);
  LWSIM_RETURN_IF_ERROR(MentionColumn(*one.item, one.column));
  return Expression::Constant(kNull);
}

absl::StatusOr<std::vector<Expression>> Scope::Results() {
  std::vector<Expression> results;
  std::vector<Expression> pending;  // So that effects keep their order.
  const auto flush = [&] {
    results.push_back(pending.size() == 1
                          ? pending[0]
                          : Expression::Of(Expression::Op::kLast, pending));
    pending.clear();
  };
  const auto& use_of_output = binding_.request.use_of_output;
  for (size_t i = 0; i < targets_.size(); ++i) {
    const OutputUse use =
        use_of_output ? use_of_output(targets_[i].name) : OutputUse::kDropped;
    Value value{Expression::Constant(kNull)};
    if (use == OutputUse::kValue) {
      LWSIM_ASSIGN_OR_RETURN(value, TargetValue(i));
    } else {
      LWSIM_ASSIGN_OR_RETURN(Expression effects, TargetEffects(i));
      if (HasEffects(effects)) pending.push_back(std::move(effects));
    }
    if (use == OutputUse::kDropped) continue;
    binding_.planned.is_boolean_output.push_back(value.type ==
                                                 ValueType::kBool);
    pending.push_back(std::move(value.expression));
    flush();
  }
  if (!pending.empty()) flush();
  return results;
}

}  // namespace lwsim::internal::planner
