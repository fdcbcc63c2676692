#include "cli/pgbench_words.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "cli/pgbench_options.h"
#include "config/setting_names.h"
#include "run/workload_options.h"
#include "sql/builtin_scripts.h"

namespace lwsim::internal {
namespace {

template <class... Parts>
absl::Status BadWord(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Mail programs and blogs turn "-" and "--" into an en or an em dash.
std::string WithHyphens(const std::string& word) {
  if (!word.starts_with("\u2013") && !word.starts_with("\u2014")) return word;
  const std::string rest = word.substr(std::string_view("\u2013").size());
  const bool is_long = std::any_of(
      PgbenchOptions().begin(), PgbenchOptions().end(),
      [&](const PgbenchOption& one) { return rest.starts_with(one.name); });
  return (is_long ? "--" : "-") + rest;
}

// -d is a flag until pgbench 16, and from 17 it takes a database's name. So
// what is joined to it is that name, unless it reads as more options.
bool IsDatabaseAfterD(std::string_view rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of("CNSlnrv"), rest.size()));
  return rest.size() > 1 && rest[0] != 'M' &&
         !absl::ascii_isdigit(static_cast<unsigned char>(rest[1]));
}

class WordSorter {
 public:
  WordSorter(std::span<const std::string> words,
             const std::vector<OwnOption>& own_options, PgbenchWords& sorted)
      : rest_(words), sorted_(sorted) {
    for (const OwnOption& one : own_options) {
      if (one.name == "help") continue;  // Its -h is pgbench's host.
      options_.push_back(
          {one.letter, one.name, one.takes_value, PgbenchOption::kOwn});
    }
    options_.insert(options_.end(), PgbenchOptions().begin(),
                    PgbenchOptions().end());
  }

  absl::Status Sort() {
    bool has_options = true;
    while (!rest_.empty() && !is_help_) {
      const std::string word = WithHyphens(Take());
      if (!has_options || word.size() < 2 || word[0] != '-') {
        LWSIM_RETURN_IF_ERROR(Database(word));
      } else if (word == "--") {
        has_options = false;
      } else {
        LWSIM_RETURN_IF_ERROR(word[1] == '-' ? Long(word) : Bundle(word));
      }
    }
    if (!jobs_.empty()) UseJobs();
    if (is_help_) sorted_.own = {"--help"};
    // The built-in scripts would miss their tables' rows.
    if (!is_help_ && !scale_flag_.empty() &&
        std::count(sorted_.own.begin(), sorted_.own.end(), "--file") == 0) {
      return BadWord("pgbench's ", scale_flag_,
                     " cannot set the scale here; give -s");
    }
    return absl::OkStatus();
  }

 private:
  // Only a simulated machine runs pgbench's threads.
  void UseJobs() {
    const auto on = std::find(sorted_.own.begin(), sorted_.own.end(), "--on");
    if (sorted_.own.end() - on < 2 || SameName(on[1], "native")) return;
    sorted_.own.insert(sorted_.own.begin(), {"--set", "client_jobs=" + jobs_});
    sorted_.ignored.erase(Named("jobs")->reason);
  }

  std::string Take() {
    std::string word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  bool IsValueNext() const {
    return !rest_.empty() && !WithHyphens(rest_.front()).starts_with('-');
  }

  const PgbenchOption* Named(std::string_view name) const {
    for (const PgbenchOption& option : options_) {
      if (option.name == name) return &option;
    }
    return nullptr;
  }

  // As with getopt_long, one of pgbench's names may be cut short.
  absl::StatusOr<const PgbenchOption*> FindLong(const std::string& flag) const {
    const std::string name = flag.substr(2);
    if (const PgbenchOption* option = Named(name)) return option;
    std::vector<std::string> flags;
    for (const PgbenchOption& option : PgbenchOptions()) {
      if (option.name.starts_with(name))
        flags.push_back("--" + std::string(option.name));
    }
    if (flags.size() == 1) return Named(flags.front().substr(2));
    if (!flags.empty())
      return BadWord(Quoted(flag), " could be ", absl::StrJoin(flags, " or "));
    for (const PgbenchOption& option : options_)
      flags.push_back("--" + std::string(option.name));
    return BadWord("unknown option ", Quoted(flag), DidYouMean(flag, flags),
                   " --help shows the options");
  }

  absl::Status Long(const std::string& word) {
    const size_t equals = word.find('=');
    const std::string flag = word.substr(0, equals);
    LWSIM_ASSIGN_OR_RETURN(const PgbenchOption* option, FindLong(flag));
    if (equals == std::string::npos) return Use(*option, flag, std::nullopt);
    return Use(*option, flag, word.substr(equals + 1));
  }

  // Letters, of which the first that takes a value has the rest as that.
  absl::Status Bundle(const std::string& word) {
    if (word == "-help" || (word == "-h" && !IsValueNext()))
      return Use(*Named("help"), word, std::nullopt);
    for (size_t i = 1; i < word.size(); ++i) {
      const std::string flag = {'-', word[i]};
      const std::string rest = word.substr(i + 1);
      const auto option = std::find_if(
          options_.begin(), options_.end(),
          [&](const PgbenchOption& one) { return one.letter == word[i]; });
      if (option == options_.end()) {
        return BadWord("unknown option ", Quoted(word),
                       "; --help shows the options");
      }
      if (flag == "-d" && IsDatabaseAfterD(rest))
        return Use(*Named("dbname"), flag, rest);
      if (option->takes_value && !rest.empty()) return Use(*option, flag, rest);
      LWSIM_RETURN_IF_ERROR(Use(*option, flag, std::nullopt));
    }
    return absl::OkStatus();
  }

  // `value` is one that was joined to the flag.
  absl::Status Use(const PgbenchOption& option, const std::string& flag,
                   std::optional<std::string> value) {
    const bool is_own = option.treatment == PgbenchOption::kOwn;
    // An option that is dropped must not take one that matters with it.
    if (option.takes_value && !value &&
        (is_own ? !rest_.empty() : IsValueNext()))
      value = Take();
    if (option.treatment == PgbenchOption::kRefused &&
        (option.harmless_value.empty() || value != option.harmless_value)) {
      return BadWord("pgbench's ", flag,
                     " is not supported: ", std::string(option.reason));
    }
    if (option.takes_value && !value) return BadWord(flag, " needs a value");
    if (option.name == "define" && value.value_or("").starts_with("scale="))
      scale_flag_ = flag;
    if (option.name == "show-script") return ShowScript(value.value_or(""));
    if (option.name == "jobs" && !is_own) jobs_ = value.value_or("");
    if (is_own) {
      Keep(option, value);
    } else {
      sorted_.ignored[option.reason.substr(0, option.reason.find(';'))].insert(
          flag);
    }
    return absl::OkStatus();
  }

  absl::Status ShowScript(const std::string& prefix) {
    LWSIM_ASSIGN_OR_RETURN(const std::string name, FindBuiltInScript(prefix));
    LWSIM_ASSIGN_OR_RETURN(const std::string text, BuiltInScript(name, 1));
    sorted_.answer = "-- " + name + "\n" + text;
    return absl::OkStatus();
  }

  void Keep(const PgbenchOption& option,
            const std::optional<std::string>& value) {
    const std::string flag = "--" + std::string(option.name);
    if (option.name == "help") {
      is_help_ = true;
    } else if (option.name == "version") {
      sorted_.answer = "lwsim " LWSIM_VERSION "\n";
    } else if (option.name == "builtin" && value == "list") {
      sorted_.answer = "tpcb-like\nsimple-update\nselect-only\n";
    } else if (value && option.takes_value) {
      sorted_.own.insert(sorted_.own.end(), {flag, *value});
    } else {
      sorted_.own.push_back(value ? flag + "=" + *value : flag);
    }
  }

  // Any word can name a database, but some are far likelier to be slips.
  absl::Status Database(const std::string& word) {
    const size_t equals = word.find('=');
    const SettingKind kind = KindOfSetting(word.substr(0, equals));
    const char* advice = nullptr;
    if (equals != std::string::npos &&
        (kind == SettingKind::kModelled || kind == SettingKind::kFigure)) {
      advice = "each setting needs a --set of its own";
    } else if (word.ends_with(".conf")) {
      advice = "a file of settings needs --config";
    } else if (word.ends_with(".sql") || word.find(".sql@") != word.npos) {
      advice = "each script needs a -f of its own, and each schema a --schema";
    } else if (!word.empty() &&
               word.find_first_not_of("0123456789.,") == std::string::npos) {
      advice = "a sweep's list has commas, and no spaces";
    } else if (has_database_) {
      advice = "pgbench takes only one word without an option, the database";
    }
    if (advice != nullptr)
      return BadWord(Quoted(word), " was not expected: ", advice);
    has_database_ = true;
    // A connection string may hold a password.
    const bool is_plain = word.find_first_of("=:") == std::string::npos;
    sorted_.ignored[Named("dbname")->reason].insert(
        is_plain ? "the database " + Quoted(word) : "the connection string");
    return absl::OkStatus();
  }

  std::span<const std::string> rest_;
  std::vector<PgbenchOption> options_;  // The command's own come first.
  PgbenchWords& sorted_;
  std::string scale_flag_;  // Of a -D scale=N.
  std::string jobs_;
  bool has_database_ = false;
  bool is_help_ = false;
};

}  // namespace

std::string PgbenchWords::Note() const {
  std::vector<std::string> groups;
  groups.reserve(ignored.size());
  for (const auto& [reason, flags] : ignored) {
    groups.push_back(absl::StrCat(absl::StrJoin(flags, ", "), " (",
                                  std::string(reason), ")"));
  }
  if (groups.empty()) return "";
  return absl::StrCat("Ignored: ", absl::StrJoin(groups, "; "), ".");
}

absl::Status SortPgbenchWords(std::span<const std::string> words,
                              const std::vector<OwnOption>& own_options,
                              PgbenchWords& sorted) {
  return WordSorter(words, own_options, sorted).Sort();
}

}  // namespace lwsim::internal
