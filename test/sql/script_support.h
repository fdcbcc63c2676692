#ifndef LWSIM_TEST_SQL_SCRIPT_SUPPORT_H_
#define LWSIM_TEST_SQL_SCRIPT_SUPPORT_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "sql/compile.h"

namespace lwsim::internal {

inline constexpr char kLibrarySchema[] = R"(
CREATE TABLE branches (id int PRIMARY KEY, town text);
INSERT INTO branches SELECT n, 'town' || n FROM generate_series(1, 20) n;
CREATE TABLE readers (id serial PRIMARY KEY, card text UNIQUE, age int,
  notes text, fines int DEFAULT 0, branch int REFERENCES branches);
INSERT INTO readers (card, age, notes, branch)
  SELECT 'card' || n, n % 70, repeat('-', 40), 1 + n % 20
  FROM generate_series(1, 20000) n;
CREATE TABLE loans (id bigserial PRIMARY KEY,
  reader int NOT NULL REFERENCES readers ON DELETE CASCADE,
  due date, state text, copy int);
INSERT INTO loans (reader, due, state, copy)
  SELECT 1 + n * 7 % 20000, date '2025-01-01' + n / 100,
    CASE WHEN n % 100 = 0 THEN 'late' ELSE 'back' END, n * 31 % 1000
  FROM generate_series(1, 40000) n;
CREATE INDEX by_reader ON loans (reader, due DESC);
CREATE INDEX by_copy ON loans (copy);
CREATE INDEX late ON loans (id) WHERE state = 'late';
CREATE TABLE visits (id int, week int, PRIMARY KEY (week, id), gate int)
  PARTITION BY RANGE (week);
CREATE TABLE visits_a PARTITION OF visits FOR VALUES FROM (0) TO (10);
CREATE TABLE visits_b PARTITION OF visits FOR VALUES FROM (10) TO (20);
CREATE TABLE visits_c PARTITION OF visits FOR VALUES FROM (20) TO (30);
CREATE INDEX ON visits (id);
INSERT INTO visits SELECT n, n % 30, 0 FROM generate_series(1, 9000) n;
CREATE TABLE shelves (id int PRIMARY KEY,
  within int REFERENCES shelves ON DELETE CASCADE);
CREATE TABLE audit (id bigserial, what text);
CREATE SEQUENCE tickets;
CREATE FUNCTION renew(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
)";

inline Sources SourcesOf(const std::string& script,
                         const std::string& schema = "CREATE SEQUENCE s") {
  Sources sources;
  sources.schema = {{"app.sql", schema}};
  sources.scripts = {{"a.sql", script}};
  return sources;
}

inline std::shared_ptr<const Program> Compiled(const Sources& sources) {
  absl::StatusOr<std::shared_ptr<const Program>> program = Compile(sources);
  if (!program.ok()) throw std::runtime_error(program.status().ToString());
  return *std::move(program);
}

inline std::string RefusalOf(const Sources& sources) {
  return std::string(Compile(sources).status().message());
}

inline const Statement& LastStatementOf(const Program& program) {
  return program.scripts[0].commands.back().statement;
}

// It gives the first argument of each call, and keeps a list of them.
class RecordingServer final : public ServerFunctions {
 public:
  struct Record {
    ServerFunction function;
    uint8_t variant;
    Datum first;
    Datum second;
  };

  Datum Call(ServerFunction function, uint8_t variant, Datum first,
             Datum second) override {
    calls.push_back({function, variant, first, second});
    return first;
  }
  void Fail(const char* message) override { failure = message; }

  std::vector<Record> calls;
  std::string failure;
};

}  // namespace lwsim::internal

#endif  // LWSIM_TEST_SQL_SCRIPT_SUPPORT_H_
