#include "run/command_line.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace lwsim::internal {
namespace {

std::string ShellWord(const std::string& text) {
  const bool is_plain =
      !text.empty() && std::all_of(text.begin(), text.end(), [](char letter) {
        return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
               std::string_view("+,-./=@_").find(letter) != std::string::npos;
      });
  if (is_plain) return text;
  return "'" + absl::StrReplaceAll(text, {{"'", R"('\'')"}}) + "'";
}

}  // namespace

std::string CommandLineFor(const RunOptions& options) {
  const RunOptions defaults;
  std::string line = "lwsim run";
  const auto add = [&](const char* flag, const absl::AlphaNum& value) {
    absl::StrAppend(&line, " ", flag, " ", ShellWord(absl::StrCat(value)));
  };
  if (options.on != defaults.on) add("--on", options.on);
  if (options.cores) add("--cores", *options.cores);
  if (options.fit != defaults.fit) add("--fits", options.fit);
  if (options.server != defaults.server) add("--server", options.server);
  add("-c", options.clients);
  if (options.scale != defaults.scale) add("-s", options.scale);
  if (options.seconds) add("-T", absl::StrFormat("%.15g", *options.seconds));
  if (options.transactions) add("-t", *options.transactions);
  if (options.scripts != defaults.scripts) {
    for (const std::string& script : options.scripts) add("-b", script);
  }
  if (options.protocol != defaults.protocol) add("-M", options.protocol);
  if (options.rate) add("-R", absl::StrFormat("%.15g", *options.rate));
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

}  // namespace lwsim::internal
