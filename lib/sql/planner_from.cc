// WITH, and the items of FROM.

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "sql/planner_scope.h"

namespace lwsim::internal::planner {
namespace {

bool HasCallOrSubquery(Node node) {
  return node.Is("FuncCall") || node.Is("SubLink") ||
         std::any_of(node.begin(), node.end(), HasCallOrSubquery);
}

// Whether its tables and conditions can simply join those around it.
bool IsMergeable(Node select) {
  for (const char* clause :
       {"distinctClause", "groupClause", "havingClause", "valuesLists",
        "sortClause", "limitOffset", "limitCount", "lockingClause", "larg"}) {
    if (select[clause]) return false;
  }
  return !HasCallOrSubquery(select["targetList"]);
}

absl::Status Rename(Item& item, Node name, Node columns) {
  if (name) item.alias = name.text();
  if (columns.size() > item.columns.size()) {
    return columns.Error(Quoted(item.alias) + " has more names than columns.");
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    item.columns[i] = columns.at(i).text();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckReach(const SchemaTable& table, Node use, unsigned reach,
                        const std::vector<int>& assigned) {
  for (const Unmodelled& one : table.unmodelled) {
    unsigned reached = one.reached_by & reach;
    if (!one.columns.empty() &&
        std::find_first_of(one.columns.begin(), one.columns.end(),
                           assigned.begin(),
                           assigned.end()) == one.columns.end()) {
      reached &= ~unsigned{Unmodelled::kUpdate};
    }
    if (reached != 0) {
      return absl::InvalidArgumentError(one.refusal + " It is reached from " +
                                        use.place() + ".");
    }
  }
  return absl::OkStatus();
}

absl::Status Scope::BindWith(Node with) {
  if (with["recursive"]) {
    return with.Refuse("WITH RECURSIVE", "write out the joins");
  }
  for (const Node cte : with["ctes"]) {
    if (!cte["ctequery"].Is("SelectStmt")) {
      return cte.Refuse("INSERT, UPDATE or DELETE in WITH",
                        "make it a statement of its own between BEGIN and "
                        "COMMIT, and pass on its RETURNING with \\gset");
    }
    ctes_.push_back({cte});
  }
  visible_ctes_ = ctes_.size();
  return absl::OkStatus();
}

absl::Status Scope::BindUnusedCtes() {
  for (visible_ctes_ = ctes_.size(); visible_ctes_-- > 0;) {
    const Cte& cte = ctes_[visible_ctes_];
    if (cte.uses > 0) continue;
    Scope& unused = binding_.NewScope(this, &binding_.levels.emplace_back());
    LWSIM_RETURN_IF_ERROR(unused.BindSelect(cte.node["ctequery"], false));
  }
  visible_ctes_ = ctes_.size();
  return absl::OkStatus();
}

absl::Status Scope::BindFrom(Node list) {
  for (const Node node : list) {
    LWSIM_RETURN_IF_ERROR(BindFromItem(node, /*is_nullable=*/false));
  }
  return absl::OkStatus();
}

absl::Status Scope::BindFromItem(Node node, bool is_nullable) {
  if (node.Is("JoinExpr")) return BindJoin(node, is_nullable);
  Item* item = nullptr;
  if (node.Is("RangeVar")) {
    LWSIM_ASSIGN_OR_RETURN(item, AddNamed(node, is_nullable));
  } else if (node.Is("RangeSubselect")) {
    LWSIM_ASSIGN_OR_RETURN(item,
                           AddSubquery(node["subquery"], *this, !is_nullable));
  } else if (node.Is("RangeFunction")) {
    LWSIM_ASSIGN_OR_RETURN(item,
                           AddFunction(node["functions"].at(0).at(0), node));
  } else {
    return node.Refuse(node.Is("RangeTableSample") ? "TABLESAMPLE" : "XMLTABLE",
                       "read a range of keys");
  }
  if (is_nullable) item->relation->source.is_outer = true;
  return Rename(*item, node["alias"]["aliasname"], node["alias"]["colnames"]);
}

absl::StatusOr<Item*> Scope::AddNamed(Node range_var, bool is_nullable) {
  for (Scope* scope = this; scope != nullptr && !range_var["schemaname"];
       scope = scope->parent_) {
    for (size_t i = 0; i < scope->visible_ctes_; ++i) {
      const Node cte = scope->ctes_[i].node;
      if (cte["ctename"].text() != range_var["relname"].text()) continue;
      if (++scope->ctes_[i].uses > 1) {
        if (cte["ctequery"]["lockingClause"]) {
          return range_var.Refuse(
              "a second use of a WITH query that locks rows", "read it once");
        }
        binding_.context.Note(
            cte.place() + ": a WITH query is run again for each use of it.");
      }
      const bool is_fenced =
          cte["ctematerialized"].text() == "CTEMaterializeAlways";
      // It sees only those before it.
      const size_t visible = std::exchange(scope->visible_ctes_, i);
      LWSIM_ASSIGN_OR_RETURN(
          Item* const item,
          AddSubquery(cte["ctequery"], *scope, !is_nullable && !is_fenced));
      scope->visible_ctes_ = visible;
      item->is_cte = true;
      if (is_fenced) item->inner->level_->is_fenced = true;
      LWSIM_RETURN_IF_ERROR(
          Rename(*item, cte["ctename"], cte["aliascolnames"]));
      return item;
    }
  }
  return AddTable(range_var, Unmodelled::kSelect);
}

absl::StatusOr<Item*> Scope::AddTable(Node range_var, Unmodelled::Reach reach) {
  Context& context = binding_.context;
  LWSIM_ASSIGN_OR_RETURN(const TableId id, context.schema.FindTable(range_var));
  const SchemaTable& table = context.schema.tables[id];
  LWSIM_RETURN_IF_ERROR(CheckReach(table, range_var, reach));
  if (table.is_partitioned() && !range_var["inh"]) {
    return range_var.Refuse("ONLY, of a partitioned table,", "leave it out");
  }
  context.builder.Reach(id);
  LWSIM_ASSIGN_OR_RETURN(
      Relation* const relation,
      binding_.NewRelation(*level_, range_var, Source::Kind::kTable,
                           binding_.SlotsFor(id)));
  relation->source.table = id;
  binding_.tables.push_back(relation);
  LWSIM_RETURN_IF_ERROR(AddPredicates(*relation));
  const Node alias = range_var["alias"]["aliasname"];
  Item& item = AddRow(id, alias ? std::string(alias.text()) : table.name,
                      relation->source.first_slot);
  item.relation = relation;
  return &item;
}

absl::Status Scope::AddPredicates(Relation& relation) {
  const Schema& schema = binding_.context.schema;
  const SchemaTable& table = schema.tables[relation.source.table];
  Scope row(binding_, nullptr, nullptr);
  Item& item =
      row.AddRow(relation.source.table, "", relation.source.first_slot);
  for (const TableId leaf : schema.tables[table.root].leaves) {
    for (const IndexId id : schema.tables[leaf].indexes) {
      const Node predicate = schema.indexes[id].predicate;
      if (!predicate) continue;
      item.alias = schema.tables[leaf].name;
      LWSIM_RETURN_IF_ERROR(
          row.BindCondition(predicate, relation.predicates[id]));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Item*> Scope::AddSubquery(Node select, Scope& parent,
                                         bool may_merge) {
  if (binding_.depth == kMostSubqueryDepth ||
      ++binding_.relations > kMostRelations) {
    return select.Error(
        absl::StrCat("subqueries may be nested ", kMostSubqueryDepth,
                     " deep, and a statement may have ", kMostRelations,
                     " tables and subqueries."));
  }
  const bool is_merged = may_merge && IsMergeable(select);
  Level* const level = is_merged ? level_ : &binding_.levels.emplace_back();
  Scope& inner = binding_.NewScope(&parent, level);
  ++binding_.depth;
  LWSIM_RETURN_IF_ERROR(inner.BindSelect(select, /*is_observed=*/true));
  Item item;
  item.inner = &inner;
  for (const Target& target : inner.targets_)
    item.columns.push_back(target.name);
  if (!is_merged) {
    for (size_t i = 0; i < inner.targets_.size(); ++i) {
      LWSIM_ASSIGN_OR_RETURN(Expression effects, inner.TargetEffects(i));
      level->query.outputs.push_back(std::move(effects));
    }
    // EXISTS needs a slot, even of SELECT with no columns.
    if (inner.targets_.empty()) level->query.outputs.emplace_back();
    LWSIM_ASSIGN_OR_RETURN(
        item.relation,
        binding_.NewRelation(*level_, select, Source::Kind::kSubquery,
                             level->query.outputs.size()));
    item.relation->inner = level;
    item.first_slot = item.relation->source.first_slot;
  }
  --binding_.depth;
  return &items_.emplace_back(std::move(item));
}

}  // namespace lwsim::internal::planner
