#include "cli/lock_arguments.h"

#include <filesystem>

#include "base/status_macros.h"
#include "locks/designs.h"

namespace lwsim::internal {
namespace {

using unmodified::LockSource;
using unmodified::Purpose;

// As `--lock` would take it: one word, with no option to say what is in it.
bool IsNamedInOneWord(const LockSource& given) {
  std::error_code ignored;
  return given.files.size() == 1 && !given.type && !given.postgres &&
         !std::filesystem::exists(given.files.front(), ignored);
}

const LockOps* OpsFor(const LockDesign& design, Purpose purpose) {
  return purpose == Purpose::kCheck      ? DesignAccess::Find<Check>(design)
         : purpose == Purpose::kSimulate ? DesignAccess::Find<Sim>(design)
                                         : DesignAccess::Find<Native>(design);
}

}  // namespace

void DeclareLock(Grammar& grammar, LockSource& given) {
  grammar.Operands("files", given.files,
                   "The file that declares the lock, and any others that it "
                   "needs; or the name of a design");
  grammar.Value("--type", "TYPE", given.type, "The lock's type");
  grammar.Value("--postgres", "DIR", given.postgres,
                "Take lwlock.c from a configured source tree");
  grammar.Value("--init", "CALL", given.init,
                "A function's name, or an expression in the pointer `lock`");
  grammar.Value("--destroy", "CALL", given.destroy, "Likewise");
  grammar.Value("--acquire", "CALL", given.acquire, "Likewise [lock]");
  grammar.Value("--release", "CALL", given.release, "Likewise [unlock]");
  grammar.Value("--try-acquire", "CALL", given.try_acquire,
                "Likewise, and true if it got the lock [try_lock]");
  grammar.Value("--acquire-shared", "CALL", given.acquire_shared,
                "Likewise [lock_shared]");
  grammar.Value("--release-shared", "CALL", given.release_shared,
                "Likewise [unlock_shared]");
  grammar.Value("--try-acquire-shared", "CALL", given.try_acquire_shared,
                "Likewise [try_lock_shared]");
  grammar.Values("--cflags", "FLAGS", given.flags,
                 "For the compiler, as in --cflags=-DFAST");
  grammar.Values("--cflag", "FLAG", given.whole_flags,
                 "One flag, which is not split at its blanks");
  grammar.Value("--compiler", "PROGRAM", given.compiler,
                "g++, clang or the like [$CXX or $CC]");
  grammar.Value("--language", "c|c++", given.language,
                "Of the files [by their names]");
}

absl::StatusOr<ChosenLock> ChooseLock(const LockSource& given,
                                      Purpose purpose) {
  LockSource source = given;
  if (IsNamedInOneWord(given)) {
    const std::string& word = given.files.front();
    const absl::StatusOr<LockDesign> design = FindDesign(word);
    if (design.ok())
      return ChosenLock{design->name(), "", *OpsFor(*design, purpose)};
    if (word.find_first_of("./:") == word.npos) return design.status();
    if (word.find(':') != word.npos) {
      LWSIM_ASSIGN_OR_RETURN(source, unmodified::ParseLockSource(word));
      source.flags = given.flags;
      source.whole_flags = given.whole_flags;
      source.compiler = given.compiler;
      source.language = given.language;
    }
  }
  unmodified::MadeLock loaded = unmodified::LoadedLock::Load(source, purpose);
  if (!loaded.ok()) return loaded.status();
  return ChosenLock{source.postgres ? "postgres:" + *source.postgres
                                    : source.type.value_or(""),
                    (*loaded)->image().compiler, (*loaded)->ops(),
                    *std::move(loaded)};
}

}  // namespace lwsim::internal
