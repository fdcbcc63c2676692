// One parsed statement, turned into the plan that the executor follows.

#ifndef LWSIM_SQL_PLANNER_H_
#define LWSIM_SQL_PLANNER_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/statement.h"
#include "sql/schema.h"
#include "sql/translate.h"

namespace lwsim::internal::planner {

// In one FROM, counting the subqueries of its conditions; and in one statement.
inline constexpr size_t kMostJoined = 64;
inline constexpr size_t kMostRelations = 160;
inline constexpr int kMostSubqueryDepth = 16;
// A deletion that would cascade further fails, as under RESTRICT.
inline constexpr int kMostCascades = 16;

// What SET has said, earlier in the script.
struct Switches {
  bool enable_seqscan = true;
  bool enable_indexscan = true;
  bool enable_indexonlyscan = true;
  bool enable_bitmapscan = true;
};

// What the statements of a workload share. Planning marks columns as stored,
// which changes other plans, so all are planned again until none is added.
struct Context {
  void Note(std::string note);

  const Schema& schema;
  CatalogBuilder& builder;
  // No column will be added, so a row needs slots only for those there are.
  bool is_final = false;
  // Whether c = c + x stores c, for the self-check of sums.
  bool stores_sums = true;

  size_t statements = 0;
  std::map<std::string, size_t> query_ids = {};
  std::vector<std::string> notes = {};
  Switches switches = {};
  std::optional<size_t> last_sequence = {};
  mutable std::map<std::pair<TableId, int>, ColumnEstimate> estimates = {};
  // Of the loaded rows that have a value in a column.
  mutable std::map<std::tuple<TableId, size_t, Datum>, double> counts = {};
  // By foreign key, text and depth of cascade.
  std::map<std::tuple<size_t, std::string, int>,
           std::shared_ptr<const Statement>>
      foreign_key_statements = {};
};

enum class OutputUse : uint8_t {
  kDropped,
  kNull,  // A variable takes it, but decides nothing.
  kValue,
};

struct Request {
  Node node;
  std::string sql;  // What `node` was parsed from.
  std::string file;
  int line = 1;
  std::vector<Value> parameters = {};
  // Likely values of the parameters. kNull is one that is not known.
  std::vector<std::vector<Datum>> samples = {};
  // Asked once about each column of the result, in order, by its name.
  std::function<OutputUse(const std::string&)> use_of_output = {};
  int cascade_depth = 0;
};

struct Planned {
  // But for `savepoint`, which is the script's to number.
  Statement statement;
  std::vector<bool> is_parameter_read;
  std::vector<bool> is_boolean_output;  // For each that is not dropped.
  // SET TRANSACTION ISOLATION LEVEL, which amends the BEGIN before it.
  std::optional<bool> sets_repeatable_read;
};

absl::StatusOr<Planned> Plan(const Request& request, Context& context);

// Any statement but SELECT, INSERT, UPDATE and DELETE.
absl::Status PlanUtility(const Request& request, Context& context,
                         Planned& planned);

// `assigned` has the columns that an UPDATE or an ON CONFLICT sets.
absl::Status AddForeignKeySteps(const Request& request, Context& context,
                                const std::vector<int>& assigned,
                                Modification& modification);

}  // namespace lwsim::internal::planner

#endif  // LWSIM_SQL_PLANNER_H_
