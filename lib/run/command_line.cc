#include "run/command_line.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "run/options.h"
#include "run/settings.h"

namespace lwsim::internal {
namespace {

// The shortest text that reads back as the same number.
std::string Exact(double number) {
  std::array<char, 400> text;
  return {text.data(), std::to_chars(text.begin(), text.end(), number,
                                     std::chars_format::fixed)
                           .ptr};
}

// Empty if the options are bad.
SettingTexts SettingsOf(const RunOptions& options) {
  absl::StatusOr<ResolvedRun> run = Resolve(options);
  return run.ok() ? std::move(run->config.settings) : SettingTexts();
}

}  // namespace

std::string ShellWord(const std::string& text) {
  const bool is_plain =
      !text.empty() && std::all_of(text.begin(), text.end(), [](char letter) {
        return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
               std::string_view("+,-./=@_").find(letter) != std::string::npos;
      });
  if (is_plain) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

std::string CommandLineFor(const RunOptions& options,
                           const std::string& program) {
  const RunOptions defaults;
  std::string line = ShellWord(program) + " run";
  const auto add = [&](const char* flag, const absl::AlphaNum& value) {
    absl::StrAppend(&line, " ", flag, " ", ShellWord(absl::StrCat(value)));
  };
  if (options.on != defaults.on) add("--on", options.on);
  if (options.cores) add("--cores", *options.cores);
  if (options.fit != defaults.fit) add("--fits", options.fit);
  if (options.server != defaults.server) add("--server", options.server);
  add("-c", options.clients);
  if (options.scale != defaults.scale) add("-s", options.scale);
  if (options.seconds) add("-T", Exact(*options.seconds));
  if (options.transactions) add("-t", *options.transactions);
  if (options.scripts != defaults.scripts) {
    for (const std::string& script : options.scripts) add("-b", script);
  }
  if (options.protocol != defaults.protocol) add("-M", options.protocol);
  if (options.rate) add("-R", Exact(*options.rate));
  if (options.unlogged_tables) line += " --unlogged-tables";
  if (options.random_seed != defaults.random_seed) {
    add("--random-seed", options.random_seed);
  }
  for (const auto& [name, value] : options.settings) {
    add("--set", absl::StrCat(name, "=", value));
  }
  for (const auto& [lock, design] : options.locks) {
    add("--lock", absl::StrCat(lock, "=", design));
  }
  return line;
}

RunOptions WithoutDefaults(const RunOptions& config) {
  // To read a machine from a pipe or a terminal again would be to hang.
  std::error_code ignored;
  if (std::filesystem::is_other(config.on, ignored)) return config;
  const SettingTexts wanted = SettingsOf(config);
  if (wanted.empty()) return config;
  RunOptions brief = config;
  brief.settings.clear();
  SettingTexts defaults = SettingsOf(brief);
  for (const auto& [name, value] : wanted) {
    if (defaults[name] != value) brief.settings[name] = value;
  }
  // One default may follow another setting, as wal_buffers does.
  if (SettingsOf(brief) != wanted) brief.settings = wanted;
  for (const auto& [name, value] : SettingTexts(brief.settings)) {
    brief.settings.erase(name);
    if (SettingsOf(brief) != wanted) brief.settings[name] = value;
  }
  return brief;
}

}  // namespace lwsim::internal
