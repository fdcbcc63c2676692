#include "formats/reader/json_reader.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "formats/json_fields.h"
#include "stats/totals.h"
#include "unpack/open_text.h"

namespace lwsim::internal {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostMegabytes = 256;  // Of a line, and of one result.

// Fills values from JSON, and keeps the first mismatch. Null is as if absent.
class Reader {
 public:
  template <class T>
  void Read(const Json& json, const std::string& key, T& value) {
    if (json.is_null() || !status_.ok()) return;
    const size_t outer = path_.size();
    path_ += key;
    Fill(json, value);
    path_.resize(outer);
  }

  const absl::Status& status() const { return status_; }

 private:
  bool Expect(bool holds, const char* what) {
    if (!holds && status_.ok()) {
      status_ = absl::InvalidArgumentError(
          absl::StrCat(Printable(path_, 80), " must be ", what));
    }
    return holds;
  }

  void Fill(const Json& json, bool& value) {
    if (Expect(json.is_boolean(), "true or false")) json.get_to(value);
  }
  void Fill(const Json& json, std::string& value) {
    if (Expect(json.is_string(), "a string")) json.get_to(value);
  }
  void Fill(const Json& json, double& value) {
    if (Expect(json.is_number() && json.get<double>() >= 0,
               "a number, not negative")) {
      json.get_to(value);
    }
  }

  // jq writes a large count as 1e+17.
  template <std::integral T>
  void Fill(const Json& json, T& value) {
    const double real = json.is_number() ? json.get<double>() : -1;
    const bool is_whole = json.is_number_unsigned() ||
                          (real >= 0 && real < 0x1p64 && real == floor(real));
    if (Expect(is_whole && std::in_range<T>(json.get<uint64_t>()),
               "a whole number in range, not negative")) {
      json.get_to(value);
    }
  }

  template <class T>
  void Fill(const Json& json, std::optional<T>& value) {
    Fill(json, value.emplace());
  }

  template <class T>
  void Fill(const Json& json, std::vector<T>& values) {
    values.clear();
    if (std::is_same_v<T, double> && json.is_number()) {
      Fill(json, values.emplace_back());  // A machine's figure of one value.
    } else if (Expect(json.is_array(), "an array")) {
      for (const Json& element : json) {
        const std::string key = absl::StrCat("[", values.size(), "]");
        Read(element, key, values.emplace_back());
      }
    }
  }

  template <class T>
  void Fill(const Json& json, std::map<std::string, T>& values) {
    if (!Expect(json.is_object(), "an object")) return;
    for (auto one = json.begin(); one != json.end(); ++one) {
      Read(one.value(), "." + one.key(), values[one.key()]);
    }
  }

  template <HasFields T>
  void Fill(const Json& json, T& value) {
    if (!Expect(json.is_object(), "an object")) return;
    ForEachField(value, [&](const char* key, auto& member) {
      if (const auto found = json.find(key); found != json.end()) {
        this->Read(*found, std::string(".") + key, member);
      }
    });
  }

  std::string path_;
  absl::Status status_;
};

absl::Status CheckFormat(const Json& json) {
  for (const char* key : {"format", "source", "locks"}) {
    if (!json.is_object() || !json.contains(key)) {
      return absl::InvalidArgumentError(
          absl::StrCat("not a result of lwsim: it has no ", Quoted(key)));
    }
    int format = 0;
    Reader reader;
    reader.Read(json["format"], ".format", format);
    LWSIM_RETURN_IF_ERROR(reader.status());
    if (format != kResultFormat) {
      return absl::InvalidArgumentError(absl::StrCat(
          "this result has format ", format, ", and this lwsim reads format ",
          kResultFormat, format > kResultFormat ? "; use a later lwsim" : ""));
    }
  }
  return absl::OkStatus();
}

// A person's comment, or the fence around a paste.
bool IsRemark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") ||
         line.starts_with("```");
}

// Cuts a stream into its outermost objects, by counting braces outside strings.
class ObjectSplitter {
 public:
  explicit ObjectSplitter(LineReader& reader) : reader_(reader) {}

  absl::StatusOr<std::vector<Result>> ReadAll() {
    std::string scratch;
    for (std::string_view line; reader_.Next(line);) {
      if (IsRemark(line)) continue;
      for (const char letter : WithPlainSpaces(line, scratch)) {
        LWSIM_RETURN_IF_ERROR(braces_ > 0 ? Inside(letter) : Between(letter));
      }
      if (in_string_) return Error("this result is cut short");
      if (object_.size() > kMostMegabytes << 20) {
        return Error("this result is larger than 256 MB");
      }
      if (braces_ > 0) object_ += '\n';
    }
    LWSIM_RETURN_IF_ERROR(reader_.status());
    if (braces_ > 0) return Error("this result is cut short");
    if (brackets_ > 0) return Error("the array of results is cut short");
    if (results_.empty()) {
      return absl::InvalidArgumentError(Quoted(reader_.name()) +
                                        " holds no results");
    }
    return std::move(results_);
  }

 private:
  absl::Status Error(const std::string& message) const {
    return absl::InvalidArgumentError(
        absl::StrCat(reader_.Where(first_line_), ": ", message));
  }

  absl::Status Between(char letter) {
    first_line_ = reader_.line_number();
    if (letter == '{') {
      object_ = "{";
      braces_ = 1;
    } else if (letter == '[') {
      ++brackets_;
    } else if (letter == ']' && brackets_ > 0) {
      --brackets_;
    } else if (std::string_view(" \t,\x1E\x1A").find(letter) ==
               std::string_view::npos) {
      return Error("not a result in JSON, as --format json writes it");
    }
    return absl::OkStatus();
  }

  absl::Status Inside(char letter) {
    object_ += letter;
    if (std::exchange(escaped_, false)) return absl::OkStatus();
    if (letter == '"') in_string_ = !in_string_;
    if (in_string_) {
      escaped_ = letter == '\\';
    } else if (letter == '{') {
      ++braces_;
    } else if (letter == '}' && --braces_ == 0) {
      absl::StatusOr<Result> result = ParseResult(object_);
      if (!result.ok()) return Error(std::string(result.status().message()));
      results_.push_back(*std::move(result));
    }
    return absl::OkStatus();
  }

  LineReader& reader_;
  std::vector<Result> results_;
  std::string object_;
  uint64_t first_line_ = 0;
  size_t braces_ = 0;
  size_t brackets_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace

absl::StatusOr<Result> ParseResult(std::string_view text) {
  // Copying a value recurses, so its depth must be bounded.
  constexpr int kDeepest = 64;
  const Json json = Json::parse(
      text,
      [](int depth, Json::parse_event_t, Json&) { return depth < kDeepest; },
      /*allow_exceptions=*/false);
  if (json.is_discarded()) {
    return absl::InvalidArgumentError(
        "this result is not valid JSON: it is damaged or cut short");
  }
  LWSIM_RETURN_IF_ERROR(CheckFormat(json));
  Result result;
  if (json["source"] == Json("log")) result.config = UnknownConfig();
  Reader reader;
  reader.Read(json, "", result);
  LWSIM_RETURN_IF_ERROR(reader.status());
  if (result.source != "native" && result.source != "simulated" &&
      !IsLog(result)) {
    return absl::InvalidArgumentError(
        ".source must be native, simulated or log, not " +
        Quoted(result.source));
  }
  for (LockCounts& lock : result.locks) {
    if (lock.lock.empty()) {
      return absl::InvalidArgumentError(R"(one of .locks has no "lock")");
    }
    if (lock.label.empty()) lock.label = lock.lock;
  }
  if (result.timeline && result.timeline->step_seconds == 0) {
    return absl::InvalidArgumentError(".timeline.step_seconds must not be 0");
  }
  if (result.usage) result.usage->cores = result.cores;
  return result;
}

absl::StatusOr<std::vector<Result>> ReadResultsOfOneFile(LineReader& reader) {
  reader.set_most_megabytes(kMostMegabytes);
  return ObjectSplitter(reader).ReadAll();
}

absl::StatusOr<std::vector<Result>> ReadResults(LineReader& reader) {
  std::vector<Result> all;
  do {
    LWSIM_ASSIGN_OR_RETURN(std::vector<Result> some,
                           ReadResultsOfOneFile(reader));
    std::move(some.begin(), some.end(), std::back_inserter(all));
  } while (reader.NextFile());
  LWSIM_RETURN_IF_ERROR(reader.status());
  return all;
}

absl::StatusOr<std::vector<Result>> ReadResults(const std::string& path) {
  LWSIM_ASSIGN_OR_RETURN(LineReader reader, OpenText(path, kMostMegabytes));
  return ReadResults(reader);
}

// Logs from docker, and PostgreSQL's own jsonlog, also open with a brace.
bool LooksLikeResults(std::string_view head) {
  std::string scratch;
  head = WithPlainSpaces(head, scratch);
  while (IsRemark(head)) {
    head.remove_prefix(std::min(head.find('\n'), head.size() - 1) + 1);
  }
  const size_t first = head.find_first_not_of(" \t\r\n[\x1E");
  return first != std::string_view::npos && head[first] == '{' &&
         head.find(R"("format")") != std::string_view::npos;
}

}  // namespace lwsim::internal
