// The options of `lwsim run`, and their help.

#include "cli/run_arguments.h"

namespace lwsim::internal {

void DeclareRunOptions(Grammar& grammar, RunArguments& arguments,
                       bool are_lists) {
  for (const RunOption& option : kRunOptions) {
    OptionText& text = arguments[option.member];
    const bool is_list = are_lists && option.rank > 0;
    const char* type = !is_list                        ? option.value_name
                       : option.Is<RunOption::Pairs>() ? "NAME=LIST"
                                                       : "LIST";
    if (option.Is<bool>()) {
      grammar.Flag(option.flags, text.flag, option.help);
    } else if (option.IsRepeated()) {
      grammar.Values(option.flags, type, text.values, option.help);
    } else if (is_list) {
      grammar.List(option.flags, type, text.value, option.help);
    } else {
      grammar.Value(option.flags, type, text.value, option.help);
    }
  }
  grammar.Flag("-N,--skip-some-updates", arguments.simple_update,
               "The same as -b simple-update");
  grammar.Flag("-S,--select-only", arguments.select_only,
               "The same as -b select-only");
}

void DeclareRun(Grammar& grammar, RunArguments& arguments) {
  grammar.Footer(
      "pgbench's -h, -p, -U, -n, -r and the like, and a database's name, are\n"
      "accepted and have no effect. Nothing is connected to. On a simulated\n"
      "machine -j sets client_jobs.\n\n"
      "Example:\n  lwsim run -c 32 --steady --unlogged-tables "
      "--set wal_writer_delay=20ms\n"
      "  lwsim run -c 32 --steady --schema app.sql -f checkout.sql@9 -f "
      "report.sql");
  // clang-format off
  DeclareRunOptions(grammar, arguments, /*are_lists=*/false);
  grammar.Value("-P,--progress", "SECONDS", arguments.progress, "Print progress this often");
  grammar.Flag("-l,--log", arguments.log, "Write pgbench's log of latencies");
  grammar.Value("--log-prefix", "PREFIX", arguments.log_prefix, "Of that log's name [pgbench_log]");
  grammar.Values("--config", "FILE", arguments.configs, "A postgresql.conf; --set wins over it");
  grammar.Value("--format", "FORMAT", arguments.format, "text, json, csv or lwlock-stats [text]");
  grammar.Value("--trace", "FILE", arguments.trace, "Write holds, waits and wake-ups, for Perfetto");
  grammar.Value("--trace-start", "TIME", arguments.trace_start, "When that trace begins, as in 2s [0]");
  grammar.Value("--trace-length", "TIME", arguments.trace_length, "How long it lasts [50ms]");
  // clang-format on
}

}  // namespace lwsim::internal
