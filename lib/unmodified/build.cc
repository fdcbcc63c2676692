#include "unmodified/build.h"

#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "unmodified/adapter.h"
#include "unmodified/assembly.h"
#include "unmodified/hooks.h"
#include "unmodified/imports.h"
#include "unmodified/postgres_tree.h"
#include "unmodified/subprocess.h"

namespace lwsim::internal::unmodified {
namespace {

using Words = std::vector<std::string>;

void Append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::string Variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && !Trimmed(value).empty() ? value : otherwise;
}

// So that no compiler takes it for an option.
std::string AsOperand(const std::string& path) {
  return std::filesystem::path(path).is_relative() ? "./" + path : path;
}

Hooks GuestHooks() {
  Hooks all;
  for (const Hooks& some : {AccessHooks(), WaitingHooks(), LibraryHooks()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

struct Compiler {
  Words command;
  std::string version;
  bool is_clang = false;
};

class Builder {
 public:
  Builder(const LockSource& source, Purpose purpose)
      : source_(source),
        purpose_(purpose),
        is_c_(source.postgres || IsInC(source, source.files.front())) {}

  absl::StatusOr<Image> Run() {
    LWSIM_RETURN_IF_ERROR(scratch_.status());
    LWSIM_ASSIGN_OR_RETURN(const Compiler compiler, FindCompiler(is_c_));
    linker_ = compiler;
    image_.compiler = compiler.version;
    LWSIM_RETURN_IF_ERROR(CompileAll(compiler));
    LWSIM_RETURN_IF_ERROR(Link({}));
    LWSIM_ASSIGN_OR_RETURN(const Words unmodelled, UnmodelledCalls());
    if (!unmodelled.empty()) LWSIM_RETURN_IF_ERROR(Link(unmodelled));
    return std::move(image_);
  }

 private:
  bool IsInstrumented() const { return purpose_ != Purpose::kRun; }

  absl::StatusOr<Compiler> FindCompiler(bool is_c) const {
    Compiler compiler;
    const std::string given = source_.compiler.value_or(
        is_c ? Variable("CC", "cc") : Variable("CXX", "c++"));
    std::error_code ignored;
    compiler.command = {given};
    if (!std::filesystem::is_regular_file(given, ignored)) {
      LWSIM_ASSIGN_OR_RETURN(compiler.command, SplitWords(given));
    }
    if (compiler.command.empty())
      return absl::InvalidArgumentError("--compiler names no program");
    Words words = compiler.command;
    words.emplace_back("--version");
    LWSIM_ASSIGN_OR_RETURN(
        const std::string version,
        RunProgram(words, Quoted(given) + " is no compiler"));
    compiler.version = version.substr(0, version.find('\n'));
    compiler.is_clang = absl::StrContains(version, "clang");
    return compiler;
  }

  absl::Status CompileAll(const Compiler& compiler) {
    Words files = source_.files;
    Words flags;
    Words adapter_flags;
    std::string subject;
    if (source_.postgres) {
      LWSIM_ASSIGN_OR_RETURN(const PostgresTree tree,
                             ReadPostgresTree(*source_.postgres));
      files.insert(files.begin(), tree.files.begin(), tree.files.end());
      flags = tree.flags;
      subject = *source_.postgres;
      if (IsInstrumented()) {
        LWSIM_ASSIGN_OR_RETURN(
            const std::string prelude,
            scratch_.Write("prelude.h", TextOf(GuestFile::kPostgresPrelude)));
        Append(flags, {"-include", prelude});
      }
    } else {
      subject = files.front();
      adapter_flags = {"-include", AsOperand(subject)};
      files.erase(files.begin());
    }
    if (purpose_ == Purpose::kCheck) {
      LWSIM_RETURN_IF_ERROR(scratch_
                                .Write("include/c++/bits/atomic_wait.h",
                                       TextOf(GuestFile::kAtomicWait))
                                .status());
      Append(flags, {"-isystem", scratch_.path() + "/include/c++"});
    }
    Append(adapter_flags, flags);
    LWSIM_ASSIGN_OR_RETURN(
        const std::string adapter,
        scratch_.Write("adapter", AdapterFor(source_, is_c_)));
    LWSIM_RETURN_IF_ERROR(
        Compile(compiler, is_c_, adapter, adapter_flags, subject));
    for (const std::string& file : files) {
      const bool is_c = IsInC(source_, file);
      LWSIM_ASSIGN_OR_RETURN(const Compiler its,
                             is_c == is_c_ ? compiler : FindCompiler(is_c));
      if (!is_c) linker_ = its;
      LWSIM_RETURN_IF_ERROR(Compile(its, is_c, AsOperand(file), flags, file));
    }
    return absl::OkStatus();
  }

  // Those that the user's own flags must not undo.
  Words RequiredFlags(const Compiler& compiler) const {
    Words flags = {"-fPIC",           "-fplt",
                   "-fno-lto",        "-fno-sanitize=all",
                   "-Wno-error",      "-fno-semantic-interposition",
                   "-fdata-sections", "-ffunction-sections"};
    if (!IsInstrumented()) return flags;
    Append(flags, {"-gdwarf-4", "-g2", "-gno-split-dwarf", "-fsanitize=thread",
                   "-U_FORTIFY_SOURCE", "-fno-stack-protector",
                   "-fno-builtin-memset", "-fno-builtin-memcpy",
                   "-fno-builtin-memmove", "-ftls-model=global-dynamic",
                   // Frames tell where a call was made, and when it ends.
                   "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
                   "-fno-optimize-sibling-calls",
                   // For RewriteAssembly and its thunks.
                   "-masm=att", "-mno-red-zone", "-mno-avx"});
    Append(flags, compiler.is_clang
                      ? Words{"-mllvm", "-tsan-distinguish-volatile=1",
                              "-mllvm", "-tsan-instrument-read-before-write=1"}
                      : Words{"--param", "tsan-distinguish-volatile=1",
                              "-mtls-dialect=gnu", "-Wno-tsan",
                              "-U__SANITIZE_THREAD__"});
    return flags;
  }

  absl::Status Compile(const Compiler& compiler, bool is_c,
                       const std::string& file, const Words& own_flags,
                       const std::string& subject) {
    const std::string name = absl::StrCat(objects_.size(), ".s");
    const std::string assembly = scratch_.path() + "/" + name;
    const std::string object = assembly + ".o";
    const std::string complaint = Quoted(subject) + " does not compile";
    Words words = compiler.command;
    Append(words, {"-O2", "-pthread", "-x", is_c ? "c" : "c++"});
    if (!is_c) words.emplace_back("-std=gnu++20");
    Words texts = {Variable("CPPFLAGS"),
                   Variable(is_c ? "CFLAGS" : "CXXFLAGS")};
    Append(texts, source_.flags);
    for (const std::string& text : texts) {
      LWSIM_ASSIGN_OR_RETURN(const Words flags, SplitWords(text));
      Append(words, flags);
    }
    Append(words, source_.whole_flags);
    Append(words, own_flags);
    Append(words, RequiredFlags(compiler));
    Append(words, {"-S", file, "-o", assembly});
    LWSIM_RETURN_IF_ERROR(RunProgram(words, complaint).status());
    objects_.push_back(object);

    LWSIM_ASSIGN_OR_RETURN(const std::string text, ReadBytes(assembly));
    AddToDigest(text);
    if (IsInstrumented()) {
      LWSIM_RETURN_IF_ERROR(
          scratch_.Write(name, RewriteAssembly(text, unseen_)).status());
    }
    words = compiler.command;
    Append(words, {"-c", assembly, "-o", object});
    return RunProgram(words, complaint).status();
  }

  // Instructions and initial values, up to the debugging information.
  void AddToDigest(const std::string& assembly) {
    const std::string code = assembly.substr(0, assembly.find("\t.debug_"));
    for (const absl::string_view line : absl::StrSplit(code, '\n')) {
      if (!absl::StartsWith(line, "\t") || absl::StrContains(line, "\"") ||
          absl::StartsWith(line, "\t.loc")) {
        continue;
      }
      image_.digest = static_cast<uint32_t>(
          crc32_z(image_.digest, reinterpret_cast<const Bytef*>(line.data()),
                  line.size()));
    }
  }

  absl::Status Link(const Words& unmodelled) {
    LWSIM_ASSIGN_OR_RETURN(
        const std::string stubs,
        scratch_.Write(
            "stubs.s",
            IsInstrumented()
                ? Stubs(GuestHooks(), unmodelled, RefuseUnmodelledCall)
                : Stubs(NativeHooks(), unmodelled, FailAtMissingCall)));
    LWSIM_ASSIGN_OR_RETURN(
        const std::string exports,
        scratch_.Write(
            "exports",
            "{ global: lwsim_exported; lwsim_constructors; local: *; };\n"));
    const std::string module = scratch_.path() + "/module.so";
    Words words = linker_.command;
    Append(words, objects_);
    Append(words, {stubs, "-shared", "-pthread", "-lm", "-o", module,
                   "-Wl,--gc-sections,-z,now,-z,relro", "-Xlinker",
                   "--version-script=" + exports});
    LWSIM_RETURN_IF_ERROR(RunProgram(words, "the lock does not link").status());
    LWSIM_ASSIGN_OR_RETURN(image_.bytes, ReadBytes(module));
    return absl::OkStatus();
  }

  // Such a call is refused only if it is reached, since most are on a path of
  // errors or of logging.
  absl::StatusOr<Words> UnmodelledCalls() const {
    Words names;
    for (const Import& import : ImportsOf(image_.bytes)) {
      if (import.name.starts_with(kUnseenPrefix)) {
        return absl::UnimplementedError(
            unseen_.at(std::stoul(import.name.substr(kUnseenPrefix.size()))) +
            ", whose effect lwsim cannot see. Of assembly it follows only "
            "pauses and full fences; use <atomic>, <stdatomic.h> or the "
            "__atomic builtins");
      }
      if (import.is_missing && !import.is_function) {
        return absl::InvalidArgumentError(
            "the lock uses " + Demangled(import.name) +
            ", which none of its files defines; name the one that does too");
      }
      if (import.is_function &&
          (import.is_missing || (IsInstrumented() && !IsHarmless(import.name))))
        names.push_back(import.name);
    }
    return names;
  }

  const LockSource& source_;
  const Purpose purpose_;
  const bool is_c_;
  const ScratchFolder scratch_;
  Compiler linker_;
  Words objects_;
  Words unseen_;
  Image image_;
};

}  // namespace

absl::StatusOr<Image> Build(const LockSource& source, Purpose purpose) {
  LWSIM_RETURN_IF_ERROR(CheckLockSource(source));
#ifndef __x86_64__
  return absl::InvalidArgumentError("unmodified locks need an x86-64 host");
#endif
  return Builder(source, purpose).Run();
}

}  // namespace lwsim::internal::unmodified
