#include "run/workload_options.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"
#include "run/program_cache.h"
#include "sql/builtin.h"

namespace lwsim::internal {
namespace {

constexpr int kMaxScripts = 128;
constexpr int kMaxIdle = 10'000;
constexpr int kMaxPgbenchPartitions = 10'000;

// A result's JSON can hold only UTF-8, and must give the same text back.
std::string AsUtf8(std::string text) {
  for (size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead < 0x80) continue;
    const size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    bool is_whole = lead >= 0xC2 && lead <= 0xF4 && at + more < text.size();
    for (size_t next = 1; is_whole && next <= more; ++next)
      is_whole = (text[at + next] & 0xC0) == 0x80;
    if (is_whole) {
      at += more;
    } else {
      text[at] = '?';
    }
  }
  return text;
}

class SourceReader {
 public:
  explicit SourceReader(RunOptions& config)
      : config_(config), given_(std::exchange(config.texts, {})) {}

  absl::StatusOr<std::string> TextOf(const std::string& name) {
    if (!config_.texts.contains(name)) {
      std::string text;
      if (std::string scratch; given_.contains(name)) {
        text = absl::StrReplaceAll(
            std::string(WithPlainSpaces(given_[name], scratch)),
            {{"\r\n", "\n"}});
      } else {
        LWSIM_ASSIGN_OR_RETURN(text, ReadTextFile(name));
      }
      config_.texts[name] = AsUtf8(std::move(text));
    }
    return config_.texts[name];
  }

  absl::Status Read(const std::vector<std::string>& names,
                    std::vector<Sources::File>& files) {
    for (const std::string& name : names) {
      LWSIM_ASSIGN_OR_RETURN(std::string text, TextOf(name));
      files.push_back({name, std::move(text)});
    }
    return absl::OkStatus();
  }

 private:
  RunOptions& config_;
  std::map<std::string, std::string> given_;
};

// As in pgbench, the last "@" starts the weight.
absl::StatusOr<Sources::WeightedScript> SplitWeight(const std::string& text) {
  const size_t at = text.rfind('@');
  int64_t weight = 1;
  if (at != std::string::npos &&
      !absl::SimpleAtoi(text.substr(at + 1), &weight)) {
    return absl::InvalidArgumentError("the weight in " + Quoted(text) +
                                      " is not a whole number");
  }
  LWSIM_RETURN_IF_ERROR(CheckRange("a script's weight", weight, 0, 1'000'000));
  return Sources::WeightedScript{text.substr(0, at), std::nullopt,
                                 static_cast<uint32_t>(weight)};
}

std::string WithWeight(const Sources::WeightedScript& script) {
  if (script.weight == 1 && script.name.find('@') == std::string::npos)
    return script.name;
  return absl::StrCat(script.name, "@", script.weight);
}

absl::Status ResolveScripts(RunOptions& config, SourceReader& reader,
                            Sources& sources) {
  const auto is_default = [&] {
    return config.scripts == RunOptions().scripts;
  };
  if (!config.files.empty() && is_default()) config.scripts.clear();
  LWSIM_RETURN_IF_ERROR(CheckRange(
      config.files.empty() ? "the number of scripts (-b)"
                           : "the number of scripts (-b and -f)",
      std::ssize(config.scripts) + std::ssize(config.files), 1, kMaxScripts));
  for (std::string& text : config.scripts) {
    LWSIM_ASSIGN_OR_RETURN(Sources::WeightedScript script, SplitWeight(text));
    LWSIM_ASSIGN_OR_RETURN(script.name, FindBuiltInScript(script.name));
    text = WithWeight(sources.scripts.emplace_back(std::move(script)));
  }
  if (!config.files.empty() && is_default()) config.scripts[0] += "@1";
  for (std::string& text : config.files) {
    LWSIM_ASSIGN_OR_RETURN(Sources::WeightedScript script, SplitWeight(text));
    LWSIM_ASSIGN_OR_RETURN(script.text, reader.TextOf(script.name));
    text = WithWeight(sources.scripts.emplace_back(std::move(script)));
  }
  if (std::any_of(sources.scripts.begin(), sources.scripts.end(),
                  [](const auto& script) { return script.weight > 0; }))
    return absl::OkStatus();
  return absl::InvalidArgumentError("some script needs a weight above 0");
}

absl::Status ResolvePgbenchTables(RunOptions& config, Sources& sources) {
  LWSIM_RETURN_IF_ERROR(
      CheckRange("--partitions", config.partitions, 0, kMaxPgbenchPartitions));
  LWSIM_RETURN_IF_ERROR(
      CheckRange("fillfactor (-F)", config.fillfactor, 10, 100));
  LWSIM_ASSIGN_OR_RETURN(
      const size_t method,
      FindName("partition method", config.partition_method, {"range", "hash"}));
  config.partition_method = method == 0 ? "range" : "hash";
  if (method != 0 && config.partitions == 0)
    return absl::InvalidArgumentError("--partition-method needs --partitions");
  const bool is_altered =
      config.foreign_keys || config.partitions != 0 || config.fillfactor != 100;
  if (!config.schema.empty() && (is_altered || config.unlogged_tables)) {
    return absl::InvalidArgumentError(
        "--unlogged-tables, --foreign-keys, --partitions and -F are for "
        "pgbench's tables; with --schema, say so in its CREATE TABLE");
  }
  if (is_altered) {
    sources.schema.push_back(
        {"pgbench's tables",
         PgbenchSchema({config.scale, config.unlogged_tables,
                        config.foreign_keys, config.partitions, method != 0,
                        config.fillfactor})});
  }
  return absl::OkStatus();
}

absl::Status ResolveRows(RunOptions& config, Sources& sources) {
  for (auto& [table, text] : config.rows) {
    // Also 1e8, and 100_000_000.
    const std::string digits = absl::StrReplaceAll(text, {{"_", ""}});
    double count = 0;
    if (!absl::SimpleAtod(digits, &count) || !(count >= 0 && count < 1e15) ||
        count != static_cast<double>(static_cast<uint64_t>(count))) {
      return absl::InvalidArgumentError(
          absl::StrCat("--rows of ", Quoted(table),
                       " must be a whole number, not ", Quoted(text)));
    }
    sources.rows.emplace_back(table, static_cast<uint64_t>(count));
    text = absl::StrCat(sources.rows.back().second);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> FindBuiltInScript(const std::string& name) {
  const std::vector<std::string> names = {"tpcb-like", "simple-update",
                                          "select-only"};
  std::vector<std::string> matches;
  for (const std::string& one : names) {
    if (absl::StartsWithIgnoreCase(one, name)) matches.push_back(one);
  }
  if (matches.size() == 1) return matches.front();
  return UnknownName("script", name, names);
}

absl::Status ResolveWorkload(ResolvedRun& run) {
  RunOptions& config = run.config;
  LWSIM_RETURN_IF_ERROR(CheckRange("--idle", config.idle, 0, kMaxIdle));
  LWSIM_RETURN_IF_ERROR(CheckRange("the number of files for --beside",
                                   std::ssize(config.beside), 0, kMaxScripts));
  Sources sources;
  SourceReader reader(config);
  LWSIM_RETURN_IF_ERROR(ResolveScripts(config, reader, sources));
  LWSIM_RETURN_IF_ERROR(ResolvePgbenchTables(config, sources));
  LWSIM_RETURN_IF_ERROR(ResolveRows(config, sources));
  LWSIM_RETURN_IF_ERROR(reader.Read(config.schema, sources.schema));
  LWSIM_RETURN_IF_ERROR(reader.Read(config.beside, sources.beside));
  sources.defines.assign(config.defines.begin(), config.defines.end());
  sources.scale = config.scale;
  sources.is_unlogged = config.unlogged_tables;
  sources.is_simple_protocol = run.workload.protocol == Protocol::kSimple;
  sources.seed = config.random_seed;
  sources.statement_repeats = run.workload.settings.statement_repeats;
  LWSIM_ASSIGN_OR_RETURN(run.workload.program, CompileOnce(sources));
  run.workload.idle = config.idle;
  const std::vector<std::string>& notes = run.workload.program->notes;
  run.notes.insert(run.notes.end(), notes.begin(), notes.end());
  return absl::OkStatus();
}

}  // namespace lwsim::internal
