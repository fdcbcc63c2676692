// libFuzzer's entry to the reader of pgbench scripts. What it reads is then dry
// run, which takes every expression through the evaluator.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "sql/script_reader.h"
#include "sql/script_sampler.h"

namespace {

void Require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using lwsim::internal::ScriptLine;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  lwsim::internal::VariableNames variables;
  const auto lines = lwsim::internal::ReadScript(text, "f", variables);
  if (!lines.ok()) {
    Require(absl::IsInvalidArgument(lines.status()) &&
            std::string(lines.status().message()).starts_with("\"f\""));
    return 0;
  }
  lwsim::internal::ScriptSampler sampler(
      variables, {variables.names().size(), static_cast<int64_t>(size)});
  const auto last_line = 1 + std::count(text.begin(), text.end(), '\n');
  int previous = 1;
  for (const ScriptLine& line : *lines) {
    Require(line.line >= previous && line.line <= last_line);
    previous = line.line;
    if (line.kind == ScriptLine::Kind::kSql) {
      Require(!line.sql.empty() && !line.sql.back().variable);
    } else if (!sampler.Follow(line).ok()) {
      break;
    }
  }
  return 0;
}
