// A workload's text, turned into the plain values that a run follows.

#ifndef LWSIM_SQL_COMPILE_H_
#define LWSIM_SQL_COMPILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "plan/script.h"

namespace lwsim::internal {

// Texts are UTF-8 with "\n" line ends, as ReadTextFile gives them.
struct Sources {
  struct File {
    std::string name;
    std::string text;
    bool operator==(const File&) const = default;
  };
  struct WeightedScript {
    std::string name;
    std::optional<std::string> text;  // Empty if `name` is a built-in script's.
    uint32_t weight = 1;
    bool operator==(const WeightedScript&) const = default;
  };

  bool operator==(const Sources&) const = default;

  std::vector<File> schema;  // With none, pgbench's tables.
  std::vector<WeightedScript> scripts;
  std::vector<File> beside;
  std::vector<std::pair<std::string, std::string>> defines;  // -D name=value
  std::vector<std::pair<std::string, uint64_t>> rows;        // --rows TABLE=N
  int64_t scale = 1;
  bool is_unlogged = false;
  // -M simple, in which pgbench pastes a variable's text into the statement.
  bool is_simple_protocol = true;
  uint64_t seed = 0;
  int64_t statement_repeats = 1;  // Of the built-in scripts.
};

// Whatever is wrong or not modelled is kInvalidArgument, by file and line.
absl::StatusOr<std::shared_ptr<const Program>> Compile(const Sources& sources);

}  // namespace lwsim::internal

#endif  // LWSIM_SQL_COMPILE_H_
