// Every member of RunOptions but `texts`, once. The flags of `run` and `sweep`,
// the keys of JSON and CSV, the names of cases and the command that repeats a
// run all come from these rows.

#ifndef LWSIM_CONFIG_OPTION_TABLE_H_
#define LWSIM_CONFIG_OPTION_TABLE_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lwsim/run_options.h"

namespace lwsim::internal {

struct RunOption {
  template <class... T>
  using MemberOf = std::variant<T RunOptions::*...>;
  using Texts = std::vector<std::string>;
  using Pairs = std::map<std::string, std::string>;
  // A bool is a flag. The last two may be given several times.
  using Member =
      MemberOf<bool, int, uint64_t, std::optional<int>, std::optional<int64_t>,
               std::optional<double>, std::string, Texts, Pairs>;

  enum Trait : unsigned {
    kNamesFiles = 1,       // So a comma in a value need not part a list.
    kInEveryHeading = 2,   // Others are said only if they were changed.
    kUnsaidByDefault = 4,  // Even among what a sweep's points have in common.
  };

  template <class T>
  constexpr bool Is() const {
    return std::holds_alternative<T RunOptions::*>(member);
  }
  constexpr bool IsRepeated() const { return Is<Texts>() || Is<Pairs>(); }
  // "-c", or "--cores".
  std::string Flag() const;

  // As a command line has them: none if it is unset, and "" for a flag.
  Texts ValuesIn(const RunOptions& options) const;
  bool IsChangedIn(const RunOptions& options) const;
  // For a heading or a case's name. Empty if there is nothing to say.
  std::string PhraseIn(const RunOptions& options) const;

  const char* key;
  Member member;
  const char* flags;
  const char* value_name;
  const char* help;
  // Its place in a case's name, and among a sweep's loops from the outermost.
  // 0 if it is neither named nor swept.
  int rank = 0;
  // With $0 for the value. For a flag, `otherwise` is said when it is not set.
  const char* phrase = "";
  unsigned traits = 0;
  const char* otherwise = "";
};

// Add rows at the end, since CSV columns keep their places.
// clang-format off
inline constexpr auto kRunOptions = std::to_array<RunOption>({
    {"on", &RunOptions::on, "--on", "MACHINE", "native, a machine or a machine's file [native]", 1, "", RunOption::kNamesFiles},
    {"cores", &RunOptions::cores, "--cores", "N", "Resize the machine, up to 1024", 2},
    {"fit", &RunOptions::fit, "--fits", "N|all", "One of the machine's fits, or the range over all [1]", 98},
    {"server", &RunOptions::server, "--server", "NAME", "The PostgreSQL version [pg2011]", 3},
    {"clients", &RunOptions::clients, "-c,--client", "N", "Clients, up to 8000 [1]", 97},
    {"scale", &RunOptions::scale, "-s,--scale", "N", "Scale, up to 10000 [100, or 1 with --schema]", 30, "scale $0", RunOption::kInEveryHeading},
    {"seconds", &RunOptions::seconds, "-T,--time", "SECONDS", "Length of the run", 80, "$0 s"},
    {"transactions", &RunOptions::transactions, "-t,--transactions", "N", "Transactions for each client [10]", 81, "$0 transactions a client"},
    {"scripts", &RunOptions::scripts, "-b,--builtin", "NAME[@W]", "tpcb-like, simple-update or select-only; a second -b mixes", 10, "$0", RunOption::kInEveryHeading},
    {"protocol", &RunOptions::protocol, "-M,--protocol", "MODE", "simple, extended or prepared [simple]", 40, "$0 protocol"},
    {"rate", &RunOptions::rate, "-R,--rate", "TPS", "Start transactions at this mean rate", 50, "rate $0"},
    {"unlogged_tables", &RunOptions::unlogged_tables, "--unlogged-tables", "", "Log no changes to the tables", 20, "unlogged", RunOption::kInEveryHeading, "permanent"},
    {"random_seed", &RunOptions::random_seed, "--random-seed", "SEED", "A number, or for one run time or rand [1]", 99},
    {"settings", &RunOptions::settings, "--set", "NAME=VALUE", "A setting, or a machine's figure; see `lwsim list settings figures`", 90},
    {"locks", &RunOptions::locks, "--lock", "LOCK=DESIGN", "Another design for one lock, or for all", 91},
    {"schema", &RunOptions::schema, "--schema", "FILE", "Tables, indexes and rows, in SQL [pgbench's]", 12, "schema $0", RunOption::kNamesFiles},
    {"files", &RunOptions::files, "-f,--file", "FILE[@W]", "A pgbench script; a second -f, or a -b, mixes", 11, "$0", RunOption::kNamesFiles},
    {"beside", &RunOptions::beside, "--beside", "FILE", "One more connection runs this, and then stays open", 60, "beside $0", RunOption::kNamesFiles},
    {"defines", &RunOptions::defines, "-D,--define", "NAME=VALUE", "A variable for the scripts", 32, "$0"},
    {"rows", &RunOptions::rows, "--rows", "TABLE=N", "Rows for a table that the schema leaves empty", 31, "rows $0"},
    {"idle", &RunOptions::idle, "--idle", "N", "Connections that do nothing, up to 10000 [0]", 61, "$0 idle"},
    {"foreign_keys", &RunOptions::foreign_keys, "--foreign-keys", "", "Give pgbench's tables their foreign keys", 21, "foreign keys"},
    {"partitions", &RunOptions::partitions, "--partitions", "N", "Partitions of pgbench_accounts [0]", 22, "$0 partitions"},
    {"partition_method", &RunOptions::partition_method, "--partition-method", "NAME", "range or hash [range]", 23, "by $0", RunOption::kUnsaidByDefault},
    {"fillfactor", &RunOptions::fillfactor, "-F,--fillfactor", "N", "Of pgbench's tables, from 10 [100]", 24, "fillfactor $0", RunOption::kUnsaidByDefault},
    {"steady", &RunOptions::steady, "--steady", "", "Settle first, and measure until the rate is known; no -T or -t", 82, "steady"},
    {"what_if", &RunOptions::what_if, "--what-if", "CHANGE", "free:LOCK, hold:LOCK=FACTOR, free:wal_device or free:data_device", 71, "what if $0"},
    {"one_client_tps", &RunOptions::one_client_tps, "--one-client-tps", "TPS", "Set statement_cost so that one client makes this rate", 70, "$0 tps with one client"},
});
// clang-format on

constexpr size_t IndexOfOption(RunOption::Member member) {
  size_t index = 0;
  while (kRunOptions.at(index).member != member) ++index;
  return index;
}

// Those before it are the first release's. JSON and CSV have the later ones
// only if they were changed.
inline constexpr size_t kFirstOptions = IndexOfOption(&RunOptions::locks) + 1;

// Eight hexadecimal digits, the same in every process.
std::string DigestOfFile(const std::string& text);

// Those that have a rank, in its order.
std::vector<const RunOption*> RankedOptions();

// What was run, without its length: "tpcb-like", "unlogged", "8 clients".
std::vector<std::string> DescribeWorkload(const RunOptions& config);

}  // namespace lwsim::internal

#endif  // LWSIM_CONFIG_OPTION_TABLE_H_
