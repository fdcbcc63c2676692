// Runs of schemas and scripts that a test gives as text.

#ifndef LWSIM_TEST_WORKLOAD_OWN_FILES_H_
#define LWSIM_TEST_WORKLOAD_OWN_FILES_H_

#include "absl/strings/substitute.h"
#include "test_support.h"

namespace lwsim::test {

inline constexpr const char* kStock =
    "CREATE TABLE stock (id int PRIMARY KEY, n int) WITH (fillfactor = 50);"
    "INSERT INTO stock SELECT g, 0 FROM generate_series(1, 20000) g;";
inline constexpr const char* kUpdateAnyStock =
    "\\set id random(1, 20000)\nUPDATE stock SET n = n + 1 WHERE id = :id;";
inline constexpr const char* kUpdateOneStock =
    "BEGIN;\nUPDATE stock SET n = n + 1 WHERE id = 1;\nCOMMIT;";

inline RunOptions Own(const std::string& schema, const std::string& script,
                      int clients,
                      std::map<std::string, std::string> settings = {}) {
  RunOptions options = {.clients = clients,
                        .transactions = 50,
                        .on = "epyc-96",
                        .server = "pg18",
                        .settings = std::move(settings)};
  options.schema = {"schema.sql"};
  options.files = {"script.sql"};
  options.texts = {{"schema.sql", schema}, {"script.sql", script}};
  return options;
}

inline RunOptions WithBeside(RunOptions options, const std::string& sql) {
  options.beside = {"beside.sql"};
  options.texts["beside.sql"] = sql;
  return options;
}

inline RunOptions Steadily(RunOptions options) {
  options.transactions.reset();
  options.steady = true;
  return options;
}

// An open transaction on `stock`, with so many subtransactions.
inline std::string Savepoints(int count) {
  std::string sql = "BEGIN;\n";
  for (int i = 0; i < count; ++i)
    sql += absl::Substitute("SAVEPOINT s;\nINSERT INTO stock VALUES ($0, 0);\n",
                            30000 + i);
  return sql;
}

inline std::string StockWithIndexes(int count) {
  std::string schema = kStock;
  for (int i = 0; i < count; ++i) schema += "CREATE INDEX ON stock (n);";
  return schema;
}

inline Result MustRun(const RunOptions& options) {
  const absl::StatusOr<Result> result = Run(options);
  EXPECT_OK(result);
  return result.value_or(Result{.tps = 1});
}

inline double TpsOf(const RunOptions& options) {
  return MustRun(options).tps.value_or(0);
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_WORKLOAD_OWN_FILES_H_
