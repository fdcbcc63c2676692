// The options of `lwsim run`, and their help.

#include "cli/run_arguments.h"

namespace lwsim::internal {

void DeclareRun(Grammar& grammar, RunArguments& arguments) {
  grammar.Footer(
      "pgbench's -h, -p, -U, -j, -n, -r and the like, and a database's name, "
      "are\n"
      "accepted and have no effect. Nothing is connected to.\n\n"
      "Example:\n  lwsim run -c 32 -T 60 --unlogged-tables "
      "--set wal_writer_delay=20ms");
  // clang-format off
  grammar.Value("-c,--client", "N", arguments.clients, "Clients, up to 4096 [1]");
  grammar.Value("-s,--scale", "N", arguments.scale, "Scale, up to 10000 [100]");
  grammar.Value("-T,--time", "SECONDS", arguments.seconds, "Length of the run");
  grammar.Value("-t,--transactions", "N", arguments.transactions, "Transactions for each client [10]");
  grammar.Values("-b,--builtin", "NAME[@W]", arguments.scripts, "tpcb-like, simple-update or select-only");
  grammar.Flag("-N,--skip-some-updates", arguments.simple_update, "The same as -b simple-update");
  grammar.Flag("-S,--select-only", arguments.select_only, "The same as -b select-only");
  grammar.Value("-M,--protocol", "MODE", arguments.protocol, "simple, extended or prepared [simple]");
  grammar.Value("-R,--rate", "TPS", arguments.rate, "Start transactions at this mean rate");
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print progress this often");
  grammar.Flag("-l,--log", arguments.log, "Write pgbench's log of latencies");
  grammar.Value("--log-prefix", "PREFIX", arguments.log_prefix, "Of that log's name [pgbench_log]");
  grammar.Flag("--unlogged-tables", arguments.unlogged_tables, "Log no changes to the tables");
  grammar.Value("--random-seed", "SEED", arguments.random_seed, "A number, time or rand [1]");
  grammar.Value("--on", "MACHINE", arguments.on, "native, a machine or a machine's file [native]");
  grammar.Value("--cores", "N", arguments.cores, "Resize the machine, up to 1024");
  grammar.Value("--fits", "N|all", arguments.fits, "One of the machine's fits, or the range over all [1]");
  grammar.Value("--server", "NAME", arguments.server, "The PostgreSQL version [pg2011]");
  grammar.Values("--config", "FILE", arguments.configs, "A postgresql.conf; --set wins over it");
  grammar.Values("--set", "NAME=VALUE", arguments.settings, "A setting, or a machine's figure; see `lwsim list settings figures`");
  grammar.Values("--lock", "LOCK=DESIGN", arguments.locks, "Another design for one lock, or for all");
  grammar.Value("--format", "FORMAT", arguments.format, "text, json, csv or lwlock-stats [text]");
  grammar.Value("--trace", "FILE", arguments.trace, "Write holds, waits and wake-ups, for Perfetto");
  grammar.Value("--trace-start", "TIME", arguments.trace_start, "When that trace begins, as in 2s [0]");
  grammar.Value("--trace-length", "TIME", arguments.trace_length, "How long it lasts [50ms]");
  // clang-format on
}

}  // namespace lwsim::internal
