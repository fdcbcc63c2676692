#include "unmodified/place_names.h"

#include <map>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/text_file.h"
#include "check/execution.h"

namespace lwsim::internal::unmodified {
namespace {

using check::Execution;
using check::Trace;
using SourceLine = DebugInfo::SourceLine;

// A step in one of these is put down to the line that called it.
bool IsLibrary(const std::string& path) {
  for (const char* part : {"/usr/include/", "/usr/lib/", "/include/c++/",
                           "/include/port/atomics", "lwsim's adapter"}) {
    if (absl::StrContains(path, part)) return true;
  }
  return false;
}

class PlaceNamer {
 public:
  PlaceNamer(const DebugInfo& info, Whereabouts where)
      : info_(info), where_(std::move(where)) {}

  std::string Line(Site site) {
    const SourceLine line = OwnLine(site);
    if (line.number == 0) return "";
    return absl::StrCat(line.path.substr(line.path.rfind('/') + 1), ":",
                        line.number);
  }

  std::string Source(Site site) {
    const SourceLine line = OwnLine(site);
    const auto [file, is_new] = files_.try_emplace(line.path);
    if (is_new)
      file->second = absl::StrSplit(ReadTextFile(line.path).value_or(""), '\n');
    const auto index = static_cast<size_t>(line.number - 1);
    return index < file->second.size()
               ? Printable(Trimmed(file->second[index]), 100)
               : "";
  }

  std::string Place(const void* address, size_t size) {
    const uintptr_t at = AddressOf(address);
    if (where_.lock.Contains(at)) {
      return "lock" +
             info_.InPointee("lwsim_lock_type", at - where_.lock.start, size);
    }
    if (where_.processes.Contains(at)) {
      const size_t offset = at - where_.processes.start;
      return absl::StrCat(Trace::Who(offset / where_.process_size), "'s PGPROC",
                          info_.InPointee("lwsim_process_type",
                                          offset % where_.process_size, size));
    }
    for (size_t index = 0; index < check::kLanes; ++index) {
      if (const GuestThread* thread = where_.thread(index)) {
        if (std::string name = OfThread(*thread, index, at, size);
            !name.empty())
          return name;
      }
    }
    return OnHeap(at);
  }

 private:
  // Innermost first.
  static std::vector<DebugInfo::Activation> CallsOf(const GuestThread& thread) {
    std::vector<DebugInfo::Activation> calls;
    const AddressRange module = thread.module().whole();
    for (const Frame* frame = thread.frame();
         frame != nullptr && module.Contains(frame->return_address);
         frame = frame->caller) {
      calls.push_back({frame->return_address - 1 - module.start,
                       AddressOf(frame->caller), AddressOf(frame->above())});
      if (frame->caller <= frame ||
          AddressOf(frame->caller) > thread.stack_at_call()) {
        break;
      }
    }
    return calls;
  }

  SourceLine OwnLine(Site site) {
    std::vector<uintptr_t> codes = {static_cast<uintptr_t>(site.line)};
    if (const GuestThread* self = where_.thread(Execution::Current()->self())) {
      for (const DebugInfo::Activation& call : CallsOf(*self))
        codes.push_back(call.code);
    }
    SourceLine first;
    for (const uintptr_t code : codes) {
      const auto [known, is_new] = lines_.try_emplace(code);
      if (is_new) known->second = info_.LinesAt(code);
      for (const SourceLine& line : known->second) {
        if (!IsLibrary(line.path)) return line;
        if (first.number == 0) first = line;
      }
    }
    return first;
  }

  std::string OfThread(const GuestThread& thread, size_t index, uintptr_t at,
                       size_t size) {
    const Module& module = thread.module();
    if (module.whole().Contains(at))
      return info_.InGlobals(at - module.whole().start, size);
    std::string name;
    if (const size_t offset = at - AddressOf(thread.thread_locals());
        offset < module.tls_size()) {
      name = info_.InThreadLocals(offset, size);
    } else if (index != 0 && Execution::Current()->OwnerOfStack(at) == index) {
      for (const DebugInfo::Activation& call : CallsOf(thread)) {
        if (name.empty()) name = info_.OnStack(call, at, size);
      }
      // A late access finds the call gone, or another in its place.
      std::string& known = on_stacks_[at];
      if (!name.empty() && (known.empty() || size != 0)) known = name;
      if (name.empty()) name = known.empty() ? "stack" : known;
    }
    return name.empty() ? "" : absl::StrCat(Trace::Who(index), "'s ", name);
  }

  static std::string OnHeap(uintptr_t at) {
    int number = 0;
    for (const check::Heap::Block& block :
         Execution::Current()->heap().blocks()) {
      ++number;
      const size_t offset = at - AddressOf(block.address);
      if (offset >= block.size) continue;
      return absl::StrCat("heap block ", number,
                          offset == 0 ? "" : absl::StrCat("+", offset));
    }
    return "";
  }

  const DebugInfo& info_;
  const Whereabouts where_;
  std::map<uintptr_t, std::vector<SourceLine>> lines_;
  std::map<std::string, std::vector<std::string>> files_;
  std::map<uintptr_t, std::string> on_stacks_;
};

}  // namespace

Trace::Symbols NamePlaces(const DebugInfo& info, Whereabouts where) {
  const auto namer = std::make_shared<PlaceNamer>(info, std::move(where));
  return {std::bind_front(&PlaceNamer::Line, namer),
          std::bind_front(&PlaceNamer::Source, namer),
          std::bind_front(&PlaceNamer::Place, namer)};
}

}  // namespace lwsim::internal::unmodified
