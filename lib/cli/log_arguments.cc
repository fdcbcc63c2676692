#include "cli/log_arguments.h"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/units.h"
#include "config/setting_names.h"
#include "config/setting_values.h"
#include "logs/transactions.h"
#include "unpack/open_text.h"

namespace lwsim::internal {
namespace {

constexpr int64_t kPage = 8192;

struct Size {
  const char* name;
  int64_t LogOptions::*member;
  bool is_in_pages;
  int64_t most;
};

constexpr std::array<Size, 4> kSizes = {{
    {"shared_buffers", &LogOptions::shared_buffers, true, int64_t{1} << 27},
    {"max_connections", &LogOptions::max_connections, false, 262'143},
    {"transaction_buffers", &LogOptions::clog_slots, true, 131'072},
    {"buffer_partitions", &LogOptions::buffer_partitions, false, 65'536},
}};

absl::Status Set(std::string_view setting, LogOptions& options) {
  const size_t sign = setting.find('=');
  if (sign == std::string_view::npos) {
    return absl::InvalidArgumentError("--set takes NAME=VALUE, not " +
                                      Quoted(setting));
  }
  std::vector<std::string> names;
  names.reserve(kSizes.size());
  for (const Size& size : kSizes) names.emplace_back(size.name);
  LWSIM_ASSIGN_OR_RETURN(
      const size_t index,
      FindName("setting", CanonicalSetting(Trimmed(setting.substr(0, sign))),
               names));
  const Size& size = kSizes[index];
  const int64_t unit = size.is_in_pages ? kPage : 1;
  const absl::StatusOr<int64_t> value = ParseQuantity(
      WithoutQuotes(setting.substr(sign + 1)),
      size.is_in_pages ? Units(kByteUnits) : Units(), unit, Notation::kServer);
  if (!value.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(size.name, ": ", value.status().message()));
  }
  options.*size.member = *value / unit;
  return CheckRange(
      absl::StrCat(size.name, size.is_in_pages ? ", in pages of 8kB," : ""),
      *value / unit, 1, size.most);
}

absl::StatusOr<std::vector<uint64_t>> CountsOf(const LogArguments& arguments) {
  std::vector<uint64_t> counts;
  for (const std::string& text : arguments.transactions) {
    const std::optional<uint64_t> count = ParseCount(text);
    if (count.value_or(0) == 0) {
      return absl::InvalidArgumentError(
          "--transactions must be a whole number above 0, not " + Quoted(text));
    }
    counts.push_back(*count);
  }
  return counts;
}

absl::StatusOr<std::vector<PgbenchFigures>> ReadPgbenchRuns(
    const std::vector<std::string>& paths) {
  LogReader log({});
  for (const std::string& path : paths) {
    LWSIM_ASSIGN_OR_RETURN(LineReader reader,
                           OpenText(path, kMostLogLineMegabytes));
    const size_t before = log.files_of_pgbench();
    LWSIM_RETURN_IF_ERROR(log.Read(reader));
    if (log.files_of_pgbench() == before) {
      return absl::InvalidArgumentError(
          Quoted(path) +
          " is not pgbench's output: it has no \"number of transactions "
          "actually processed\", no progress lines and no lines of -l");
    }
  }
  return log.PgbenchRuns();
}

}  // namespace

void DeclareLogArguments(Grammar& grammar, LogArguments& arguments) {
  // clang-format off
  grammar.Value("--server", "NAME", arguments.server, "Whose ids a log has: pg8.2 to pg18, pg2011 or pg2012");
  grammar.Values("--set", "NAME=VALUE", arguments.settings, "What its ids depend on: shared_buffers, max_connections, transaction_buffers or buffer_partitions");
  grammar.Values("--pgbench", "FILE", arguments.pgbench, "pgbench's output or log, for figures per transaction; one for each run");
  grammar.Values("--transactions", "N", arguments.transactions, "Or the count over all clients; one for each run");
  grammar.Flag("--merge", arguments.merge, "Sum the processes' lines, and wait samples, across headings, restarts and files");
  // clang-format on
}

absl::StatusOr<LogOptions> ToLogOptions(const LogArguments& arguments) {
  LogOptions options = {.merge = arguments.merge};
  if (arguments.server) {
    LWSIM_ASSIGN_OR_RETURN(const Release release,
                           FindRelease(*arguments.server));
    options.server = release;
  }
  for (const std::string& setting : arguments.settings) {
    LWSIM_RETURN_IF_ERROR(Set(setting, options));
  }
  if (!arguments.pgbench.empty() && !arguments.transactions.empty()) {
    return absl::InvalidArgumentError(
        "give --pgbench or --transactions, not both");
  }
  LWSIM_RETURN_IF_ERROR(CountsOf(arguments).status());
  return options;
}

absl::Status ForEachInput(const std::vector<std::string>& paths,
                          const InputSink& read) {
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const auto name = std::filesystem::absolute(path, ignored);
    if (!seen.insert(name.lexically_normal()).second) continue;
    if (path == "-" && isatty(STDIN_FILENO) != 0) {
      absl::FPrintF(stderr, "Paste the lines, and end with Ctrl-D.\n");
    }
    LWSIM_ASSIGN_OR_RETURN(LineReader reader,
                           OpenText(path, kMostLogLineMegabytes));
    do {
      LWSIM_RETURN_IF_ERROR(read(path, reader));
    } while (reader.NextFile());
    LWSIM_RETURN_IF_ERROR(reader.status());
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<LogRun>> FinishReading(LogReader& reader,
                                                  bool may_be_none) {
  absl::StatusOr<std::vector<LogRun>> runs = reader.Finish(may_be_none);
  for (const std::string& warning : reader.warnings()) {
    absl::FPrintF(stderr, "lwsim: %s\n", warning);
  }
  return runs;
}

absl::Status GiveTransactions(const LogArguments& arguments,
                              std::vector<LogRun>& runs) {
  if (arguments.pgbench.empty() && arguments.transactions.empty()) {
    return absl::OkStatus();
  }
  if (arguments.pgbench.empty()) {
    return SetTransactions(*CountsOf(arguments), runs);
  }
  const auto figures = ReadPgbenchRuns(arguments.pgbench);
  return figures.ok() ? SetPgbenchRuns(*figures, runs) : figures.status();
}

CsvRows ChooseCsvRows(const std::vector<Result>& results) {
  bool has_counters = false;
  bool has_samples = false;
  for (const Result& result : results) {
    has_counters |= !result.locks.empty();
    has_samples |= !result.wait_samples.empty();
  }
  if (has_counters && has_samples) {
    absl::FPrintF(stderr,
                  "Note: for the wait samples, use `lwsim report --format csv "
                  "--rows waits`.\n");
  }
  return has_samples && !has_counters ? CsvRows::kWaits : CsvRows::kLocks;
}

}  // namespace lwsim::internal
