#ifndef LWSIM_RUN_OPTIONS_H_
#define LWSIM_RUN_OPTIONS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lwsim {

// The options of `lwsim run`, as a plain value. docs/running.md has the limits.
struct RunOptions {
  int clients = 1;  // -c
  int scale = 100;  // -s, and a script's :scale
  // Give at most one of these. With neither, each client runs 10 transactions.
  std::optional<double> seconds = {};        // -T
  std::optional<int64_t> transactions = {};  // -t, for each client
  // -b: "tpcb-like", "simple-update" or "select-only", each with an optional
  // "@weight".
  std::vector<std::string> scripts = {"tpcb-like"};
  std::string protocol = "simple";  // -M
  std::optional<double> rate = {};  // -R
  bool unlogged_tables = false;
  uint64_t random_seed = 1;

  // "native", a built-in machine, a machine file or a latency matrix.
  std::string on = "native";
  std::string server = "pg2011";
  // --set: {"wal_writer_delay", "20ms"}.
  std::map<std::string, std::string> settings = {};
  // --lock: a lock or "all", and the name of a registered design.
  std::map<std::string, std::string> locks = {};

  // For a simulated machine: its size, and which of its fits.
  std::optional<int> cores = {};
  int fit = 1;

  // A workload of the user's own: the names of files.
  std::vector<std::string> schema = {};  // With none, pgbench's tables.
  // -f, each with an optional "@weight". If `scripts` is at its default, only
  // these run; "tpcb-like@1" mixes that script with them.
  std::vector<std::string> files = {};
  std::vector<std::string> beside = {};
  std::map<std::string, std::string> defines = {};  // -D
  std::map<std::string, std::string> rows = {};     // {"orders", "1000000"}
  // The contents of files, by name. A name that is here is not read from disk.
  // A result's config has them all.
  std::map<std::string, std::string> texts = {};
  int idle = 0;

  // The forms of pgbench's own tables, as `pgbench -i` has them.
  bool foreign_keys = false;
  int partitions = 0;
  std::string partition_method = "range";
  int fillfactor = 100;  // -F

  // Settle first, and measure for as long as it takes. Give no length.
  bool steady = false;
  // "free:ProcArray", "hold:WALInsert=0.5", "free:wal_device".
  std::vector<std::string> what_if = {};
  // Solve for the statement_cost with which one client makes this rate.
  std::optional<double> one_client_tps = {};
};

}  // namespace lwsim

#endif  // LWSIM_RUN_OPTIONS_H_
