#include "machine/machine_file.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"
#include "machine/latency_matrix.h"

namespace lwsim::internal {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;

// The files of lib/machine/machines, each after any that it is based on.
constexpr std::string_view kBuiltInTexts[] = {
#include "built_in_machines.inc"
};

absl::Status Bad(std::string_view field, std::string_view fault) {
  return absl::InvalidArgumentError(
      absl::StrCat(std::string(field), " ", std::string(fault)));
}

absl::Status CheckFields(const Json& object, std::string_view where,
                         const std::vector<std::string>& known) {
  for (const auto& [field, value] : object.items()) {
    if (std::find(known.begin(), known.end(), field) == known.end()) {
      return UnknownName(where, field, known);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadText(const Json& object, const char* field,
                      std::string& text) {
  if (!object.contains(field)) return absl::OkStatus();
  if (!object[field].is_string()) return Bad(field, "must be a string");
  text = object[field];
  // It is printed on terminals.
  std::replace_if(text.begin(), text.end(), absl::ascii_iscntrl, ' ');
  return absl::OkStatus();
}

absl::Status ReadNumber(const Figure& figure, const Json& json,
                        double& number) {
  if (!json.is_number()) return Bad(figure.name, "must be a number");
  number = json;
  return figure.Check(number);
}

absl::Status ReadFigure(const Figure& figure, const Json& json,
                        Machine& machine) {
  machine.evidence.erase(figure.name);
  if (json.is_object()) {
    LWSIM_RETURN_IF_ERROR(CheckFields(
        json, absl::StrCat("field of ", figure.name), {"value", "evidence"}));
    if (!json.contains("value")) return Bad(figure.name, "has no \"value\"");
    LWSIM_RETURN_IF_ERROR(
        ReadText(json, "evidence", machine.evidence[figure.name]));
  }
  const Json& value = json.is_object() ? json["value"] : json;
  const std::span<double> numbers = figure.In(machine);
  if (numbers.size() == 1) return ReadNumber(figure, value, numbers.front());
  if (!value.is_array() || value.size() != numbers.size()) {
    return Bad(figure.name,
               "must be a list of 4 numbers, one for each distance");
  }
  for (size_t i = 0; i < numbers.size(); ++i) {
    LWSIM_RETURN_IF_ERROR(ReadNumber(figure, value[i], numbers[i]));
  }
  return absl::OkStatus();
}

absl::Status ReadFigures(const Json& json, Machine& machine) {
  if (!json.contains("figures") || !json["figures"].is_object()) {
    return Bad("figures", "must be an object");
  }
  std::set<const Figure*> given;
  for (const auto& [name, value] : json["figures"].items()) {
    LWSIM_ASSIGN_OR_RETURN(const Figure* figure, FindFigure(name));
    LWSIM_RETURN_IF_ERROR(ReadFigure(*figure, value, machine));
    given.insert(figure);
    // Or a fit of the base would override it.
    for (Fit& fit : machine.fits) fit.erase(figure->name);
  }
  for (const Figure& figure : Figures()) {
    if (!json.contains("base") && !figure.is_optional &&
        !given.contains(&figure)) {
      return Bad(figure.name,
                 "is missing from \"figures\", and there is no \"base\"");
    }
  }
  return absl::OkStatus();
}

absl::Status ReadFits(const Json& json, Machine& machine) {
  if (!json.contains("fits")) return absl::OkStatus();
  if (!json["fits"].is_array()) return Bad("fits", "must be a list");
  machine.fits.clear();
  for (const Json& values : json["fits"]) {
    if (!values.is_object()) return Bad("fits", "must hold objects");
    Fit& fit = machine.fits.emplace_back();
    for (const auto& [name, value] : values.items()) {
      const absl::StatusOr<const Figure*> figure = FindFigure(name);
      absl::Status status = figure.status();
      if (status.ok()) {
        status = (*figure)->number == nullptr
                     ? Bad(name, "is a list, and cannot be fitted")
                     : ReadNumber(**figure, value, fit[(*figure)->name]);
      }
      if (!status.ok()) {
        return absl::InvalidArgumentError(
            absl::StrCat("fit ", machine.fits.size(), ": ", status.message()));
      }
    }
  }
  return absl::OkStatus();
}

constexpr std::pair<const char*, Validation::Range Validation::*> kRanges[] = {
    {"reads", &Validation::reads},
    {"writes", &Validation::writes},
    {"locks", &Validation::locks}};

absl::Status ReadValidation(const Json& json, Validation& validation) {
  if (!json.contains("validation")) return absl::OkStatus();
  const Json& all = json["validation"];
  if (!all.is_object()) return Bad("validation", "must be an object");
  LWSIM_RETURN_IF_ERROR(
      CheckFields(all, "field of validation", {"reads", "writes", "locks"}));
  for (const auto& [name, range] : kRanges) {
    if (!all.contains(name)) continue;
    try {
      const Json& one = all[name];
      validation.*range = {one.at("points"), one.at("median_error"),
                           one.at("worst_error"), one.at("most_clients"),
                           one.value("servers", std::vector<std::string>())};
    } catch (const Json::exception&) {
      return Bad(absl::StrCat("validation of ", name),
                 "must have the numbers points, median_error, worst_error and "
                 "most_clients, and may have a list of servers");
    }
    for (std::string& server : (validation.*range).servers)
      server = Printable(server, 20);
  }
  return absl::OkStatus();
}

absl::StatusOr<Machine> Find(std::string_view kind, std::string_view name,
                             const std::vector<Machine>& machines,
                             std::vector<std::string> other_names = {}) {
  for (const Machine& machine : machines) {
    if (SameName(name, machine.name)) return machine;
    other_names.push_back(machine.name);
  }
  return UnknownName(kind, name, other_names);
}

absl::StatusOr<Json> ParseJson(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  std::optional<std::string> repeated;
  const auto watch_keys = [&](int /*depth*/, Json::parse_event_t event,
                              Json& json) {
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key &&
        !open_objects.back().insert(json).second) {
      repeated = json.get<std::string>();
    }
    return true;
  };
  try {
    Json json = Json::parse(text, watch_keys, true, /*ignore_comments=*/true);
    if (repeated) return Bad(Quoted(*repeated), "is given twice");
    return json;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    return Bad("bad JSON:", what.substr(what.find("] ") + 2, 200));
  }
}

absl::StatusOr<Machine> Parse(std::string_view text,
                              const std::vector<Machine>& bases) {
  LWSIM_ASSIGN_OR_RETURN(const Json parsed, ParseJson(text));
  const Json& json = parsed;
  if (!json.is_object() || !json.contains("format")) {
    return Bad("format", "is missing; a machine file has \"format\": 1");
  }
  if (json["format"] != kFormat) {
    return Bad("format",
               "must be the number 1; a higher one needs a newer lwsim");
  }
  LWSIM_RETURN_IF_ERROR(CheckFields(json, "field",
                                    {"format", "name", "description", "base",
                                     "figures", "fits", "validation"}));
  absl::StatusOr<Machine> machine = Machine();
  if (json.contains("base")) {
    std::string base;
    LWSIM_RETURN_IF_ERROR(ReadText(json, "base", base));
    machine = Find("base", base, bases);
    if (!machine.ok()) return machine;
    *machine = Borrowing(*machine);
    machine->name.clear();
    machine->description.clear();
  }
  LWSIM_RETURN_IF_ERROR(ReadText(json, "name", machine->name));
  LWSIM_RETURN_IF_ERROR(ReadText(json, "description", machine->description));
  LWSIM_RETURN_IF_ERROR(ReadFigures(json, *machine));
  LWSIM_RETURN_IF_ERROR(ReadFits(json, *machine));
  LWSIM_RETURN_IF_ERROR(ReadValidation(json, machine->validation));
  return machine;
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// 32, not 32.0.
std::string Number(double value) {
  return Dump(value == std::floor(value) ? Json(std::llround(value))
                                         : Json(value));
}

}  // namespace

const std::vector<Machine>& BuiltInMachines() {
  static const auto* const machines = [] {
    auto* all = new std::vector<Machine>();
    for (const std::string_view text : kBuiltInTexts) {
      all->push_back(Parse(text, *all).value());
    }
    return all;
  }();
  return *machines;
}

absl::StatusOr<Machine> ParseMachine(std::string_view json) {
  return Parse(json, BuiltInMachines());
}

absl::StatusOr<Machine> LoadMachine(const std::string& name_or_path) {
  absl::StatusOr<Machine> machine =
      Find("machine", name_or_path, BuiltInMachines(), {"native"});
  std::error_code ignored;
  if (machine.ok() || (name_or_path.find_first_of("./") == std::string::npos &&
                       !std::filesystem::exists(name_or_path, ignored))) {
    return machine;
  }
  LWSIM_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(name_or_path));
  const bool is_json =
      name_or_path.ends_with(".json") || text.find('{') != std::string::npos;
  machine = is_json ? ParseMachine(text)
                    : ParseLatencyMatrix(text, *LoadMachine("x86-server"));
  if (!machine.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(name_or_path), ": ", machine.status().message()));
  }
  if (machine->name.empty()) {
    machine->name = std::filesystem::path(name_or_path).stem();
  }
  return machine;
}

// By hand, so that each figure and each fit has a line.
std::string FormatMachine(const Machine& machine) {
  const auto append_number = [](std::string* out, double value) {
    *out += Number(value);
  };
  std::vector<std::string> figures;
  for (const Figure& figure : Figures()) {
    std::string value = absl::StrJoin(figure.In(machine), ", ", append_number);
    if (figure.number == nullptr) value = absl::StrCat("[", value, "]");
    const auto evidence = machine.evidence.find(figure.name);
    if (evidence != machine.evidence.end()) {
      value = absl::StrCat("{\"value\": ", value,
                           ", \"evidence\": ", Dump(evidence->second), "}");
    }
    figures.push_back(absl::StrCat("\n    \"", figure.name, "\": ", value));
  }
  std::vector<std::string> fits;
  for (const Fit& fit : machine.fits) {
    std::vector<std::string> values;
    for (const auto& [name, value] : fit) {
      values.push_back(absl::StrCat(Dump(name), ": ", Number(value)));
    }
    fits.push_back(absl::StrCat("\n    {", absl::StrJoin(values, ", "), "}"));
  }
  std::vector<std::string> ranges;
  for (const auto& [name, member] : kRanges) {
    const Validation::Range& range = machine.validation.*member;
    if (range.most_clients == 0) continue;
    ranges.push_back(absl::StrCat("\n    \"", name, "\": ",
                                  Dump({{"points", range.points},
                                        {"median_error", range.median_error},
                                        {"worst_error", range.worst_error},
                                        {"most_clients", range.most_clients},
                                        {"servers", range.servers}})));
  }
  const std::string validation =
      ranges.empty() ? ""
                     : absl::StrCat(",\n  \"validation\": {",
                                    absl::StrJoin(ranges, ","), "\n  }");
  return absl::StrCat("{\n  \"format\": ", kFormat,
                      ",\n  \"name\": ", Dump(machine.name),
                      ",\n  \"description\": ", Dump(machine.description),
                      ",\n  \"figures\": {", absl::StrJoin(figures, ","),
                      "\n  },\n  \"fits\": [", absl::StrJoin(fits, ","),
                      fits.empty() ? "]" : "\n  ]", validation, "\n}\n");
}

}  // namespace lwsim::internal
