// Random conditions, each known both as SQL and as a function of the row.

#include <algorithm>
#include <functional>
#include <set>

#include "lwsim/internal/random.h"
#include "sql/planner_support.h"

namespace lwsim::internal {
namespace {

// Row n is (n, n % 500, n * 7 % 3000).
constexpr char kGridSchema[] = R"(
CREATE TABLE grid (a int PRIMARY KEY, b int, c int, padding char(200));
INSERT INTO grid SELECT n, n % 500, n * 7 % 3000, '' FROM generate_series(1, 3000) n;
CREATE INDEX ON grid (b, c);
CREATE INDEX ON grid (c) WHERE b < 100;
)";

struct DrawnTest {
  std::string plain;
  std::string disguised;
  std::function<bool(const Datum*)> holds;
};

DrawnTest DrawTest(Random& random) {
  const size_t column = random.Below(3);
  const Datum x = random.Below(column == 1 ? 500 : 3000);
  const Datum y = x + random.Below(40);
  const std::string name(1, "abc"[column]);
  const std::string other = std::string("G.") + "ABC"[column];
  const std::string low = std::to_string(x);
  const std::string high = std::to_string(y);
  switch (random.Below(5)) {
    case 0:
      return {name + " = " + low, "'" + low + "' = " + other,
              [=](const Datum* row) { return row[column] == x; }};
    case 1:
      return {name + " < " + low, "NOT " + low + " <= " + other,
              [=](const Datum* row) { return row[column] < x; }};
    case 2:
      return {name + " > " + low, low + "::bigint < " + other,
              [=](const Datum* row) { return row[column] > x; }};
    case 3:
      return {
          name + " BETWEEN " + low + " AND " + high,
          "(" + high + " >= " + other + " AND " + other + " >= " + low + ")",
          [=](const Datum* row) {
            return row[column] >= x && row[column] <= y;
          }};
    default:
      return {name + " IN (" + low + ", " + high + ")",
              other + " = ANY (ARRAY[" + low + ", " + high + "])",
              [=](const Datum* row) {
                return row[column] == x || row[column] == y;
              }};
  }
}

// Whether the scan reaches the row that is in `slots`.
bool IsOnPath(const AccessPath& path, const Catalog& catalog, const Datum* row,
              const Datum* slots) {
  if (!path.index) return true;
  RecordingServer server;
  const IndexDefinition& index = catalog.indexes[*path.index];
  if (index.predicate && !index.predicate->Holds(row, server)) return false;
  size_t position = 0;
  for (const Expression& equal : path.equal) {
    if (row[index.columns[position++]] != equal.Evaluate(slots, server))
      return false;
  }
  return (!path.least || row[index.columns[position]] >=
                             path.least->Evaluate(slots, server)) &&
         (!path.most ||
          row[index.columns[position]] <= path.most->Evaluate(slots, server));
}

// How many times the query gives the row.
int CountMatches(const Statement& statement, const Catalog& catalog,
                 const Datum* row) {
  const Source& scan = statement.query.sources.back();
  const Source& first = statement.query.sources.front();
  RecordingServer server;
  std::vector<Datum> slots(statement.slots);
  std::copy_n(row, scan.width, slots.data() + scan.first_slot);
  const auto matches = [&] {
    return IsOnPath(scan.paths[0], catalog, row, slots.data()) &&
           scan.condition.Holds(slots.data(), server);
  };
  if (first.subquery == nullptr) return matches();
  std::set<Datum> list;
  for (const auto& value : first.subquery->sources[0].rows)
    list.insert(value[0].value);
  int count = 0;
  for (const Datum value : list) {
    slots[first.first_slot] = value;
    count += matches();
  }
  return count;
}

TEST(PlannerProperty, APathLosesNoRowAndSpellingChangesNoPlan) {
  constexpr size_t kQueries = 120;
  Random random(5, 0);
  std::vector<std::vector<DrawnTest>> conditions(kQueries);
  std::string script;
  for (std::vector<DrawnTest>& tests : conditions) {
    std::string plain = "SELECT * FROM grid WHERE true";
    std::string disguised = "select G.* from public.GRID as G where 1 = 1";
    for (uint32_t left = 1 + random.Below(3); left > 0; --left) {
      const DrawnTest& test = tests.emplace_back(DrawTest(random));
      plain.append(" AND ").append(test.plain);
      disguised.append(" and ").append(test.disguised);
    }
    script.append(plain).append(";\n").append(disguised).append(";\n");
  }
  const auto program = Compiled(SourcesOf(script, kGridSchema));
  const Catalog& catalog = program->catalog;
  ASSERT_THAT(catalog.tables[0].columns, ::testing::ElementsAre("a", "b", "c"));
  int indexed = 0;
  for (size_t i = 0; i < kQueries; ++i) {
    const Statement& plain = program->scripts[0].commands[2 * i].statement;
    const Statement& disguised =
        program->scripts[0].commands[2 * i + 1].statement;
    ASSERT_EQ(OutlineOf(plain, catalog), OutlineOf(disguised, catalog))
        << disguised.text;
    indexed += plain.query.sources.back().paths[0].index.has_value();
    for (Datum n = 1; n <= 3000; ++n) {
      const Datum row[] = {n, n % 500, n * 7 % 3000};
      const bool holds =
          std::all_of(conditions[i].begin(), conditions[i].end(),
                      [&](const DrawnTest& test) { return test.holds(row); });
      const Statement& statement = i % 2 == 0 ? plain : disguised;
      ASSERT_EQ(CountMatches(statement, catalog, row), holds ? 1 : 0)
          << statement.text << ", row " << n;
    }
  }
  EXPECT_GT(indexed, 60);
}

}  // namespace
}  // namespace lwsim::internal
