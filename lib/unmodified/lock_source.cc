#include "unmodified/lock_source.h"

#include <array>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/status_macros.h"
#include "base/text.h"
#include "base/text_file.h"

namespace lwsim::internal::unmodified {
namespace {

// At each colon that is not half of a C++ "::".
std::vector<std::string> SplitAtColons(std::string_view text) {
  std::vector<std::string> parts(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) == "::") {
      parts.back() += text.substr(i++, 2);
    } else if (text[i] == ':') {
      parts.emplace_back();
    } else {
      parts.back() += text[i];
    }
  }
  return parts;
}

// No shell expands the one in "postgres:~/src".
std::string WithHome(std::string_view path) {
  const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe)
  if (home == nullptr || !path.starts_with("~/")) return std::string(path);
  return home + std::string(path.substr(1));
}

}  // namespace

absl::StatusOr<LockSource> ParseLockSource(std::string_view name) {
  constexpr std::string_view kPostgres = "postgres:";
  LockSource source;
  if (name.starts_with(kPostgres)) {
    source.postgres = WithHome(name.substr(kPostgres.size()));
    return source;
  }
  // A file's name may have colons too.
  size_t colon = name.find(':');
  for (size_t at = colon; at != name.npos; at = name.find(':', at + 1)) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(WithHome(name.substr(0, at)), ignored))
      colon = at;
  }
  source.files = {WithHome(name.substr(0, colon))};
  const std::vector<std::string> parts = SplitAtColons(name.substr(colon + 1));
  const std::array fields = {
      &source.type,           &source.init,
      &source.acquire,        &source.release,
      &source.try_acquire,    &source.acquire_shared,
      &source.release_shared, &source.try_acquire_shared};
  if (parts.size() > fields.size() || parts.front().empty() ||
      parts.size() == 3) {
    return absl::InvalidArgumentError(
        Quoted(name) +
        " is none of FILE:TYPE, FILE:TYPE:INIT:ACQUIRE:RELEASE and "
        "postgres:DIR");
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i].empty() && parts[i] != "-") *fields[i] = parts[i];
  }
  return source;
}

absl::Status CheckLockSource(const LockSource& source) {
  const auto bad = [](const char* why) {
    return absl::InvalidArgumentError(why);
  };
  for (const std::string& file : source.files)
    LWSIM_RETURN_IF_ERROR(ReadTextFile(file).status());
  if (source.language && source.language != "c" && source.language != "c++")
    return bad("--language is c or c++");
  if (source.postgres) {
    if (source.type || source.init || source.destroy || source.acquire ||
        source.release || source.try_acquire || source.acquire_shared ||
        source.release_shared || source.try_acquire_shared) {
      return bad("--postgres takes no type and no names of functions");
    }
    return absl::OkStatus();
  }
  if (source.files.empty())
    return bad("give a file and its --type, or --postgres DIR");
  if (!source.type || Trimmed(*source.type).empty())
    return bad("--type must name the lock's type");
  if (source.acquire.has_value() != source.release.has_value())
    return bad("--acquire and --release go together");
  if (source.acquire_shared.has_value() != source.release_shared.has_value())
    return bad("--acquire-shared and --release-shared go together");
  if (!IsInC(source, source.files.front())) return absl::OkStatus();
  if (!source.acquire) {
    return bad(
        "a lock in C needs --acquire and --release, or the form "
        "FILE:TYPE:INIT:ACQUIRE:RELEASE");
  }
  if (source.try_acquire_shared && !source.acquire_shared)
    return bad("--try-acquire-shared needs --acquire-shared");
  return absl::OkStatus();
}

bool IsInC(const LockSource& source, const std::string& file) {
  if (source.language) return source.language == "c";
  if (!file.ends_with(".h")) return file.ends_with(".c");
  if (!source.acquire) return false;
  const std::string text = ReadTextFile(file).value_or("");
  for (const char* sign : {"::", "template <", "template<", "\nclass ",
                           "\nnamespace ", "<atomic>"}) {
    if (text.find(sign) != text.npos) return false;
  }
  return true;
}

absl::StatusOr<std::vector<std::string>> SplitWords(std::string_view text) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (c == '\\' && quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote != 0)
    return absl::InvalidArgumentError(Quoted(text) + " has an unclosed quote");
  return words;
}

}  // namespace lwsim::internal::unmodified
