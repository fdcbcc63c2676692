#include "cli/sweep_arguments.h"

#include <algorithm>
#include <functional>
#include <map>

#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "cli/sweep_lists.h"
#include "config/setting_names.h"
#include "machine/machine_file.h"
#include "report/text/text_table.h"
#include "run/sweep/sweep.h"

namespace lwsim::internal {
namespace {

std::string MachineOf(const RunArguments& point) {
  return point[&RunOptions::on].value.value_or("native");
}

bool IsNative(const RunArguments& point) {
  return SameName(MachineOf(point), "native");
}

absl::StatusOr<ValueList> Split(const RunOption& option,
                                const std::string& text) {
  const std::string flag = option.Flag();
  return (option.traits & RunOption::kNamesFiles) != 0
             ? SplitFiles(flag.c_str(), text)
             : SplitList(flag.c_str(), text);
}

// In "hold:ProcArray=0.5,2", the last stands for "hold:ProcArray=2".
void CompleteFactors(ValueList& what_ifs) {
  for (size_t i = 1; i < what_ifs.size(); ++i) {
    if (double factor = 0; absl::SimpleAtod(what_ifs[i], &factor))
      what_ifs[i].insert(0, what_ifs[i - 1], 0, what_ifs[i - 1].rfind('=') + 1);
  }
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

  absl::Status Times(const ValueList& values, RunOption::Member member) {
    return Times([&](const RunArguments&) { return values; },
                 [&](RunArguments& point, const std::string& value) {
                   point[member].value = value;
                 });
  }

  // Each use of a repeated flag is a list of its own, after any "NAME=".
  absl::Status Times(const RunOption& option) {
    const OptionText& given = lists_[option.member];
    if (given.value) {
      LWSIM_ASSIGN_OR_RETURN(const ValueList values,
                             Split(option, *given.value));
      return Times(values, option.member);
    }
    for (size_t i = 0; i < given.values.size(); ++i) {
      const std::string& text = given.values[i];
      const bool is_pair = option.Is<RunOption::Pairs>();
      const std::string name =
          is_pair ? text.substr(0, text.find('=') + 1) : "";
      if (is_pair && name.empty()) continue;  // Its point reports it.
      LWSIM_ASSIGN_OR_RETURN(ValueList values,
                             Split(option, text.substr(name.size())));
      if (option.Flag() == "--what-if") CompleteFactors(values);
      LWSIM_RETURN_IF_ERROR(
          Times([&](const RunArguments&) { return ValueList(values); },
                [&](RunArguments& point, const std::string& value) {
                  point[option.member].values[i] = name + value;
                }));
    }
    return absl::OkStatus();
  }

 private:
  const RunArguments& lists_;
  std::vector<RunArguments> points_;
};

// Reads each file once, into `configs`.
absl::Status TimesConfigs(const SweepArguments& lists, Product& product,
                          std::map<std::string, ServerConfig>& configs) {
  if (lists.configs.empty()) return absl::OkStatus();
  ValueList paths;
  for (const std::string& text : lists.configs) {
    LWSIM_ASSIGN_OR_RETURN(const ValueList more, SplitFiles("--config", text));
    paths.insert(paths.end(), more.begin(), more.end());
  }
  for (const std::string& path : paths) {
    LWSIM_ASSIGN_OR_RETURN(ServerConfig config, ReadConfigFiles({&path, 1}));
    configs.emplace(path, std::move(config));
  }
  return product.Times([&](const RunArguments&) { return paths; },
                       [](RunArguments& point, const std::string& path) {
                         point.configs = {path};
                       });
}

absl::Status TimesTables(const SweepArguments& lists, Product& product) {
  if (!lists.tables) return absl::OkStatus();
  if (lists[&RunOptions::unlogged_tables].flag) {
    return absl::InvalidArgumentError(
        "give either --tables or --unlogged-tables, not both");
  }
  LWSIM_ASSIGN_OR_RETURN(ValueList kinds, SplitList("--tables", *lists.tables));
  for (const std::string& kind : kinds) {
    LWSIM_RETURN_IF_ERROR(
        FindName("kind of tables", kind, {"permanent", "unlogged"}).status());
  }
  return product.Times([&](const RunArguments&) { return kinds; },
                       [](RunArguments& point, const std::string& kind) {
                         point[&RunOptions::unlogged_tables].flag =
                             SameName(kind, "unlogged");
                       });
}

ValueList Counting(uint64_t first, size_t count) {
  ValueList numbers(count);
  for (std::string& number : numbers) number = absl::StrCat(first++);
  return numbers;
}

absl::Status TimesFits(const SweepArguments& lists, Product& product) {
  if (std::all_of(product.points().begin(), product.points().end(), IsNative) &&
      lists[&RunOptions::fit].value == "all") {
    return absl::InvalidArgumentError("--fits all needs a simulated machine");
  }
  if (lists[&RunOptions::fit].value != "all")
    return product.Times(kRunOptions[IndexOfOption(&RunOptions::fit)]);
  return product.Times(
      [](const RunArguments& point) {
        // A name that is no machine's is reported with its point.
        const absl::StatusOr<Machine> machine = LoadMachine(MachineOf(point));
        return Counting(
            1, std::max<size_t>(machine.ok() ? machine->fits.size() : 1, 1));
      },
      [](RunArguments& point, const std::string& fit) {
        point[&RunOptions::fit].value = fit;
      });
}

absl::Status TimesSeeds(const SweepArguments& lists, Product& product) {
  LWSIM_ASSIGN_OR_RETURN(
      ValueList seeds,
      SplitList("--random-seed",
                lists[&RunOptions::random_seed].value.value_or("1")));
  // Not "time" or "rand", with which it could not know its points again.
  uint64_t first = 0;
  for (const std::string& seed : seeds) {
    LWSIM_RETURN_IF_ERROR(
        ReadNumber<uint64_t>("a sweep's --random-seed", seed, first));
  }
  if (lists.seeds) {
    if (seeds.size() > 1 || lists.seeds->find(',') != std::string::npos) {
      return absl::InvalidArgumentError(
          "give either a count, as in --seeds 3, or a list, as in "
          "--random-seed 4,5,6");
    }
    int64_t count = 0;
    LWSIM_RETURN_IF_ERROR(ReadNumber<int64_t>("--seeds", lists.seeds, count));
    LWSIM_RETURN_IF_ERROR(CheckRange("--seeds", count, 1, kMaxSweepPoints));
    seeds = Counting(first, static_cast<size_t>(count));
  }
  return product.Times(seeds, &RunOptions::random_seed);
}

// In a sweep that also has a simulated machine, these are meant for that.
void DropWhatIsForMachines(RunArguments& native) {
  native[&RunOptions::cores] = native[&RunOptions::fit] = {};
  std::erase_if(
      native[&RunOptions::settings].values, [](const std::string& text) {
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
  std::map<std::string, ServerConfig> configs;
  for (const RunOption& option : kRunOptions) {
    if (!option.Is<RunOption::Pairs>()) continue;
    ValueList& pairs = arguments[option.member].values;
    pairs = JoinedByName(pairs, [&](std::string_view name) {
      return CanonicalName(option, name);
    });
  }
  Product product(arguments);
  for (const RunOption* option : RankedOptions()) {
    const std::string flag = option->Flag();
    LWSIM_RETURN_IF_ERROR(
        flag == "--unlogged-tables" ? TimesTables(arguments, product)
        : flag == "--fits"          ? TimesFits(arguments, product)
        : flag == "--random-seed"   ? TimesSeeds(arguments, product)
                                    : product.Times(*option));
    if (flag == "--server")
      LWSIM_RETURN_IF_ERROR(TimesConfigs(arguments, product, configs));
  }
  std::vector<RunArguments>& points = product.points();
  const bool has_simulated =
      !std::all_of(points.begin(), points.end(), IsNative);
  std::vector<RunOptions> all;
  for (RunArguments& point : points) {
    if (has_simulated && IsNative(point)) DropWhatIsForMachines(point);
    LWSIM_ASSIGN_OR_RETURN(
        RunOptions options,
        ToRunOptions(point, point.configs.empty()
                                ? nullptr
                                : &configs.at(point.configs[0])));
    all.push_back(std::move(options));
  }
  NoteUnmodelled(all);
  return all;
}

}  // namespace lwsim::internal
