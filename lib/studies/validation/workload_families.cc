#include "studies/validation/workload_families.h"

#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace lwsim::internal {
namespace {

using absl::StrCat;
using absl::Substitute;
using Family = std::map<std::string, RunOptions>;

// One workload, with a method for each way in which its siblings differ.
class Recipe {
 public:
  Recipe(const std::string& schema, const std::string& script) {
    options_.schema = {"schema.sql"};
    options_.files = {"script.sql"};
    options_.texts = {{"schema.sql", schema}, {"script.sql", script}};
    options_.settings = {{"shared_buffers", "128MB"},
                         {"synchronous_commit", "on"}};
  }

  Recipe Set(const std::string& name, const std::string& value) const {
    Recipe copy = *this;
    copy.options_.settings[name] = value;
    return copy;
  }
  Recipe Prepared() const {
    Recipe copy = *this;
    copy.options_.protocol = "prepared";
    return copy;
  }
  Recipe Generic() const {
    return Prepared().Set("plan_cache_mode", "force_generic_plan");
  }
  // As many fast-path slots as before 18.
  Recipe Slots16() const { return Set("max_locks_per_transaction", "16"); }
  Recipe MixedWith(const std::string& script) const {
    return WithFile(&RunOptions::files, "second.sql", script);
  }
  Recipe Beside(const std::string& script) const {
    return WithFile(&RunOptions::beside, "beside.sql", script);
  }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator RunOptions() const { return options_; }

 private:
  Recipe WithFile(std::vector<std::string> RunOptions::*list,
                  const std::string& name, const std::string& text) const {
    Recipe copy = *this;
    (copy.options_.*list).push_back(name);
    copy.options_.texts[name] = text;
    return copy;
  }

  RunOptions options_;
};

// The texts for 1 to `count`, joined.
std::string ForEach(int count, const std::function<std::string(int)>& text) {
  std::string all;
  for (int i = 1; i <= count; ++i) all += text(i);
  return all;
}

// `values` are expressions of n, which goes from 1 to `rows`.
std::string Fill(const std::string& table, const std::string& values,
                 int rows) {
  return Substitute("insert into $0 select $1 from generate_series(1, $2) n;\n",
                    table, values, rows);
}

std::string Pick(int most, int least = 1) {
  return Substitute("\\set k random($0, $1)\n", least, most);
}

std::string InTransaction(const std::string& body) {
  return StrCat("begin;\n", body, "commit;\n");
}

// The primary key, an index on each of ten columns, and then some on pairs.
std::string PartsWithIndexes(int indexes) {
  const auto index = [](int i) {
    if (i <= 10) return Substitute("create index on parts (a$0);\n", i);
    const int first = (i - 11) / 9 + 1;
    const int second = (i - 11) % 9 + 1;
    return Substitute("create index on parts (a$0, a$1);\n", first,
                      second < first ? second : second + 1);
  };
  return StrCat(
      "create table parts (k int primary key",
      ForEach(10, [](int i) { return Substitute(", a$0 int not null", i); }),
      ", sold int not null) with (fillfactor = 90);\n",
      Fill("parts",
           StrCat(
               "n",
               ForEach(10, [](int i) { return StrCat(", n % ", 100 * i + 3); }),
               ", 0"),
           20'000),
      ForEach(indexes - 1, index));
}

Family ManyIndexes() {
  const auto reading = [](int indexes) {
    return Recipe(PartsWithIndexes(indexes),
                  Pick(20'000) + "select sold from parts where k = :k;\n");
  };
  const Recipe updating(
      PartsWithIndexes(20),
      Pick(20'000) + "update parts set sold = sold + 1 where k = :k;\n");
  return {{"indexes-8-simple-slots16", reading(8).Slots16()},
          {"indexes-20-simple", reading(20)},
          {"indexes-20-simple-slots16", reading(20).Slots16()},
          {"indexes-20-prepared-slots16", reading(20).Prepared().Slots16()},
          {"indexes-20-custom-slots16",
           reading(20).Prepared().Slots16().Set("plan_cache_mode",
                                                "force_custom_plan")},
          {"indexes-20-update-prepared-slots16", updating.Prepared().Slots16()},
          {"indexes-80-simple", reading(80)}};
}

Family HashPartitions() {
  const auto partition = [](int i) {
    return Substitute(
        "create table cards_$0 partition of cards for values with (modulus 32, "
        "remainder $0);\n",
        i - 1);
  };
  const Recipe cards(
      StrCat("create table cards (k int primary key, holder int not null, "
             "credit int not null) partition by hash (k);\n",
             ForEach(32, partition), Fill("cards", "n, n % 500, 0", 64'000)),
      Pick(64'000) + "select credit from cards where k = :k;\n");
  return {{"hash-32-simple", cards},
          {"hash-32-prepared", cards.Prepared()},
          {"hash-32-generic", cards.Generic()},
          {"hash-32-generic-slots16", cards.Generic().Slots16()}};
}

// A hundred readings an hour, and ten hours to a partition.
Family RangePartitions() {
  const auto partition = [](int i) {
    return Substitute(
        "create table readings_$0 partition of readings for values from ($1) "
        "to ($2);\n",
        i, 10 * i - 10, 10 * i);
  };
  const std::string schema = StrCat(
      "create table readings (k int not null, hr int not null, sensor int not "
      "null, level int not null) partition by range (hr);\n",
      ForEach(100, partition),
      Fill("readings", "n, (n - 1) / 100, n % 7, 0", 100'000),
      "create index on readings (k);\ncreate index on readings (sensor, "
      "hr);\n");
  const Recipe pruned(
      schema, Pick(100'000) +
                  "\\set hr (:k - 1) / 100\n"
                  "select level from readings where k = :k and hr = :hr;\n");
  const Recipe inserting(schema,
                         Pick(10'000'000, 100'001) +
                             "\\set hr random(0, 999)\n"
                             "insert into readings values (:k, :hr, 1, 9);\n");
  return {{"range-100-simple", pruned},
          {"range-100-generic", pruned.Generic()},
          {"range-100-unpruned",
           Recipe(schema, Pick(100'000) +
                              "select level from readings where k = :k;\n")},
          {"range-100-insert", inserting.Prepared()}};
}

Family StarJoin() {
  // $0 is an axis, and $1 a stride that reaches all its rows.
  const auto each = [](const char* pattern) {
    return ForEach(10,
                   [&](int i) { return Substitute(pattern, i, 10 * i + 1); });
  };
  const auto axis = [](int i) {
    return Substitute(
               "create table axis$0 (k int primary key, title text not "
               "null);\n",
               i) +
           Fill(StrCat("axis", i), "n, 'title ' || n", 2000);
  };
  const Recipe star(
      StrCat(ForEach(10, axis), "create table sales (k int primary key",
             each(", k$0 int not null"), ", price int not null);\n",
             Fill("sales", StrCat("n", each(", 1 + n * $1 % 2000"), ", n"),
                  50'000)),
      StrCat(Pick(50'000), "select s.price", each(", x$0.title"),
             " from sales s", each("\n  join axis$0 x$0 on x$0.k = s.k$0"),
             "\n  where s.k = :k;\n"));
  return {{"star-10-simple", star},
          {"star-10-simple-slots16", star.Slots16()},
          {"star-10-prepared-slots16", star.Prepared().Slots16()}};
}

Family Savepoints() {
  const std::string schema =
      "create table shelves (k int primary key, items int not null) with "
      "(fillfactor = 50);\n" +
      Fill("shelves", "n, 50", 20'000);
  const std::string update =
      "update shelves set items = items + 1 where k = :k;\n";
  const auto nested = [](int i, const std::string& body) {
    return Substitute("savepoint p$0;\n$1release savepoint p$0;\n", i, body);
  };
  // Each client writes its own quarter of the rows, and then reads any row.
  const auto writing = [&](int savepoints, int undone = 0) {
    const auto one = [&](int i) {
      return "\\set k random(1, 5000) + 5000 * :client_id\n" +
             nested(i, i == undone
                           ? StrCat(update, "rollback to savepoint p", i, ";\n")
                           : update);
    };
    return Recipe(schema, InTransaction(StrCat(
                              ForEach(savepoints, one), Pick(20'000),
                              "select items from shelves where k = :k;\n")))
        .Prepared();
  };
  const std::string forgotten = "begin;\nselect txid_current();\n";
  const std::string overflowed =
      "begin;\n" + ForEach(70, [&](int i) {
        return nested(
            i, Substitute("insert into shelves values ($0, 0);\n", 20'000 + i));
      });
  return {
      {"savepoints-3", writing(3)},
      {"savepoints-3-rollback", writing(3, /*undone=*/2)},
      {"savepoints-3-long", writing(3).Beside(forgotten)},
      {"savepoints-70-one-client", writing(70)},
      {"savepoints-70", writing(70)},
      {"savepoints-70-long", writing(70).Beside(forgotten)},
      {"savepoints-70-held",
       Recipe(schema, Pick(20'000) + update).Prepared().Beside(overflowed)}};
}

Family SharedRowLocks() {
  const std::string parents =
      "create table suppliers (k int primary key, title text not null);\n" +
      Fill("suppliers", "n, 'supplier ' || n", 10'000);
  const std::string both =
      parents +
      "create table invoices (k bigserial primary key, supplier int not null "
      "references suppliers (k), due int not null);\n";
  const std::string insert =
      "insert into invoices (supplier, due) values (:k, 30);\n";
  const auto lingering = [](const std::string& statement) {
    return Pick(3) + InTransaction(statement + "\\sleep 3 ms\n");
  };
  return {
      {"fk-spread", Recipe(both, Pick(10'000) + insert)},
      {"fk-hot-one-client", Recipe(both, Pick(3) + insert)},
      {"fk-hot", Recipe(both, Pick(3) + insert)},
      {"fk-hot-sleep", Recipe(both, lingering(insert))},
      {"for-share-sleep",
       Recipe(parents,
              lingering(
                  "select title from suppliers where k = :k for share;\n"))}};
}

Family SerialKeys() {
  const Recipe posts(
      "create table posts (k bigserial primary key, author int not null, words "
      "text not null);\n" +
          Fill("posts (author, words)", "n % 100, 'howdy'", 10'000),
      Pick(100) + "insert into posts (author, words) values (:k, 'howdy');\n");
  const Recipe taking(
      "create table tasks (k bigserial primary key, verb text not null);\n" +
          Fill("tasks (verb)", "'run'", 5000),
      "delete from tasks where k = (select k from tasks order by k limit 1 for "
      "update skip locked) returning verb;\n");
  return {{"insert-serial", posts},
          {"insert-serial-async",
           posts.Prepared().Set("synchronous_commit", "off")},
          {"queue-skip-locked",
           taking.MixedWith("insert into tasks (verb) values ('run');\n")}};
}

// Rows of neighbouring rating lie on different pages.
Family SecondIndex() {
  const auto on_players = [](const std::string& script) {
    return Recipe(
        StrCat("create table players (k int primary key, rating int not null, "
               "games int not null) with (fillfactor = 80);\n",
               Fill("players", "n, n * 6007 % 1000000, 0", 50'000),
               "create index on players (rating);\n"),
        script);
  };
  const std::string rate = "\\set rating random(1, 1000000)\n";
  const std::string play =
      "update players set games = games + 1 where k = :k;\n";
  const auto first_50 = [](const char* column) {
    return Substitute(
        "select k, games from players where $0 >= :k order by $0 limit 50;\n",
        column);
  };
  return {
      {"update-hot", on_players(Pick(50'000) + play)},
      {"update-indexed",
       on_players(
           StrCat(Pick(50'000), rate,
                  "update players set rating = :rating where k = :k;\n"))},
      {"delete-insert",
       on_players(StrCat(
           "\\set k random(1, 12500) + 12500 * :client_id\n", rate,
           InTransaction("delete from players where k = :k;\n"
                         "insert into players values (:k, :rating, 0);\n")))},
      {"rollback",
       on_players(StrCat(Pick(50'000), "begin;\n", play, "rollback;\n"))},
      {"range-limit-ordered", on_players(Pick(49'000) + first_50("k"))},
      {"range-limit-scattered",
       on_players(Pick(990'000) + first_50("rating"))}};
}

Family Tallies() {
  const std::string schema =
      "create table tallies (k int primary key, votes int not null) with "
      "(fillfactor = 80);\n" +
      Fill("tallies", "n, 0", 50'000);
  const std::string upsert =
      "insert into tallies values (:k, 1) on conflict (k) do update set votes "
      "= tallies.votes + 1;\n";
  const std::string locking = InTransaction(
      "select votes from tallies where k = :k for update;\n"
      "update tallies set votes = votes + 1 where k = :k;\n");
  return {{"upsert-existing", Recipe(schema, Pick(50'000) + upsert)},
          {"upsert-new", Recipe(schema, Pick(1'000'000'000, 50'001) + upsert)},
          {"for-update-spread", Recipe(schema, Pick(50'000) + locking)},
          {"for-update-hot", Recipe(schema, Pick(3) + locking)}};
}

Family NoTables() {
  const auto only = [](const std::string& script) {
    return Recipe("-- Empty.\n", script);
  };
  const std::string lock = "select pg_advisory_xact_lock(:k);\n";
  return {
      {"advisory-xact", only(Pick(100'000) + lock)},
      {"advisory-lock-unlock",
       only(Pick(100'000) +
            "select pg_advisory_lock(:k);\nselect pg_advisory_unlock(:k);\n")},
      {"advisory-hot", only(Pick(2) + InTransaction(lock))},
      {"txid-current", only("select txid_current();\n")},
      {"logical-message", only("select pg_logical_emit_message(true, 'note', "
                               "repeat('m', 256));\n")}};
}

// pgbench's own shapes, written as a user's schema.
Family Bank() {
  const auto table = [](const char* name) {
    return Substitute(
        "create table $0 (k int primary key, office int, cash int, pad "
        "char(84));\n",
        name);
  };
  const auto savers = [&](int offices) {
    return table("savers") +
           Fill("savers", "n, (n - 1) / 100000 + 1, 0, ''", offices * 100'000);
  };
  const std::string look = "select cash from savers where k = :k;\n";
  const Recipe reading(savers(1), Pick(100'000) + look);
  const Recipe counted =
      reading.Set("shared_preload_libraries", "pg_stat_statements");
  const auto credit = [](const char* name, const char* key) {
    return Substitute("update $0 set cash = cash + :change where k = :$1;\n",
                      name, key);
  };
  const Recipe transfer(
      StrCat(
          "create table offices (k int primary key, cash int, pad char(88));\n",
          Fill("offices (k, cash)", "n, 0", 4), table("clerks"),
          Fill("clerks (k, office, cash)", "n, (n - 1) / 10 + 1, 0", 40),
          savers(4),
          "create table journal (clerk int, office int, saver int, change int, "
          "made timestamp, pad char(22));\n"),
      StrCat(
          Pick(400'000),
          "\\set office random(1, 4)\n\\set clerk random(1, 40)\n\\set change "
          "random(-5000, 5000)\n",
          InTransaction(StrCat(
              credit("savers", "k"), look, credit("clerks", "clerk"),
              credit("offices", "office"),
              "insert into journal (clerk, office, saver, change, made) values "
              "(:clerk, :office, :k, :change, current_timestamp);\n"))));
  return {{"select-only", reading},
          {"select-only-pgss", counted},
          {"select-only-pgss-planning",
           counted.Set("pg_stat_statements.track_planning", "on")},
          {"tpcb-autovacuum-off", transfer.Set("autovacuum", "off")},
          {"tpcb-autovacuum-on", transfer.Set("autovacuum_naptime", "1s")}};
}

}  // namespace

std::map<std::string, RunOptions> WorkloadFamilies() {
  Family all;
  for (const auto family :
       {ManyIndexes, HashPartitions, RangePartitions, StarJoin, Savepoints,
        SharedRowLocks, SerialKeys, SecondIndex, Tallies, NoTables, Bank}) {
    all.merge(family());
  }
  return all;
}

}  // namespace lwsim::internal
