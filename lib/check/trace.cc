#include "check/trace.h"

#include <array>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace lwsim::internal::check {

std::string Trace::Line(Site site) const {
  if (site.file == nullptr) return "";
  if (symbols_.line) return symbols_.line(site);
  const std::string_view path = site.file;
  return absl::StrCat(std::string(path.substr(path.rfind('/') + 1)), ":",
                      site.line);
}

void Trace::Label(const void* address, size_t size, std::string_view name) {
  labels_.push_back(
      {reinterpret_cast<uintptr_t>(address), size, std::string(name)});
}

void Trace::Add(size_t thread, Site site, std::string text, const void* address,
                size_t size) {
  steps_.push_back(
      {thread, Line(site),
       symbols_.source && site.file != nullptr ? symbols_.source(site) : "",
       std::move(text), reinterpret_cast<uintptr_t>(address), size});
}

void Trace::AddAtomic(size_t thread, const AtomicCall& call,
                      const void* address, size_t size,
                      const std::string& values) {
  constexpr std::array kOrders = {"relaxed", "consume", "acquire",
                                  "release", "acq_rel", "seq_cst"};
  Add(thread, call.site,
      absl::StrCat(call.name,
                   address != nullptr ? " " + Place(address, size) + ": " : "",
                   values, " (", kOrders[static_cast<size_t>(call.order)],
                   ")"));
}

std::string Trace::Place(const void* address, size_t size) {
  if (symbols_.place) {
    if (std::string name = symbols_.place(address, size); !name.empty())
      return name;
  }
  const auto at = reinterpret_cast<uintptr_t>(address);
  for (auto range = labels_.rbegin(); range != labels_.rend(); ++range) {
    if (at - range->start >= range->size) continue;
    return at == range->start
               ? range->name
               : absl::StrCat(range->name, "+", at - range->start);
  }
  return absl::StrCat(
      "#", unlabelled_.emplace(at, unlabelled_.size() + 1).first->second);
}

std::string Trace::Value(uint64_t bits) {
  if (bits < 1 << 16) return absl::StrCat(bits);
  // Where heaps and stacks lie, and no lock's state word is likely to.
  const bool is_pointer = bits >> 44 >= 5 && bits >> 48 == 0;
  if (!is_pointer) return absl::StrFormat("%#x", bits);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only named.
  return "&" + Place(reinterpret_cast<const void*>(bits), /*size=*/0);
}

std::string Trace::Who(size_t thread) {
  return thread == 0 ? "main" : absl::StrCat("thread ", thread - 1);
}

std::string Trace::LastAccess(size_t thread, const void* address,
                              bool only_writes) const {
  for (size_t i = steps_.size(); i > 0; --i) {
    const Step& step = steps_[i - 1];
    if (step.thread == thread &&
        reinterpret_cast<uintptr_t>(address) - step.address < step.size &&
        (!only_writes || step.text.starts_with("write"))) {
      return absl::StrCat("step ", i);
    }
  }
  return "an earlier step";
}

std::string Trace::LastLine(size_t thread) const {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (step->thread == thread && !step->line.empty()) return step->line;
  }
  return "its start";
}

std::string Trace::Legend() const {
  if (unlabelled_.empty() || symbols_.place) return "";
  return "A place such as #1 has no name; each step's line shows what it is. "
         "To name one, call Check::Label(&data, sizeof(data), \"data\") in "
         "the scenario.\n";
}

std::string Trace::ToString() const {
  constexpr size_t kEach = 100;
  size_t width = 0;
  for (const Step& step : steps_) width = std::max(width, step.line.size());
  std::string text;
  std::string sources;
  std::set<std::string> quoted;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (i == kEach && steps_.size() > 3 * kEach) {
      i = steps_.size() - kEach;
      text += "     ...\n";
    }
    const Step& step = steps_[i];
    absl::StrAppendFormat(&text, "%4d  %-9s %-*s  %s\n", i + 1,
                          Who(step.thread), width, step.line, step.text);
    if (!step.source.empty() && quoted.insert(step.line).second)
      absl::StrAppendFormat(&sources, "  %-*s  %s\n", width, step.line,
                            step.source);
  }
  if (!sources.empty()) text += "Those lines are:\n" + sources;
  return text;
}

}  // namespace lwsim::internal::check
