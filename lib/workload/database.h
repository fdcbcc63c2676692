#ifndef LWSIM_LIB_WORKLOAD_DATABASE_H_
#define LWSIM_LIB_WORKLOAD_DATABASE_H_

#include <algorithm>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/access/sequence.h"
#include "engine/access/table.h"
#include "plan/relation_locks.h"
#include "plan/script.h"

namespace lwsim::internal {

// The tables, indexes and sequences that a program's scripts reach.
template <Platform P>
class Database {
 public:
  // The program must outlive it.
  Database(const Program& program, const Settings& settings)
      : catalog_(program.catalog),
        tables_(catalog_.tables.size()),
        indexes_(catalog_.indexes.size()),
        is_updated_(tables_.size()) {
    std::vector<bool> is_read(tables_.size());
    for (const auto* scripts : {&program.scripts, &program.beside}) {
      for (const Script& script : *scripts) {
        for (const ScriptCommand& command : script.commands) {
          MarkRead(command.statement, is_read);
          const auto& change = command.statement.modification;
          if (change && change->kind != Modification::Kind::kInsert)
            is_updated_[change->table] = true;
        }
      }
    }
    for (TableId id = 0; id < tables_.size(); ++id) {
      const TableDefinition& table = catalog_.tables[id];
      if (table.name == "pgbench_branches") branches_ = id;
      if (table.loaded == nullptr) continue;
      TableId root = id;
      bool keeps_rows = is_read[id] || !table.indexes.empty();
      while (const std::optional<TableId> parent =
                 catalog_.tables[root].parent) {
        keeps_rows |= is_read[root = *parent];
        if (is_updated_[root]) is_updated_[id] = true;
      }
      tables_[id] = std::make_unique<Table<P>>(
          catalog_, id, keeps_rows, catalog_.tables[root].name, settings);
      for (size_t i = 0; i < table.indexes.size(); ++i)
        indexes_[table.indexes[i]] = tables_[id]->indexes[i].get();
    }
    for (const SequenceDefinition& sequence : catalog_.sequences)
      sequences_.push_back(std::make_unique<Sequence<P>>(sequence));
  }

  const Catalog& catalog() const { return catalog_; }
  // Null if it is partitioned, or not reached.
  Table<P>* table(TableId id) const { return tables_[id].get(); }
  BTree<P>& index(IndexId id) const { return *indexes_[id]; }
  Sequence<P>& sequence(size_t index) const { return *sequences_[index]; }
  // The table that the setting branches_plan is about.
  std::optional<TableId> branches() const { return branches_; }

  // Calls visit(id, table) for each that has pages.
  template <class Visit>
  void ForEachTable(Visit visit) const {
    for (TableId id = 0; id < tables_.size(); ++id) {
      if (tables_[id] != nullptr) visit(id, *tables_[id]);
    }
  }

  // In a load's order, so that a small cache keeps the indexes.
  void Preload(KernelCache<P>& kernel) const {
    ForEachTable([&](TableId id, const Table<P>& table) {
      kernel.Preload(catalog_.tables[id].relation, table.heap->loaded_blocks());
    });
    for (const BTree<P>* index : indexes_) {
      if (index != nullptr)
        kernel.Preload(index->index().relation, index->blocks());
    }
  }

  // Fills the buffers, so far as they go: the indexes first, and then the
  // tables from the smallest up.
  void Prewarm(BufferPool<P>& pool) const {
    std::vector<std::tuple<bool, Block, RelationId>> relations;
    ForEachTable([&](TableId id, const Table<P>& table) {
      relations.emplace_back(true, table.heap->blocks().get(),
                             catalog_.tables[id].relation);
      for (const auto& tree : table.indexes)
        relations.emplace_back(false, tree->blocks(), tree->index().relation);
    });
    std::sort(relations.begin(), relations.end());
    Activity activity;
    typename BufferPool<P>::Backend buffers(pool, activity);
    for (const auto& [is_table, blocks, relation] : relations) {
      for (Block block = 0;
           block < blocks && activity.buffer_misses < pool.size(); ++block)
        buffers.Prewarm({relation, Fork::kMain, block});
    }
  }

  uint64_t PagesOfUpdatedTables() const {
    uint64_t pages = 0;
    ForEachTable([&](TableId id, const Table<P>& table) {
      if (is_updated_[id]) pages += table.heap->loaded_blocks();
    });
    return pages;
  }

  // Small tables age by themselves, and so do the ends where rows are added.
  void Presume(PresumedPast& past) const {
    constexpr Block kLeastPages = 1000;
    ForEachTable([&](TableId id, Table<P>& table) {
      if (table.heap->loaded_blocks() < kLeastPages) return;
      if (is_updated_[id]) table.heap->Presume(past);
      for (const auto& tree : table.indexes) tree->Presume(past);
    });
  }

  uint64_t ChangedPages() const {
    uint64_t pages = 0;
    ForEachTable([&](TableId /*id*/, const Table<P>& table) {
      pages += table.heap->counts().changed_pages;
    });
    return pages;
  }

 private:
  static void MarkRead(const Statement& statement, std::vector<bool>& is_read) {
    ForEachTableSource(statement.query, [&](const Source& source) {
      is_read[source.table] = true;
    });
    if (!statement.modification) return;
    for (const ForeignKeyStep& step : statement.modification->foreign_keys)
      MarkRead(*step.statement, is_read);
  }

  const Catalog& catalog_;
  std::vector<std::unique_ptr<Table<P>>> tables_;
  std::vector<BTree<P>*> indexes_;
  std::vector<bool> is_updated_;  // Or deleted from.
  std::vector<std::unique_ptr<Sequence<P>>> sequences_;
  std::optional<TableId> branches_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_DATABASE_H_
