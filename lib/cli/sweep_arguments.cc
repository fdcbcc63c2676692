#include "cli/sweep_arguments.h"

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/str_format.h"
#include "cli/sweep_lists.h"
#include "platform/status_macros.h"
#include "report/text_table.h"
#include "run/setting_names.h"
#include "run/sweep.h"
#include "sim/machine_file.h"

namespace lwsim::internal {
namespace {

using Option = std::optional<std::string> RunArguments::*;
using Repeated = ValueList RunArguments::*;

bool IsNative(const RunArguments& point) {
  return SameName(point.on.value_or("native"), "native");
}

// The points so far, which each list multiplies.
class Product {
 public:
  explicit Product(const RunArguments& lists) : lists_(lists), points_{lists} {}

  std::vector<RunArguments>& points() { return points_; }

  // Replaces each point with one for each of values_for(point).
  absl::Status Times(
      const std::function<ValueList(const RunArguments&)>& values_for,
      const std::function<void(RunArguments&, const std::string&)>& set) {
    std::vector<RunArguments> product;
    for (const RunArguments& point : points_) {
      for (const std::string& value : values_for(point)) {
        if (product.size() == kMaxSweepPoints) {
          return absl::InvalidArgumentError(absl::StrCat(
              "a sweep may have up to ", WithCommas(kMaxSweepPoints),
              " points, and these lists make more"));
        }
        set(product.emplace_back(point), value);
      }
    }
    points_ = std::move(product);
    return absl::OkStatus();
  }

  absl::Status Times(const ValueList& values, Option option) {
    return Times([&](const RunArguments&) { return values; },
                 [&](RunArguments& point, const std::string& value) {
                   point.*option = value;
                 });
  }

  absl::Status Times(const char* flag, Option option) {
    const std::optional<std::string>& text = lists_.*option;
    if (!text) return absl::OkStatus();
    const absl::StatusOr<ValueList> values = SplitList(flag, *text);
    return values.ok() ? Times(*values, option) : values.status();
  }

  // Each use of the flag is a list of its own, after any "NAME=".
  absl::Status Times(const char* flag, Repeated option) {
    for (size_t i = 0; i < (lists_.*option).size(); ++i) {
      const std::string& text = (lists_.*option)[i];
      const std::string name = text.substr(0, text.find('=') + 1);
      if (name.empty() && option != &RunArguments::scripts) continue;
      const absl::StatusOr<ValueList> values =
          SplitList(flag, text.substr(name.size()));
      if (!values.ok()) return values.status();
      LWSIM_RETURN_IF_ERROR(
          Times([&](const RunArguments&) { return *values; },
                [&](RunArguments& point, const std::string& value) {
                  (point.*option)[i] = name + value;
                }));
    }
    return absl::OkStatus();
  }

 private:
  const RunArguments& lists_;
  std::vector<RunArguments> points_;
};

absl::Status TimesMachines(const SweepArguments& lists, Product& product) {
  if (lists.on) {
    const absl::StatusOr<ValueList> machines = SplitFiles("--on", *lists.on);
    if (!machines.ok()) return machines.status();
    LWSIM_RETURN_IF_ERROR(product.Times(*machines, &RunArguments::on));
  }
  return product.Times("--cores", &RunArguments::cores);
}

// Reads each file once, into `configs`.
absl::Status TimesConfigs(const SweepArguments& lists, Product& product,
                          std::map<std::string, ServerConfig>& configs) {
  if (lists.configs.empty()) return absl::OkStatus();
  ValueList paths;
  for (const std::string& text : lists.configs) {
    const absl::StatusOr<ValueList> more = SplitFiles("--config", text);
    if (!more.ok()) return more.status();
    paths.insert(paths.end(), more->begin(), more->end());
  }
  for (const std::string& path : paths) {
    absl::StatusOr<ServerConfig> config = ReadConfigFiles({&path, 1});
    if (!config.ok()) return config.status();
    configs.emplace(path, *std::move(config));
  }
  return product.Times([&](const RunArguments&) { return paths; },
                       [](RunArguments& point, const std::string& path) {
                         point.configs = {path};
                       });
}

absl::Status TimesTables(const SweepArguments& lists, Product& product) {
  if (!lists.tables) return absl::OkStatus();
  if (lists.unlogged_tables) {
    return absl::InvalidArgumentError(
        "give either --tables or --unlogged-tables, not both");
  }
  const absl::StatusOr<ValueList> kinds = SplitList("--tables", *lists.tables);
  if (!kinds.ok()) return kinds.status();
  for (const std::string& kind : *kinds) {
    LWSIM_RETURN_IF_ERROR(
        FindName("kind of tables", kind, {"permanent", "unlogged"}).status());
  }
  return product.Times([&](const RunArguments&) { return *kinds; },
                       [](RunArguments& point, const std::string& kind) {
                         point.unlogged_tables = SameName(kind, "unlogged");
                       });
}

ValueList Counting(uint64_t first, size_t count) {
  ValueList numbers(count);
  for (std::string& number : numbers) number = absl::StrCat(first++);
  return numbers;
}

absl::Status TimesFits(const SweepArguments& lists, Product& product) {
  if (std::all_of(product.points().begin(), product.points().end(), IsNative) &&
      lists.fits == "all") {
    return absl::InvalidArgumentError("--fits all needs a simulated machine");
  }
  if (lists.fits != "all") return product.Times("--fits", &RunArguments::fits);
  return product.Times(
      [](const RunArguments& point) {
        // A name that is no machine's is reported with its point.
        const absl::StatusOr<Machine> machine =
            LoadMachine(point.on.value_or("native"));
        return Counting(
            1, std::max<size_t>(machine.ok() ? machine->fits.size() : 1, 1));
      },
      [](RunArguments& point, const std::string& fit) { point.fits = fit; });
}

absl::Status TimesSeeds(const SweepArguments& lists, Product& product) {
  absl::StatusOr<ValueList> seeds =
      SplitList("--random-seed", lists.random_seed.value_or("1"));
  if (!seeds.ok()) return seeds.status();
  // Not "time" or "rand", with which it could not know its points again.
  uint64_t first = 0;
  for (const std::string& seed : *seeds) {
    LWSIM_RETURN_IF_ERROR(
        ReadNumber<uint64_t>("a sweep's --random-seed", seed, first));
  }
  if (lists.seeds) {
    if (seeds->size() > 1 || lists.seeds->find(',') != std::string::npos) {
      return absl::InvalidArgumentError(
          "give either a count, as in --seeds 3, or a list, as in "
          "--random-seed 4,5,6");
    }
    int64_t count = 0;
    LWSIM_RETURN_IF_ERROR(ReadNumber<int64_t>("--seeds", lists.seeds, count));
    LWSIM_RETURN_IF_ERROR(CheckRange("--seeds", count, 1, kMaxSweepPoints));
    seeds = Counting(first, static_cast<size_t>(count));
  }
  return product.Times(*seeds, &RunArguments::random_seed);
}

// In a sweep that also has a simulated machine, these are meant for that.
void DropWhatIsForMachines(RunArguments& native) {
  native.cores = native.fits = std::nullopt;
  std::erase_if(native.settings, [](const std::string& text) {
    return KindOfSetting(Trimmed(text.substr(0, text.find('=')))) ==
           SettingKind::kFigure;
  });
}

// The table at the end has no place for the results' notes.
void NoteUnmodelled(const std::vector<RunOptions>& points) {
  SettingTexts all;
  for (const RunOptions& point : points)
    all.insert(point.settings.begin(), point.settings.end());
  if (const std::string note = UnmodelledNote(all); !note.empty())
    absl::FPrintF(stderr, "%s", Wrapped("Note: ", note));
}

}  // namespace

absl::StatusOr<std::vector<RunOptions>> ExpandLists(SweepArguments arguments) {
  arguments.settings = JoinedByName(arguments.settings, CanonicalSetting);
  arguments.locks = JoinedByName(arguments.locks, CanonicalLock);
  std::map<std::string, ServerConfig> configs;
  Product product(arguments);
  for (const absl::Status& status : {
           TimesMachines(arguments, product),
           product.Times("--server", &RunArguments::server),
           TimesConfigs(arguments, product, configs),
           TimesTables(arguments, product),
           product.Times("-b", &RunArguments::scripts),
           product.Times("-M", &RunArguments::protocol),
           product.Times("-s", &RunArguments::scale),
           product.Times("-T", &RunArguments::seconds),
           product.Times("-t", &RunArguments::transactions),
           product.Times("-R", &RunArguments::rate),
           product.Times("--set", &RunArguments::settings),
           product.Times("--lock", &RunArguments::locks),
           product.Times("-c", &RunArguments::clients),
           TimesFits(arguments, product),
           TimesSeeds(arguments, product),
       }) {
    LWSIM_RETURN_IF_ERROR(status);
  }
  std::vector<RunArguments>& points = product.points();
  const bool has_simulated =
      !std::all_of(points.begin(), points.end(), IsNative);
  std::vector<RunOptions> all;
  for (RunArguments& point : points) {
    if (has_simulated && IsNative(point)) DropWhatIsForMachines(point);
    absl::StatusOr<RunOptions> options = ToRunOptions(
        point, point.configs.empty() ? nullptr : &configs.at(point.configs[0]));
    if (!options.ok()) return options.status();
    all.push_back(*std::move(options));
  }
  NoteUnmodelled(all);
  return all;
}

}  // namespace lwsim::internal
