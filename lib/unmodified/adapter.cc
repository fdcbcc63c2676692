#include "unmodified/adapter.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"

namespace lwsim::internal::unmodified {
namespace {

// One call. They are in the order of lwsim_op_number.
struct Form {
  const char* op;
  const char* result;  // What makes a number of the call, which is $0.
  const char* in_cpp;  // The call, unless the user names another.
  LockSource::Text LockSource::*given = nullptr;
};

constexpr const char* kNothing = "((void)($0), 0)";
constexpr const char* kTruth = "!!($0)";

// clang-format off
constexpr Form kForms[] = {
    {"construct", kNothing, "::new (static_cast<void*>(lock)) L()"},
    {"init", kNothing, nullptr, &LockSource::init},
    {"finish", kNothing, nullptr, &LockSource::destroy},
    {"destroy", kNothing, "lock->~L()"},
    {"lock", kNothing, "lock->lock()", &LockSource::acquire},
    {"unlock", kNothing, "lock->unlock()", &LockSource::release},
    {"try_lock", kTruth, "lock->try_lock()", &LockSource::try_acquire},
    {"try_lock_for", kTruth, "lock->try_lock_for(std::chrono::microseconds(lwsim_number / 1000))"},
    {"lock_shared", kNothing, "lock->lock_shared()", &LockSource::acquire_shared},
    {"unlock_shared", kNothing, "lock->unlock_shared()", &LockSource::release_shared},
    {"try_lock_shared", kTruth, "lock->try_lock_shared()", &LockSource::try_acquire_shared},
    {"try_lock_shared_for", kTruth, "lock->try_lock_shared_for(std::chrono::microseconds(lwsim_number / 1000))"},
    {"lock_upgrade", kNothing, "lock->lock_upgrade()"},
    {"unlock_upgrade", kNothing, "lock->unlock_upgrade()"},
    {"upgrade", kNothing, "lock->unlock_upgrade_and_lock()"},
    {"try_upgrade", kTruth, "lock->try_unlock_shared_and_lock()"},
    {"downgrade", kNothing, "lock->unlock_and_lock_shared()"},
    {"read_begin", "$0", "lock->read_begin()"},
    {"read_validate", kTruth, "lock->read_validate(static_cast<decltype(lock->read_begin())>(lwsim_number))"}};
// clang-format on

const std::string* Given(const LockSource& source, const Form& form) {
  return form.given != nullptr && (source.*form.given).has_value()
             ? &*(source.*form.given)
             : nullptr;
}

bool IsExpression(const std::string& call) {
  return call.find_first_of("(=") != call.npos;
}

std::string InC(const LockSource& source) {
  std::string text = absl::Substitute(
      "#pragma GCC diagnostic error \"-Wimplicit-function-declaration\"\n"
      "#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n"
      "typedef $0 lwsim_type;\n"
      "__attribute__((used)) lwsim_type* lwsim_lock_type;\n",
      *source.type);
  std::string table;
  for (const Form& form : kForms) {
    const std::string* name = Given(source, form);
    if (name == nullptr) {
      table += "0, ";
      continue;
    }
    const std::string call = IsExpression(*name) ? *name : *name + "(lock)";
    // A macro may be a statement.
    absl::SubstituteAndAppend(
        &text,
        "static unsigned long lwsim_call_$0(void* lwsim_at, void* "
        "lwsim_pointer, unsigned long lwsim_number) {\n"
        "  lwsim_type* lock = (lwsim_type*)lwsim_at;\n  $1\n}\n",
        form.op,
        form.result == kTruth ? "return !!(" + call + ");"
                              : call + "; return 0;");
    absl::StrAppend(&table, "lwsim_call_", form.op, ", ");
  }
  return absl::StrCat(text,
                      "const struct lwsim_exports lwsim_exported = "
                      "{sizeof(lwsim_type), __alignof__(lwsim_type), 0, 0, {",
                      table, "}};\n");
}

// A name may be of a member, or of a function that takes a pointer or a
// reference.
std::vector<std::string> Spellings(const std::string& name) {
  if (IsExpression(name)) return {name};
  std::vector<std::string> calls = {name + "(*lock)", name + "(lock)"};
  if (name.find("::") == name.npos) calls.push_back("lock->" + name + "()");
  return calls;
}

std::string InCpp(const LockSource& source) {
  std::string text = absl::StrCat(
      std::string(TextOf(GuestFile::kForms)), "#line 1 \"lwsim's adapter\"\n",
      "using lwsim_type = ", *source.type, ";\n",
      "__attribute__((used)) lwsim_type* lwsim_lock_type;\n");
  std::string table;
  for (const Form& form : kForms) {
    const std::string* name = Given(source, form);
    if (name == nullptr && form.in_cpp == nullptr) {
      table += "nullptr, ";
      continue;
    }
    int rank = 0;
    for (const std::string& call :
         name != nullptr ? Spellings(*name)
                         : std::vector<std::string>{form.in_cpp}) {
      absl::SubstituteAndAppend(&text, "LWSIM_FORM($0, $1, $2)\n", form.op,
                                rank++, absl::Substitute(form.result, call));
    }
    absl::StrAppend(&text, "LWSIM_OP(", form.op, ")\n");
    absl::StrAppend(&table, "LWSIM_FIND(", form.op, "), ");
    if (name == nullptr) continue;
    absl::SubstituteAndAppend(
        &text,
        "static_assert(LWSIM_HAS($0)::value, \"$1 cannot be called on the "
        "lock\");\n",
        form.op, absl::StrReplaceAll(*name, {{"\"", "'"}}));
  }
  return absl::StrCat(
      text,
      "static_assert(LWSIM_HAS(construct)::value, \"a lock needs a default "
      "constructor\");\n"
      "static_assert(LWSIM_HAS(lock)::value && LWSIM_HAS(unlock)::value,\n"
      "  \"a lock needs public members lock() and unlock(), or --acquire and "
      "--release\");\n"
      "static_assert(LWSIM_HAS(lock_shared)::value == "
      "LWSIM_HAS(unlock_shared)::value,\n"
      "  \"lock_shared() and unlock_shared() go together\");\n"
      "extern \"C\" const lwsim_exports lwsim_exported = "
      "{sizeof(lwsim_type), alignof(lwsim_type), 0, 0, {",
      table, "}};\n");
}

}  // namespace

std::string_view TextOf(GuestFile file) {
  constexpr std::string_view kTexts[] = {
#include "guest_files.inc"
  };
  return kTexts[static_cast<size_t>(file)];
}

std::string AdapterFor(const LockSource& source, bool is_c) {
  return "#line 1 \"lwsim's adapter\"\n" +
         std::string(TextOf(GuestFile::kExports)) +
         (source.postgres ? std::string(TextOf(GuestFile::kPostgresAdapter))
          : is_c          ? InC(source)
                          : InCpp(source));
}

}  // namespace lwsim::internal::unmodified
