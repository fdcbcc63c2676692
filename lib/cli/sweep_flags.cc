// The options of `lwsim sweep`, and their help.

#include "cli/sweep_arguments.h"

namespace lwsim::internal {

void DeclareSweep(Grammar& grammar, SweepArguments& arguments) {
  grammar.Footer(
      "A LIST is values with commas between them, and every combination is "
      "run.\nA repeated option adds to its list. pgbench's other options are "
      "taken as by `lwsim run`.\n\n"
      "Example:\n  lwsim sweep --on opteron-32 --steady -c 1,8,32,80 "
      "--server pg2011,pg18 \\\n"
      "    --set group_clear=on,off --seeds 3 -o results.jsonl");
  // clang-format off
  DeclareRunOptions(grammar, arguments, /*are_lists=*/true);
  grammar.List("--tables", "LIST", arguments.tables, "permanent or unlogged [permanent]");
  grammar.Values("--config", "LIST", arguments.configs, "Files of postgresql.conf, to compare; --set wins over them");
  grammar.Value("--seeds", "N", arguments.seeds, "Repeat over so many seeds, from --random-seed on [1]");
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
