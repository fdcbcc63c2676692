// The options of `lwsim sweep`, and their help.

#include "cli/sweep_arguments.h"

namespace lwsim::internal {

void DeclareSweep(Grammar& grammar, SweepArguments& arguments) {
  grammar.Footer(
      "A LIST is values with commas between them, and every combination is "
      "run.\nA repeated option adds to its list. pgbench's other options are "
      "taken as by `lwsim run`.\n\n"
      "Example:\n  lwsim sweep --on opteron-32 -T 5 -c 1,8,32,80 "
      "--server pg2011,pg18 \\\n"
      "    --set group_clear=on,off --seeds 3 -o results.jsonl");
  // clang-format off
  grammar.List("-c,--client", "LIST", arguments.clients, "Clients, up to 4096 [1]");
  grammar.List("-s,--scale", "LIST", arguments.scale, "Scales, up to 10000 [100]");
  grammar.List("-T,--time", "LIST", arguments.seconds, "Seconds for each run");
  grammar.List("-t,--transactions", "LIST", arguments.transactions, "Transactions for each client [10]");
  grammar.Values("-b,--builtin", "LIST", arguments.scripts, "tpcb-like, simple-update or select-only; a second -b mixes");
  grammar.Flag("-N,--skip-some-updates", arguments.simple_update, "The same as -b simple-update");
  grammar.Flag("-S,--select-only", arguments.select_only, "The same as -b select-only");
  grammar.List("-M,--protocol", "LIST", arguments.protocol, "simple, extended or prepared [simple]");
  grammar.List("-R,--rate", "LIST", arguments.rate, "Mean rates at which to start transactions");
  grammar.List("--tables", "LIST", arguments.tables, "permanent or unlogged [permanent]");
  grammar.Flag("--unlogged-tables", arguments.unlogged_tables, "The same as --tables unlogged");
  grammar.List("--on", "LIST", arguments.on, "native, machines or machines' files [native]");
  grammar.List("--cores", "LIST", arguments.cores, "Sizes for the machines, up to 1024");
  grammar.List("--server", "LIST", arguments.server, "PostgreSQL versions [pg2011]");
  grammar.Values("--config", "LIST", arguments.configs, "Files of postgresql.conf, to compare; --set wins over them");
  grammar.Values("--set", "NAME=LIST", arguments.settings, "Values of a setting, or of a machine's figure; see `lwsim list settings figures`");
  grammar.Values("--lock", "LOCK=LIST", arguments.locks, "Designs for one lock, or for all");
  grammar.List("--fits", "LIST|all", arguments.fits, "Repeat over these fits of each machine [1]");
  grammar.Value("--seeds", "N", arguments.seeds, "Repeat over so many seeds, from --random-seed on [1]");
  grammar.List("--random-seed", "LIST", arguments.random_seed, "Repeat over these seeds [1]");
  grammar.Value("-o,--output", "FILE", arguments.output, "Append each result as JSON, and skip those that are there");
  grammar.Value("--format", "FORMAT", arguments.format, "Of standard output: text, json, csv or lwlock-stats [text]");
  grammar.Value("-j,--jobs", "N", arguments.jobs, "Simulations at once [the cores, as memory allows]");
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print the time left this often");
  grammar.Flag("-l,--log", arguments.log, "Write pgbench's log of latencies for each point");
  grammar.Value("--log-prefix", "PREFIX", arguments.log_prefix, "Of those logs' names [pgbench_log]");
  grammar.Flag("--print-commands", arguments.print_commands, "Run nothing; print a command for each point");
  // clang-format on
}

}  // namespace lwsim::internal
