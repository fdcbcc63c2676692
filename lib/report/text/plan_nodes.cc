// A statement's sources, in EXPLAIN's words.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "plan/statement_locks.h"
#include "report/text/plan_text.h"

namespace lwsim::internal {
namespace {

struct PlanNode {
  std::string label;
  std::vector<PlanNode> children = {};
};

PlanNode Above(std::string label, PlanNode child) {
  PlanNode node{std::move(label)};
  node.children.push_back(std::move(child));
  return node;
}

// The source that only repeats an index scan for each value of an IN list.
bool IsInList(const Source& source) {
  const Query* const query = source.subquery.get();
  return query != nullptr && query->sources.size() == 1 &&
         !query->sort.empty() && query->group_by.size() == 1 && !query->limit &&
         query->sources[0].kind == Source::Kind::kValues;
}

class NodeMaker {
 public:
  NodeMaker(const Statement& statement, const Catalog& catalog)
      : statement_(statement), catalog_(catalog) {}

  PlanNode OfQuery(const Query& query) const {
    std::optional<PlanNode> joined;
    std::vector<PlanNode> subplans;
    std::string locks;
    bool is_for_list = false;
    for (const Source& source : query.sources) {
      if (IsInList(source)) {
        is_for_list = true;
        continue;
      }
      if (source.kind == Source::Kind::kValues && source.rows.size() == 1)
        continue;
      PlanNode node = OfSource(source, std::exchange(is_for_list, false));
      if (source.row_lock)
        locks += (locks.empty() ? "" : ", ") + RowLockOf(source);
      if (source.is_subplan) {
        subplans.push_back(
            Above(joined ? "SubPlan" : "InitPlan", std::move(node)));
      } else if (joined) {
        joined = Join(*std::move(joined), std::move(node), source);
      } else {
        joined = std::move(node);
      }
    }
    PlanNode top = joined.value_or(PlanNode{"Result"});
    top.children.insert(top.children.end(), subplans.begin(), subplans.end());
    if (!query.group_by.empty() || !query.aggregates.empty()) {
      top = Above(query.group_by.empty() ? "Aggregate" : "HashAggregate",
                  std::move(top));
    }
    const bool is_merged =
        !query.sources.empty() && query.sources.back().rows_per_partition;
    if (!query.sort.empty() && !is_merged) top = Above("Sort", std::move(top));
    if (!locks.empty()) top = Above("LockRows (" + locks + ")", std::move(top));
    if (query.limit || query.offset) top = Above("Limit", std::move(top));
    return top;
  }

 private:
  static PlanNode Join(PlanNode outer, PlanNode inner, const Source& source) {
    const std::string kind = source.is_outer ? " Left Join" : "";
    if (source.is_run_once) {
      inner = Above(source.hash_key ? "Hash" : "Materialize", std::move(inner));
    }
    PlanNode join = Above(!source.hash_key  ? "Nested Loop" + kind
                          : source.is_outer ? "Hash" + kind
                                            : "Hash Join",
                          std::move(outer));
    join.children.push_back(std::move(inner));
    return join;
  }

  std::string RowLockOf(const Source& source) const {
    constexpr const char* kModes[] = {"KEY SHARE", "SHARE", "NO KEY UPDATE",
                                      "UPDATE"};
    constexpr const char* kPolicies[] = {"", " SKIP LOCKED", " NOWAIT"};
    return absl::StrCat("FOR ", kModes[static_cast<size_t>(*source.row_lock)],
                        " OF ", catalog_.tables[source.table].name,
                        kPolicies[static_cast<size_t>(source.wait)]);
  }

  PlanNode OfSource(const Source& source, bool is_for_list) const {
    if (source.is_indexed_or) {
      PlanNode either{"BitmapOr (as a scan for each)"};
      for (const Source& arm : source.subquery->sources) {
        if (arm.subquery != nullptr)
          either.children.push_back(OfQuery(*arm.subquery));
      }
      return either;
    }
    if (source.subquery != nullptr) return OfQuery(*source.subquery);
    if (source.kind == Source::Kind::kValues) return {"Values Scan"};
    if (source.kind == Source::Kind::kSeries)
      return {"Function Scan on generate_series"};
    if (!catalog_.tables[source.table].is_partitioned()) {
      return OfLeaf(source, source.table, is_for_list);
    }
    const std::vector<TableId> leaves =
        LeavesScanned(source, statement_, catalog_);
    PlanNode append{
        absl::StrCat(source.rows_per_partition ? "Merge Append" : "Append",
                     " (", leaves.size(), " of ", source.paths.size(),
                     " partitions of ", catalog_.tables[source.table].name,
                     source.partition_bounds.empty() ? ")"
                     : source.prunes_in_planning     ? ", pruned in planning)"
                                                 : ", pruned in execution)")};
    constexpr size_t kMostShown = 3;
    for (size_t i = 0; i < leaves.size() && i < kMostShown; ++i) {
      append.children.push_back(OfLeaf(source, leaves[i], is_for_list));
    }
    if (leaves.size() > kMostShown) append.children.push_back({"..."});
    return append;
  }

  PlanNode OfLeaf(const Source& source, TableId id, bool is_for_list) const {
    const TableDefinition& table = catalog_.tables[id];
    const AccessPath& path = source.PathFor(table);
    if (!path.index) return {"Seq Scan on " + table.name};
    const IndexDefinition& index = catalog_.indexes[*path.index];
    if (path.starts_sequential) {
      return {"Seq Scan on " + table.name + " (by " + index.name +
              " once it has grown)"};
    }
    std::string keys;
    const auto add = [&](size_t position, const char* how) {
      const auto column = static_cast<size_t>(index.columns[position]);
      absl::StrAppend(&keys, keys.empty() ? " (" : ", ", table.columns[column],
                      how);
    };
    for (size_t i = 0; i < path.equal.size(); ++i) add(i, " =");
    if (path.least) add(path.equal.size(), " >=");
    if (path.most) add(path.equal.size(), " <=");
    if (!keys.empty()) keys += is_for_list ? ", for each of a list)" : ")";
    if (path.is_bitmap) {
      return Above("Bitmap Heap Scan on " + table.name,
                   {"Bitmap Index Scan on " + index.name + keys});
    }
    return {absl::StrCat(
        path.is_index_only ? "Index Only Scan" : "Index Scan",
        path.is_backward != path.is_declared_descending ? " Backward" : "",
        " using ", index.name, " on ", table.name, keys)};
  }

  const Statement& statement_;
  const Catalog& catalog_;
};

void AppendNode(const PlanNode& node, size_t indent, bool is_top,
                std::string& text) {
  absl::StrAppend(&text, std::string(indent, ' '), is_top ? "" : "-> ",
                  Printable(node.label, 400), "\n");
  for (const PlanNode& child : node.children) {
    AppendNode(child, indent + (is_top ? 0 : 3), false, text);
  }
}

PlanNode NodesOf(const Statement& statement, const Catalog& catalog,
                 bool is_trigger) {
  PlanNode top = NodeMaker(statement, catalog).OfQuery(statement.query);
  if (!statement.modification) return top;
  const Modification& change = *statement.modification;
  constexpr const char* kVerbs[] = {"Insert", "Update", "Delete"};
  constexpr const char* kConflicts[] = {"", " (on conflict, nothing)",
                                        " (on conflict, update)"};
  top = Above(absl::StrCat(kVerbs[static_cast<size_t>(change.kind)], " on ",
                           catalog.tables[change.table].name,
                           kConflicts[static_cast<size_t>(change.on_conflict)]),
              std::move(top));
  for (const ForeignKeyStep& step : change.foreign_keys) {
    // A cascade's own triggers are only named, since they may go round.
    PlanNode& trigger = top.children.emplace_back();
    trigger.label = "Trigger for constraint " + step.name;
    if (!is_trigger)
      trigger.children.push_back(NodesOf(*step.statement, catalog, true));
  }
  return top;
}

}  // namespace

std::string FormatNodes(const Statement& statement, const Catalog& catalog,
                        size_t indent) {
  std::string text;
  AppendNode(NodesOf(statement, catalog, /*is_trigger=*/false), indent, true,
             text);
  return text;
}

}  // namespace lwsim::internal
