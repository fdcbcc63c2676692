#include "report/text/plan_text.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "plan/statement_locks.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

using RelationSet = std::set<RelationId>;

const char* NameOfHeavyMode(HeavyMode mode) {
  constexpr const char* kNames[] = {
      "AccessShareLock",  "RowShareLock",
      "RowExclusiveLock", "ShareUpdateExclusiveLock",
      "ShareLock",        "ShareRowExclusiveLock",
      "ExclusiveLock",    "AccessExclusiveLock"};
  return kNames[static_cast<size_t>(mode) - 1];
}

// A relation takes one slot, in however many of the three weak modes.
void AddWeakLocks(const std::vector<RelationLock>& locks,
                  RelationSet& relations) {
  for (const RelationLock& lock : locks) {
    if (lock.mode <= HeavyMode::kRowExclusive) relations.insert(lock.relation);
  }
}

std::string AgainstFastPath(size_t count, size_t slots) {
  const std::string relations =
      absl::StrCat(WithCommas(count), count == 1 ? " relation" : " relations");
  if (slots == 0) return relations + ", with no fast path";
  return absl::StrCat(
      relations, ", ",
      count > slots ? WithCommas(count - slots) + " more than" : "within",
      " the fast path's ", WithCommas(slots), " slots");
}

std::string FormatStages(const std::vector<RelationLock>& locks) {
  constexpr const char* kStages[] = {
      "    parsing:   ", "    planning:  ", "    execution: "};
  constexpr size_t kMostNamed = 6;
  std::map<std::pair<RelationLock::Stage, HeavyMode>, std::vector<std::string>>
      groups;
  for (const RelationLock& lock : locks) {
    groups[{lock.stage, lock.mode}].push_back(Printable(lock.name, 63));
  }
  std::string text;
  for (auto& [key, names] : groups) {
    std::string rest;
    if (names.size() > kMostNamed + 1) {
      rest = " and " + WithCommas(names.size() - kMostNamed) + " more";
      names.resize(kMostNamed);
    }
    text += Wrapped(kStages[static_cast<size_t>(key.first)],
                    absl::StrCat(NameOfHeavyMode(key.second), " on ",
                                 absl::StrJoin(names, ", "), rest));
  }
  return text;
}

class ScriptPrinter {
 public:
  ScriptPrinter(const Program& program, const PlanTextOptions& options)
      : program_(program), options_(options) {}

  std::string Format(const Script& script, const std::string& heading) {
    std::string text = heading + "\n";
    const std::vector<ScriptCommand>& commands = script.commands;
    for (size_t i = 0; i < commands.size(); ++i) {
      if (commands[i].kind != ScriptCommand::Kind::kSql) continue;
      const Statement& statement = commands[i].statement;
      const bool is_joined =
          i + 1 < commands.size() && commands[i + 1].is_batched;
      text += FormatStatement(statement, script.name);
      if (statement.kind == Statement::Kind::kBegin) is_in_block_ = true;
      if (statement.kind == Statement::Kind::kCommit ||
          statement.kind == Statement::Kind::kRollback) {
        is_in_block_ = false;
      }
      most_held_ = std::max(most_held_, held_.size());
      if (!is_in_block_ && !is_joined) held_.clear();
    }
    if (most_held_ == 0) return text;
    return text + "\n" +
           Wrapped("",
                   "A transaction locks up to " +
                       AgainstFastPath(most_held_, options_.fast_path_slots) +
                       ".");
  }

 private:
  bool RunsGeneric(const Statement& statement) const {
    using Caching = PlanTextOptions::Caching;
    return options_.is_prepared && (statement.parameters == 0 ||
                                    options_.caching == Caching::kGeneric ||
                                    (options_.caching == Caching::kAuto &&
                                     !statement.prefers_custom_plans));
  }

  std::string FormatStatement(const Statement& statement,
                              const std::string& file) {
    const bool is_query = statement.kind == Statement::Kind::kQuery;
    if (!is_query && statement.tables.empty()) return "";
    std::string details;
    if (is_query) details = FormatNodes(statement, program_.catalog, 2);
    for (const bool is_generic : {false, true}) {
      const std::vector<RelationLock> locks =
          LocksOf(statement, program_.catalog, is_generic);
      const bool is_used = is_generic == RunsGeneric(statement);
      if (is_used) AddWeakLocks(locks, held_);
      if (locks.empty() || (!is_query && is_generic)) continue;
      RelationSet weak;
      AddWeakLocks(locks, weak);
      if (is_query) {
        absl::StrAppend(
            &details, is_generic ? "  Generic plan" : "  Custom plan",
            is_used ? " (used): " : ": ",
            AgainstFastPath(weak.size(), options_.fast_path_slots), "\n");
      }
      details += FormatStages(locks);
    }
    // "line 3", of the place.
    const std::string line = statement.place.substr(
        std::min(Quoted(file).size() + 2, statement.place.size()));
    const auto [first, is_new] =
        first_lines_.try_emplace({statement.query_id, details}, line);
    if (!is_new && !first_numbers_.insert(statement.number).second) return "";
    first_numbers_.insert(statement.number);
    const std::string sql =
        absl::StrJoin(absl::StrSplit(statement.text, absl::ByAnyChar(" \t\r\n"),
                                     absl::SkipEmpty()),
                      " ");
    if (!is_new) return "\n" + line + ": as " + first->second + "\n";
    return "\n" + Wrapped(line + ": ", Printable(sql, 600)) + details;
  }

  const Program& program_;
  const PlanTextOptions& options_;
  std::map<std::pair<size_t, std::string>, std::string> first_lines_;
  std::set<size_t> first_numbers_;  // A built-in script's repeats share one.
  bool is_in_block_ = false;
  RelationSet held_;
  size_t most_held_ = 0;
};

}  // namespace

std::string FormatPlans(const Program& program,
                        const PlanTextOptions& options) {
  std::vector<std::string> parts;
  for (const Script& script : program.scripts) {
    const std::string weight = program.scripts.size() > 1
                                   ? absl::StrCat(", weight ", script.weight)
                                   : "";
    parts.push_back(
        ScriptPrinter(program, options)
            .Format(script, "Script " + Quoted(script.name) + weight));
  }
  for (const Script& script : program.beside) {
    parts.push_back(ScriptPrinter(program, options)
                        .Format(script, "Beside them, " + Quoted(script.name)));
  }
  std::string notes;
  for (const std::string& note : program.notes)
    notes += Wrapped("Note: ", note);
  if (!notes.empty()) parts.push_back(notes);
  return absl::StrJoin(parts, "\n");
}

}  // namespace lwsim::internal
