#include "cli/pgbench_options.h"

namespace lwsim::internal {

std::span<const PgbenchOption> PgbenchOptions() {
  constexpr auto kOwn = PgbenchOption::kOwn;
  constexpr auto kIgnored = PgbenchOption::kIgnored;
  constexpr auto kRefused = PgbenchOption::kRefused;
  // clang-format off
  static constexpr std::string_view kNoServer = "nothing is connected to";
  static constexpr std::string_view kFresh = "every run loads fresh tables";
  static constexpr std::string_view kCounted = "a transaction that fails is counted, and the run goes on";
  static constexpr std::string_view kNoStatements = "statements are not reported one by one";
  static constexpr std::string_view kNoInitializing = "every run loads its own tables, so skip this step, and give its options, such as -s, to the run itself";
  static constexpr std::string_view kOneDevice = "all tables and indexes are on one device; see data_device_* in `lwsim list settings`";
  static constexpr PgbenchOption kOptions[] = {
      {'b', "builtin", true, kOwn},
      {'c', "client", true, kOwn},
      {'D', "define", true, kOwn},
      {'f', "file", true, kOwn},
      {'F', "fillfactor", true, kOwn},
      {'l', "log", false, kOwn},
      {'M', "protocol", true, kOwn},
      {'N', "skip-some-updates", false, kOwn},
      {'P', "progress", true, kOwn},
      {'R', "rate", true, kOwn},
      {'s', "scale", true, kOwn},
      {'S', "select-only", false, kOwn},
      {'t', "transactions", true, kOwn},
      {'T', "time", true, kOwn},
      {0, "foreign-keys", false, kOwn},
      {0, "log-prefix", true, kOwn},
      {0, "partition-method", true, kOwn},
      {0, "partitions", true, kOwn},
      {0, "random-seed", true, kOwn},
      {0, "show-script", true, kOwn},
      {0, "unlogged-tables", false, kOwn},
      {'?', "help", false, kOwn},
      {'V', "version", false, kOwn},

      {'h', "host", true, kIgnored, kNoServer},
      {'p', "port", true, kIgnored, kNoServer},
      {'U', "username", true, kIgnored, kNoServer},
      {0, "dbname", true, kIgnored, kNoServer},  // -d from 17.
      {'d', "debug", false, kIgnored, kNoServer},
      {'j', "jobs", true, kIgnored, "on real threads there is no client program"},
      {'n', "no-vacuum", false, kIgnored, kFresh},
      {'v', "vacuum-all", false, kIgnored, kFresh},
      {'q', "quiet", false, kIgnored, "loading prints nothing"},
      {'r', "report-per-command", false, kIgnored, kNoStatements},
      {0, "report-latencies", false, kIgnored, kNoStatements},  // Before 15.
      {0, "progress-timestamp", false, kIgnored, "progress is timed from the start of the run"},
      {0, "failures-detailed", false, kIgnored, kCounted},
      {0, "verbose-errors", false, kIgnored, kCounted},
      {0, "continue-on-error", false, kIgnored, kCounted},
      {0, "exit-on-abort", false, kIgnored, "an error that would end a client ends the run"},
      {0, "max-tries", true, kIgnored, "a transaction that fails is counted, and not tried again"},

      {'i', "initialize", false, kRefused, kNoInitializing},
      {'I', "init-steps", true, kRefused, kNoInitializing},
      {0, "tablespace", true, kRefused, kOneDevice, "pg_default"},
      {0, "index-tablespace", true, kRefused, kOneDevice, "pg_default"},
      {'C', "connect", false, kRefused, "the cost of connecting is not modelled, so each client stays connected"},
      {'L', "latency-limit", true, kRefused, "late transactions are neither counted nor skipped; the result has percentiles, and -l logs each latency"},
      {0, "sampling-rate", true, kRefused, "-l logs every transaction", "1"},
      {0, "aggregate-interval", true, kRefused, "-l logs every transaction; the result has the transactions in each second"},
  };
  // clang-format on
  return kOptions;
}

}  // namespace lwsim::internal
