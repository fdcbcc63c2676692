// A result as one line of JSON, in the format of docs/results.md.

#include <nlohmann/json.hpp>
#include <span>

#include "formats/json_fields.h"
#include "lwsim/result.h"
#include "stats/totals.h"

namespace lwsim {
namespace internal {
namespace {

using Json = nlohmann::ordered_json;

// These are left out when there is nothing to say; other keys are then null.
void EraseIfEmpty(Json& json, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (json[key].empty()) json.erase(key);
  }
}

class JsonWriter {
 public:
  explicit JsonWriter(bool is_log) : is_log_(is_log) {}

  template <class T>
  Json Write(const T& value) const {
    if constexpr (HasFields<T>) {
      Json json;
      ForEachField(value, [&](const char* key, const auto& member) {
        json[key] = this->Write(member);
      });
      Finish(value, json);
      return json;
    } else {
      return value;
    }
  }

  template <class T>
  Json Write(const std::optional<T>& value) const {
    return value ? Write(*value) : Json();
  }

  template <class T>
  Json Write(const std::vector<T>& values) const {
    Json json = Json::array();
    for (const T& value : values) json.push_back(Write(value));
    return json;
  }

 private:
  template <class T>
  void Finish(const T& /*value*/, Json& /*json*/) const {}

  void Finish(const RunOptions& config, Json& json) const {
    EraseIfEmpty(json, {"texts"});
    for (const RunOption& option :
         std::span(kRunOptions).subspan(kFirstOptions)) {
      if (!option.IsChangedIn(config)) json.erase(option.key);
    }
    if (!is_log_) return;
    for (const RunOption& option :
         std::span(kRunOptions).first(kFirstOptions)) {
      if (!option.IsRepeated() &&
          option.ValuesIn(config) == option.ValuesIn(UnknownConfig()))
        json[option.key] = nullptr;
    }
  }
  void Finish(const LockCounts& lock, Json& json) const {
    EraseIfEmpty(json, {"times"});
    json["true_shacq"] = TrueShacq(lock);
    json["true_exacq"] = TrueExacq(lock);
    if (!is_log_) return;
    for (const char* key : {"uncounted_shacq", "uncounted_exacq", "followers",
                            "true_shacq", "true_exacq"}) {
      json[key] = nullptr;
    }
  }

  // A log that gives only a mean has no distribution.
  void Finish(const TimeSummary& times, Json& json) const {
    if (!is_log_ || times.count > 0) return;
    for (Json& figure : json) {
      if (figure == 0) figure = nullptr;
    }
  }

  void Finish(const Timeline& /*timeline*/, Json& json) const {
    EraseIfEmpty(json, {"tps"});
  }

  void Finish(const Result& result, Json& json) const {
    if (result.title.empty()) json.erase("title");
    if (is_log_) json["cores"] = nullptr;
    for (Json& values : json["machine"]) {
      if (values.size() == 1) values = Json(values[0]);
    }
    EraseIfEmpty(
        json, {"grand_total", "breakdown", "wait_samples", "usage", "machine",
               "timeline", "spinlocks", "scripts", "client_time",
               "row_wait_time", "device_time", "settling"});
  }

  bool is_log_;
};

}  // namespace
}  // namespace internal

std::string ToJson(const Result& result) {
  using internal::Json;
  Json json = {{"format", internal::kResultFormat}};
  json.update(internal::JsonWriter(internal::IsLog(result)).Write(result));
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lwsim
