// Binds INSERT, UPDATE and DELETE.

#ifndef LWSIM_SQL_PLANNER_MODIFICATION_H_
#define LWSIM_SQL_PLANNER_MODIFICATION_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sql/planner_scope.h"

namespace lwsim::internal::planner {

// Where a new row's value for one column comes from. With neither, its default.
struct Given {
  Node node;
  std::optional<size_t> output = {};  // Of INSERT's SELECT.
};
using GivenRow = std::map<int, Given>;

// `level` gets the rows to which the statement applies.
class ModificationBinder {
 public:
  ModificationBinder(Binding& binding, Level& level)
      : binding_(binding),
        context_(binding.context),
        level_(level),
        node_(binding.request.node),
        scope_(binding.NewScope(nullptr, &level)) {}

  absl::StatusOr<Modification> Bind();

 private:
  const SchemaTable& table() const {
    return context_.schema.tables[made_.table];
  }
  const SchemaColumn& ColumnAt(int column) const {
    return table().columns[static_cast<size_t>(column)];
  }
  std::optional<int> SlotOf(int column) const;
  absl::StatusOr<int> FindColumn(Node named) const;

  // planner_insert.cc
  absl::Status BindInsert();
  absl::StatusOr<std::vector<GivenRow>> RowsToInsert();
  absl::Status BindOnConflict(Node clause);
  absl::Status BindArbiter(Node infer);

  absl::Status BindUpdateOrDelete();
  absl::StatusOr<GivenRow> RowToSet(Node list);
  // `old` is null for an insertion.
  absl::StatusOr<Value> ValueFor(int column, const GivenRow& row, Scope& scope,
                                 Item* old);
  absl::StatusOr<std::vector<Assignment>> Assign(
      const GivenRow& row, Scope& scope, Item* old,
      std::vector<Expression>& effects);
  absl::Status AddEffects(std::vector<Expression> effects);

  Binding& binding_;
  Context& context_;
  Level& level_;
  const Node node_;
  Scope& scope_;
  Modification made_;
  std::string alias_;
  Item* selected_ = nullptr;
  std::vector<int> assigned_;
};

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_MODIFICATION_H_
