#include "sql/builtin.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kAccountsPerBranch = 100000;

// The order gives each relation the id that decides its locks' partitions.
constexpr char kPgbenchTables[] = R"(
CREATE $accounts TABLE pgbench_accounts
  (aid $key PRIMARY KEY, bid int, abalance int, filler char(84)) $layout;
$partitions
CREATE $unlogged TABLE pgbench_tellers
  (tid int PRIMARY KEY, bid int, tbalance int, filler char(84)) $with;
CREATE $unlogged TABLE pgbench_branches
  (bid int PRIMARY KEY, bbalance int, filler char(88)) $with;
CREATE $unlogged TABLE pgbench_history
  (tid int, bid int, aid $key, delta int, mtime timestamp, filler char(22));
INSERT INTO pgbench_branches (bid, bbalance)
  SELECT n, 0 FROM generate_series(1, $scale) n;
INSERT INTO pgbench_tellers (tid, bid, tbalance)
  SELECT n, (n - 1) / 10 + 1, 0 FROM generate_series(1, 10 * $scale) n;
INSERT INTO pgbench_accounts
  SELECT n, (n - 1) / 100000 + 1, 0, ''
  FROM generate_series(1, 100000 * $scale) n;
)";

constexpr char kPgbenchForeignKeys[] = R"(
ALTER TABLE pgbench_tellers ADD FOREIGN KEY (bid) REFERENCES pgbench_branches;
ALTER TABLE pgbench_accounts ADD FOREIGN KEY (bid) REFERENCES pgbench_branches;
ALTER TABLE pgbench_history ADD FOREIGN KEY (bid) REFERENCES pgbench_branches,
  ADD FOREIGN KEY (tid) REFERENCES pgbench_tellers,
  ADD FOREIGN KEY (aid) REFERENCES pgbench_accounts;
)";

std::string AccountsBound(const PgbenchTables& tables, int number) {
  if (tables.is_hashed) {
    return absl::StrCat("WITH (MODULUS ", tables.partitions, ", REMAINDER ",
                        number, ")");
  }
  const int64_t each =
      (kAccountsPerBranch * tables.scale - 1) / tables.partitions + 1;
  return absl::StrCat(
      "FROM (", number == 0 ? "MINVALUE" : absl::StrCat(number * each + 1),
      ") TO (",
      number + 1 == tables.partitions ? "MAXVALUE"
                                      : absl::StrCat((number + 1) * each + 1),
      ")");
}

}  // namespace

std::string PgbenchSchema(const PgbenchTables& tables) {
  const std::string unlogged = tables.is_unlogged ? "UNLOGGED" : "";
  const std::string with =
      absl::StrCat("WITH (fillfactor = ", tables.fillfactor, ")");
  const std::string by = absl::StrCat(
      "PARTITION BY ", tables.is_hashed ? "HASH" : "RANGE", " (aid)");
  std::string partitions;
  for (int number = 0; number < tables.partitions; ++number) {
    absl::StrAppend(&partitions, "CREATE ", unlogged,
                    " TABLE pgbench_accounts_", number + 1,
                    " PARTITION OF pgbench_accounts FOR VALUES ",
                    AccountsBound(tables, number), " ", with, ";\n");
  }
  const bool is_plain = tables.partitions == 0;
  return absl::StrReplaceAll(kPgbenchTables,
                             {{"$accounts", is_plain ? unlogged : ""},
                              {"$unlogged", unlogged},
                              {"$key", tables.scale < 20000 ? "int" : "bigint"},
                              {"$layout", is_plain ? with : by},
                              {"$with", with},
                              {"$partitions", partitions},
                              {"$scale", absl::StrCat(tables.scale)}}) +
         (tables.has_foreign_keys ? kPgbenchForeignKeys : "");
}

}  // namespace lwsim::internal
