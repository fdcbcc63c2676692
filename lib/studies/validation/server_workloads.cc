#include "studies/validation/server_workloads.h"

#include <map>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace lwsim::internal {
namespace {

using Settings = std::map<std::string, std::string>;

struct Sysbench {
  int tables;
  int fillfactor;
  const char* key;  // An expression of pgbench's.
};

constexpr const char* kUniform = "random(1, 10000000)";
// Three quarters of the keys fall in the middle hundredth.
constexpr const char* kSkewed =
    "case when random(1, 4) < 4 then random(4950000, 5050000) "
    "else random_gaussian(1, 10000000, 6) end";

std::string SysbenchScript(std::string_view name) {
  const std::string key = "\\set id $key\n";
  std::string of_k = key + "UPDATE $t SET k = k + 1 WHERE id = :id;\n";
  const std::string of_c = "UPDATE $t SET c = 'new' WHERE id = :id;\n";
  if (name == "point-select") return key + "SELECT c FROM $t WHERE id = :id;\n";
  if (name == "update-index") return of_k;
  if (name == "update-nonindex") return key + of_c;
  if (name == "update-one") return "\\set id 1\n" + of_c;
  if (name == "insert")
    return key + "INSERT INTO $t (k, c, pad) VALUES (:id, 'c', 'pad');\n";
  return absl::StrCat(
      "BEGIN;\n", of_k, key, of_c, key,
      "DELETE FROM $t WHERE id = :id;\n\\set k $key\n"
      "INSERT INTO $t VALUES (:id, :k, 'c', 'pad');\nCOMMIT;\n");
}

void UseSysbench(const Sysbench& form, std::string_view name, RunOptions& run) {
  constexpr const char* kTable = R"(
CREATE TABLE $t (id serial PRIMARY KEY, k int NOT NULL, c char(120) NOT NULL,
                 pad char(60) NOT NULL) WITH (fillfactor = $fill);
INSERT INTO $t (k, c, pad) SELECT i, 'c', 'pad' FROM generate_series(1, 10000000) i;
CREATE INDEX ON $t (k);
)";
  run.scale = 1;
  run.schema = {"sysbench.sql"};
  for (int i = 1; i <= form.tables; ++i) {
    const std::string table = absl::StrCat("sbtest", i);
    const std::string fill = absl::StrCat(form.fillfactor);
    const auto filled = [&](const std::string& text) {
      return absl::StrReplaceAll(
          text, {{"$t", table}, {"$fill", fill}, {"$key", form.key}});
    };
    run.texts["sysbench.sql"] += filled(kTable);
    run.files.push_back(table + ".sql");
    run.texts[run.files.back()] = filled(SysbenchScript(name));
  }
}

// Nine lookups in ten find nothing.
void UseWideTable(int indexes, RunOptions& run) {
  std::string columns;
  std::string values;
  std::string further;
  for (int i = 1; i <= 100; ++i) {
    absl::StrAppend(&columns, ", c", i, " int");
    values += ", i";
    if (i <= indexes)
      absl::StrAppend(&further, "CREATE INDEX ON t (c", i, ");\n");
  }
  run.scale = 1;
  run.schema = {"wide.sql"};
  run.texts["wide.sql"] =
      absl::StrCat("CREATE TABLE t (id int PRIMARY KEY", columns,
                   ");\nINSERT INTO t SELECT i", values,
                   " FROM generate_series(1, 100000) i;\n", further);
  run.files = {"lookup.sql"};
  run.texts["lookup.sql"] =
      "\\set id random(1, 1000000)\nSELECT * FROM t WHERE id = :id;\n";
}

RunOptions SetUpOf(std::string_view set) {
  const auto with = [](const char* machine, int scale, Settings settings) {
    return RunOptions{
        .scale = scale, .on = machine, .settings = std::move(settings)};
  };
  if (set == "vonng-extreme") {
    RunOptions run = with("xeon-8275cl-2s", 4000,
                          {{"fsync", "off"},
                           {"full_page_writes", "off"},
                           {"autovacuum", "off"},
                           {"shared_buffers", "128GB"},
                           {"wal_writer_delay", "20ms"},
                           {"max_wal_size", "200GB"}});
    run.fillfactor = 95;
    return run;
  }
  if (set == "vonng-normal") {
    // The last five are from his distribution's template. END's latency shows
    // the delay, from 16 clients.
    return with("xeon-8275cl-2s", 1000,
                {{"synchronous_commit", "on"},
                 {"full_page_writes", "off"},
                 {"autovacuum", "off"},
                 {"shared_buffers", "32GB"},
                 {"max_wal_size", "96GB"},
                 {"commit_delay", "20"},
                 {"commit_siblings", "10"},
                 {"track_commit_timestamp", "on"},
                 {"shared_preload_libraries", "pg_stat_statements"},
                 {"pg_stat_statements.track_utility", "off"}});
  }
  if (set == "vonng-sysbench") {
    return with("xeon-8275cl-2s", 1,
                {{"synchronous_commit", "on"},
                 {"autovacuum", "off"},
                 {"shared_buffers", "32GB"},
                 {"max_wal_size", "96GB"},
                 {"commit_delay", "20"},
                 {"commit_siblings", "10"},
                 {"track_commit_timestamp", "on"}});
  }
  if (set == "callaghan") {
    return with("epyc-9454p", 1,
                {{"shared_buffers", "96GB"},
                 {"max_wal_size", "96GB"},
                 {"checkpoint_timeout", "30min"}});
  }
  if (set == "freund") return with("xeon-8168-2s-vm", 100, {});
  if (set == "digoal") {  // The same core as his 8269CY, which has 26 to a die.
    RunOptions run =
        with("xeon-8275cl-2s", 1000,
             {{"shared_buffers", "16GB"}, {"cores_per_die", "26"}});
    run.cores = 52;
    return run;
  }
  if (set == "vondra") return with("epyc-192t", 100, {});
  return with("epyc-192t", 100,  // With his patches.
              {{"lock_partitions", "64"},
               {"fast_path_groups", "on"},
               {"max_locks_per_transaction", "1024"}});
}

}  // namespace

RunOptions PublishedRun(std::string_view set, std::string_view workload,
                        std::string_view protocol) {
  constexpr std::string_view kSysbench = "sysbench-";
  constexpr std::string_view kWide = "wide-";
  RunOptions run = SetUpOf(set);
  run.protocol = protocol;
  if (workload.starts_with(kSysbench)) {
    workload.remove_prefix(kSysbench.size());
    const int fillfactor = workload == "point-select" ? 100 : 75;
    UseSysbench(set == "callaghan" ? Sysbench{8, 100, kUniform}
                                   : Sysbench{16, fillfactor, kSkewed},
                workload, run);
  } else if (int indexes = 0;
             workload.starts_with(kWide) &&
             absl::SimpleAtoi(std::string(workload.substr(kWide.size())),
                              &indexes)) {
    UseWideTable(indexes, run);
  } else {
    run.scripts = {std::string(workload)};
  }
  return run;
}

}  // namespace lwsim::internal
