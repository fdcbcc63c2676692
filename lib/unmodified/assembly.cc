#include "unmodified/assembly.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace lwsim::internal::unmodified {
namespace {

using Tokens = std::vector<std::string>;

Tokens TokensOf(const std::string& statement) {
  return absl::StrSplit(statement, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
}

bool IsAnyOf(std::string_view word,
             std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

class Rewriter {
 public:
  explicit Rewriter(std::vector<std::string>& unseen) : unseen_(unseen) {}

  void AddLine(const std::string& line) {
    const Tokens tokens = TokensOf(line);
    if (tokens.empty()) return;
    const std::string& first = tokens.front();
    if (first == "#APP" || first == "#NO_APP") {
      is_inline_ = first == "#APP";
    } else if (first == ".section" && absl::StrContains(line, ".init_array")) {
      text_ += ".section lwsim_start_up,\"aw\",@progbits\n";
    } else if (first == ".file" || first == ".loc") {
      NoteLine(line, tokens);
      text_ += line + "\n";
    } else if (is_inline_ && line.find('"') == line.npos) {
      const Tokens statements =
          absl::StrSplit(line.substr(0, line.find('#')), ';');
      for (const std::string& statement : statements) AddStatement(statement);
    } else if (first[0] == '.' || first[0] == '#') {
      text_ += line + "\n";
    } else {
      AddStatement(line.substr(0, line.find('#')));
    }
  }

  std::string Finish() { return std::move(text_); }

 private:
  void NoteLine(const std::string& line, const Tokens& tokens) {
    if (tokens.size() < 3) return;
    if (tokens[0] == ".loc") {
      if (tokens[2] != "0") place_ = files_[tokens[1]] + ":" + tokens[2];
    } else if (const size_t end = line.rfind('"'); end != line.npos) {
      const size_t start = line.find_last_of("\"/", end - 1) + 1;
      files_[tokens[1]] = line.substr(start, end - start);
    }
  }

  void AddStatement(const std::string& statement) {
    Tokens tokens = TokensOf(absl::AsciiStrToLower(statement));
    if (tokens.empty()) return;
    if (const size_t colon = statement.find(':');
        tokens[0].find(':') != tokens[0].npos) {
      text_ += statement.substr(0, colon + 1) + "\n";
      return AddStatement(statement.substr(colon + 1));
    }
    if (tokens.size() == 1 &&
        IsAnyOf(tokens[0], {"lock", "rep", "repe", "repz"})) {
      prefix_ = tokens[0] + " ";
      return;
    }
    const std::string whole = std::exchange(prefix_, "") + statement;
    tokens = TokensOf(absl::AsciiStrToLower(whole));
    const std::string bare = absl::StrJoin(tokens, "");
    if (IsAnyOf(bare,
                {"pause", "repnop", "repenop", "repznop", ".byte0xf3,0x90"})) {
      text_ += "call lwsim_pause_thunk\n";
    } else if (bare == "ud2") {
      text_ += "call lwsim_trap\n";
    } else if (IsFence(bare)) {
      text_ += "call lwsim_fence_thunk\n";
    } else if (IsUnseen(tokens[0], bare)) {
      absl::StrAppend(&text_, "call ", std::string(kUnseenPrefix),
                      unseen_.size(), "@PLT\n");
      unseen_.push_back(absl::StrCat(place_, " has the instruction \"",
                                     absl::StrJoin(tokens, " "), "\""));
    } else {
      text_ += whole + "\n";
    }
  }

  // The locked forms change nothing, on the thread's own stack.
  static bool IsFence(const std::string& bare) {
    return bare == "mfence" ||
           ((bare.starts_with("lockadd") || bare.starts_with("lockor")) &&
            absl::StrContains(bare, "$0,") && bare.ends_with("(%rsp)"));
  }

  bool IsUnseen(const std::string& name, const std::string& bare) const {
    if (name[0] == '.') {
      return is_inline_ &&
             IsAnyOf(name, {".byte", ".word", ".short", ".long", ".quad"});
    }
    if (is_inline_) return name != "nop" && !name.starts_with("prefetch");
    return IsAnyOf(name, {"lock", "syscall", "rdtsc", "rdtscp", "rdpid",
                          "xbegin", "rdrand", "umwait", "tpause"}) ||
           (name.starts_with("xchg") && absl::StrContains(bare, "(")) ||
           absl::StrContains(bare, "%fs:");
  }

  std::vector<std::string>& unseen_;
  std::string text_;
  std::map<std::string, std::string> files_;
  std::string place_ = "the lock";
  std::string prefix_;
  bool is_inline_ = false;
};

std::string Define(const std::string& name) {
  return absl::StrReplaceAll(".weak NAME\n.hidden NAME\nNAME:\n",
                             {{"NAME", name}});
}

// r11 is free at any call.
std::string JumpTo(uintptr_t address) {
  return absl::StrFormat("movabs $%#x, %%r11\njmp *%%r11\n", address);
}

// The compiler expected no call here, so every register is kept. The hook is
// given the frame.
std::string Thunk(const std::string& hook) {
  std::string save = "push %rbp\nmov %rsp, %rbp\npushf\n";
  std::string restore = "popf\npop %rbp\nret\n";
  for (const char* name :
       {"rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11"}) {
    absl::StrAppend(&save, "push %", name, "\n");
    restore.insert(0, absl::StrCat("pop %", name, "\n"));
  }
  save += "and $-16, %rsp\nsub $256, %rsp\n";
  restore.insert(0, "lea -80(%rbp), %rsp\n");
  for (int i = 0; i < 16; ++i) {
    absl::StrAppendFormat(&save, "movaps %%xmm%d, %d(%%rsp)\n", i, 16 * i);
    restore.insert(0,
                   absl::StrFormat("movaps %d(%%rsp), %%xmm%d\n", 16 * i, i));
  }
  return absl::StrCat(Define(hook + "_thunk"), save, "mov %rbp, %rdi\ncall ",
                      hook, "\n", restore);
}

}  // namespace

std::string RewriteAssembly(std::string_view assembly,
                            std::vector<std::string>& unseen) {
  Rewriter rewriter(unseen);
  for (const absl::string_view line : absl::StrSplit(
           absl::string_view(assembly.data(), assembly.size()), '\n'))
    rewriter.AddLine(std::string(line));
  return rewriter.Finish();
}

std::string Stubs(std::span<const Hook> hooks,
                  std::span<const std::string> unmodelled,
                  void (*refuse)(const char*)) {
  std::string text = ".text\n";
  for (const Hook& hook : hooks) {
    text += Define(hook.name) + JumpTo(hook.address);
    if (hook.name == "lwsim_pause" || hook.name == "lwsim_fence")
      text += Thunk(hook.name);
  }
  for (const std::string& name : unmodelled) {
    absl::StrAppend(&text, Define(name), "lea 1f(%rip), %rdi\n",
                    JumpTo(reinterpret_cast<uintptr_t>(refuse)), "1: .asciz \"",
                    name, "\"\n");
  }
  // libstdc++ would skip its atomics if this said that there is one thread.
  absl::StrAppend(&text, ".section .rodata\n", Define("__libc_single_threaded"),
                  ".byte 0\n");
  return text +
         ".section lwsim_start_up,\"aw\",@progbits\n.balign 8\n"
         ".section .data.rel.ro,\"aw\"\n.balign 8\n"
         ".hidden __start_lwsim_start_up\n.hidden __stop_lwsim_start_up\n"
         ".globl lwsim_constructors\n"
         "lwsim_constructors: .quad __start_lwsim_start_up, "
         "__stop_lwsim_start_up\n"
         ".section .note.GNU-stack,\"\",@progbits\n";
}

}  // namespace lwsim::internal::unmodified
