#include "plan/statement_locks.h"

#include <algorithm>
#include <set>
#include <utility>

#include "plan/pruning.h"
#include "plan/relation_locks.h"

namespace lwsim::internal {
namespace {

class ExampleServer final : public ServerFunctions {
 public:
  Datum Call(ServerFunction function, uint8_t, Datum first, Datum) override {
    return function == ServerFunction::kRandom ? first : 1;
  }
  void Fail(const char*) override {}
};

// A value that only the run can tell is taken to be 1.
std::vector<Datum> ExampleSlots(const Statement& statement) {
  std::vector<Datum> slots = statement.likely_parameters;
  slots.resize(statement.slots, 1);
  std::replace(slots.begin(), slots.end(), kNull, Datum{1});
  return slots;
}

// With the partitioned tables above them.
std::vector<TableId> Unpruned(const Source& source, const Statement& statement,
                              const Catalog& catalog) {
  const std::vector<Datum> slots = ExampleSlots(statement);
  ExampleServer server;
  std::vector<TableId> tables;
  PrunePartitions(catalog, source, slots.data(), server, /*is_for_scan=*/false,
                  tables);
  return tables;
}

class LockLister {
 public:
  using Stage = RelationLock::Stage;

  LockLister(const Catalog& catalog, bool is_generic)
      : catalog_(catalog), is_generic_(is_generic) {}

  void Add(const Statement& statement, bool is_trigger) {
    if (!statements_.insert(&statement).second) return;
    if (!is_trigger) stage_ = Stage::kParsing;
    for (const Statement::NamedTable& named : statement.tables) {
      Add(catalog_.tables[named.table], named.mode);
    }
    if (!is_trigger)
      stage_ = is_generic_ ? Stage::kExecution : Stage::kPlanning;
    ForEachTableSource(statement.query,
                       [&](const Source& one) { AddForPlan(one, statement); });
    const std::optional<Modification>& change = statement.modification;
    if (change && change->on_conflict != Modification::OnConflict::kFail &&
        !is_generic_) {
      AddIndexes(change->table, HeavyMode::kRowExclusive);
    }
    stage_ = Stage::kExecution;
    ForEachTableSource(statement.query, [&](const Source& source) {
      for (const TableId leaf : LeavesScanned(source, statement, catalog_)) {
        const AccessPath& path = source.PathFor(catalog_.tables[leaf]);
        if (path.index && !path.starts_sequential) {
          Add(catalog_.indexes[*path.index], source.relation_lock);
        }
      }
    });
    AddSequences(statement.query);
    if (change) AddForChange(statement, *change);
  }

  std::vector<RelationLock> Take() { return std::move(locks_); }

 private:
  template <class Definition>
  void Add(const Definition& definition, HeavyMode mode) {
    if (held_.insert({definition.relation, mode}).second) {
      locks_.push_back({definition.relation, definition.name, mode, stage_});
    }
  }
  void AddIndexes(TableId table, HeavyMode mode) {
    for (const IndexId index : catalog_.tables[table].indexes) {
      Add(catalog_.indexes[index], mode);
    }
  }

  void AddForPlan(const Source& source, const Statement& statement) {
    std::vector<TableId> tables;
    if (source.prunes_in_planning && !is_generic_) {
      tables = Unpruned(source, statement, catalog_);
    } else {
      ExpandPartitions(catalog_, source.table, {}, tables);
    }
    for (const TableId table : tables) {
      Add(catalog_.tables[table], source.relation_lock);
      if (!is_generic_) AddIndexes(table, source.relation_lock);
    }
  }

  void AddSequences(const Expression& expression) {
    expression.ForEachPart([&](const Expression& part) {
      if (part.op == Expression::Op::kCall &&
          (part.function() == ServerFunction::kNextval ||
           part.function() == ServerFunction::kCurrval)) {
        Add(catalog_.sequences[static_cast<size_t>(part.arguments[0].value)],
            HeavyMode::kRowExclusive);
      }
    });
  }
  void AddSequences(const Query& query) {
    for (const Source& source : query.sources) {
      if (source.subquery != nullptr) AddSequences(*source.subquery);
      AddSequences(source.condition);
      for (const std::vector<Expression>& row : source.rows) {
        for (const Expression& value : row) AddSequences(value);
      }
    }
    for (const Expression& output : query.outputs) AddSequences(output);
  }

  // ExecFindPartition, for a likely row.
  void AddRoute(const Statement& statement, const Modification& change) {
    const std::vector<Datum> slots = ExampleSlots(statement);
    std::vector<Datum> row(catalog_.tables[change.table].columns.size());
    ExampleServer server;
    for (const Assignment& one : change.assignments) {
      row[static_cast<size_t>(one.column)] =
          one.value.Evaluate(slots.data(), server);
    }
    TableId table = change.table;
    while (catalog_.tables[table].is_partitioned()) {
      const PartitionMap& map = *catalog_.tables[table].partitions;
      if (map.children().empty()) return;
      table = map.Route(row.data()).value_or(map.children()[0]);
      Add(catalog_.tables[table], HeavyMode::kRowExclusive);
    }
    AddIndexes(table, HeavyMode::kRowExclusive);
  }

  void AddForChange(const Statement& statement, const Modification& change) {
    for (const auto* list :
         {&change.assignments, &change.conflict_assignments}) {
      for (const Assignment& one : *list) AddSequences(one.value);
    }
    if (change.kind == Modification::Kind::kInsert) AddRoute(statement, change);
    if (change.kind == Modification::Kind::kUpdate) {
      const Source& target = statement.query.sources[change.source];
      for (const TableId leaf : LeavesScanned(target, statement, catalog_)) {
        AddIndexes(leaf, HeavyMode::kRowExclusive);
      }
    }
    // A trigger keeps its plans, whatever the protocol.
    const bool was_generic = is_generic_;
    for (const ForeignKeyStep& step : change.foreign_keys) {
      is_generic_ = !step.statement->prefers_custom_plans;
      Add(*step.statement, /*is_trigger=*/true);
    }
    is_generic_ = was_generic;
  }

  const Catalog& catalog_;
  bool is_generic_;
  Stage stage_ = Stage::kParsing;
  std::set<const Statement*> statements_;
  std::set<std::pair<RelationId, HeavyMode>> held_;
  std::vector<RelationLock> locks_;
};

}  // namespace

std::vector<TableId> LeavesScanned(const Source& source,
                                   const Statement& statement,
                                   const Catalog& catalog) {
  std::vector<TableId> tables = Unpruned(source, statement, catalog);
  std::erase_if(
      tables, [&](TableId id) { return catalog.tables[id].is_partitioned(); });
  std::sort(tables.begin(), tables.end(), [&](TableId a, TableId b) {
    return catalog.tables[a].leaf_number < catalog.tables[b].leaf_number;
  });
  if (source.visits_partitions_backward)
    std::reverse(tables.begin(), tables.end());
  return tables;
}

std::vector<RelationLock> LocksOf(const Statement& statement,
                                  const Catalog& catalog, bool is_generic) {
  LockLister lister(catalog, is_generic);
  lister.Add(statement, /*is_trigger=*/false);
  return lister.Take();
}

}  // namespace lwsim::internal
