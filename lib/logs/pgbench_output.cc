#include "logs/pgbench_output.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/numbers.h"
#include "logs/syntax.h"
#include "platform/text.h"

namespace lwsim::internal {
namespace {

constexpr std::string_view kStarts[] = {
    "pgbench (",       "starting vacuum",
    "progress: ",      "transaction type:",
    "scaling factor:", "query mode:",
    "number of ",      "maximum number of ",
    "duration:",       "latency average",
    "latency stddev",  "initial connection time",
    "tps = "};

std::vector<std::string> ScriptsOf(std::string_view type) {
  if (Contains(type, "TPC-B")) return {"tpcb-like"};
  if (Contains(type, "simple update") || Contains(type, "Update only")) {
    return {"simple-update"};
  }
  if (Contains(type, "select only") || Contains(type, "SELECT only")) {
    return {"select-only"};
  }
  return {std::string(type)};
}

}  // namespace

bool PgbenchReader::OnText(std::string_view text, uint64_t section) {
  if (std::none_of(std::begin(kStarts), std::end(kStarts),
                   [text](auto start) { return text.starts_with(start); })) {
    return false;
  }
  const size_t sign = text.find_first_of(":=");
  if (sign != std::string_view::npos) {
    Read(Trimmed(text.substr(0, sign)), Trimmed(text.substr(sign + 1)),
         section);
  }
  return true;
}

void PgbenchReader::Read(std::string_view name, std::string_view value,
                         uint64_t section) {
  const std::string_view word = value.substr(0, value.find_first_of(" /"));
  const std::optional<uint64_t> count = ParseCount(word);
  const int small =
      count <= INT32_MAX ? static_cast<int>(count.value_or(0)) : 0;
  if (name == "transaction type") {
    config_ = UnknownConfig();
    config_.scripts = ScriptsOf(value);
    rates_expected_ = 0;
  } else if (name == "scaling factor") {
    config_.scale = small;
  } else if (name == "query mode") {
    config_.protocol = word;
  } else if (name == "number of clients") {
    config_.clients = small;
  } else if (name == "duration" && small > 0 && value.ends_with(" s")) {
    config_.seconds = small;
  } else if (name == "number of transactions per client" && small > 0) {
    config_.transactions = small;
  } else if (name == "number of transactions actually processed" && count) {
    summaries_.push_back(
        {std::exchange(config_, UnknownConfig()), *count, {}, section});
    rates_expected_ = 2;
  } else if (double tps = 0; name == "tps" && rates_expected_ > 0 &&
                             absl::SimpleAtod(std::string(word), &tps) &&
                             std::isfinite(tps) && tps >= 0) {
    std::optional<double>& kept = summaries_.back().tps;
    if (!kept || Contains(value, "excluding")) kept = tps;
    --rates_expected_;
  }
}

}  // namespace lwsim::internal
