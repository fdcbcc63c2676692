#include "formats/chrome_trace.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace lwsim::internal {
namespace {

std::string JsonString(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false,
                                   nlohmann::json::error_handler_t::replace);
}

std::string Microseconds(int64_t ns) {
  return absl::StrFormat("%d.%03d", ns / 1000, ns % 1000);
}

// One end of the arrow from a wake-up to the end of the sleep that it ended.
struct ArrowEnd {
  int64_t at_ns;
  bool is_head;
  size_t arrow;
  size_t other_thread;
  int64_t delay_ns;
};

// By thread. A sleep is ended by the first wake-up, on what it awaits, that
// comes during it and that an earlier sleeper has not taken.
std::vector<std::vector<ArrowEnd>> FindArrows(const RunTrace& trace) {
  using Place = std::pair<uintptr_t, int64_t>;  // What is awaited, and when.
  using Owned = std::pair<const TraceEvent*, size_t>;
  std::multimap<Place, Owned> wakes;
  std::multimap<int64_t, Owned> sleeps;
  for (size_t thread = 0; thread < trace.threads().size(); ++thread) {
    for (const TraceEvent& event : trace.threads()[thread].events) {
      if (event.kind >= TraceEvent::kWake) {
        wakes.insert({{event.key, event.begin_ns}, {&event, thread}});
      } else if (event.kind == TraceEvent::kSleep && event.key != 0) {
        sleeps.insert({event.begin_ns, {&event, thread}});
      }
    }
  }
  std::vector<std::vector<ArrowEnd>> ends(trace.threads().size());
  size_t arrows = 0;
  for (const auto& [begin, owned] : sleeps) {
    const auto [sleep, sleeper] = owned;
    const auto found = wakes.lower_bound({sleep->key, begin});
    if (found == wakes.end() ||
        found->first > Place(sleep->key, sleep->end_ns)) {
      continue;
    }
    const auto [wake, waker] = found->second;
    if (wake->kind == TraceEvent::kWake) wakes.erase(found);
    if (sleep->end_ns >= trace.end_ns()) continue;
    const int64_t delay = sleep->end_ns - wake->begin_ns;
    ends[waker].push_back({wake->begin_ns, false, ++arrows, sleeper, delay});
    ends[sleeper].push_back({sleep->end_ns, true, arrows, waker, delay});
  }
  return ends;
}

// An event or an arrow's end, or a piece of one.
struct Slice {
  // For a heap whose top begins first and, of those, encloses the others.
  bool operator<(const Slice& other) const {
    return std::tuple(other.begin, end, other.Depth()) <
           std::tuple(begin, other.end, Depth());
  }
  int Depth() const {
    return event != nullptr ? event->kind : TraceEvent::kWake;
  }

  int64_t begin;
  int64_t end;
  const TraceEvent* event;
  const ArrowEnd* arrow_end = nullptr;
  bool is_continued = false;
};

class Writer {
 public:
  explicit Writer(const RunTrace& trace) : trace_(trace) {}

  std::string Write(const std::string& title) && {
    absl::StrAppend(
        &text_, R"({"displayTimeUnit":"ns","traceEvents":[)", "\n",
        R"({"ph":"M","pid":1,"name":"process_name","args":{"name":)",
        JsonString(title), "}}");
    const std::vector<std::vector<ArrowEnd>> ends = FindArrows(trace_);
    for (thread_ = 0; thread_ < ends.size(); ++thread_) {
      Begin("M", "thread_name");
      absl::StrAppend(&text_, R"(,"args":{"name":)",
                      JsonString(trace_.threads()[thread_].name), "}}");
      WriteTrack(ends[thread_]);
    }
    text_ += "\n]}\n";
    return std::move(text_);
  }

 private:
  void Begin(const char* phase, const std::string& name) {
    absl::StrAppend(&text_, ",\n{\"ph\":\"", phase, R"(","pid":1,"tid":)",
                    thread_ + 1, ",\"name\":", JsonString(name));
  }

  void BeginSlice(const Slice& slice, const char* category,
                  const std::string& name) {
    Begin("X", name);
    absl::StrAppend(&text_, R"(,"cat":")", category, R"(","ts":)",
                    Microseconds(slice.begin), R"(,"dur":)",
                    Microseconds(slice.end - slice.begin), R"(,"args":{)");
  }

  // A track's slices must nest, and holds do not when locks are coupled. One
  // that outlasts the slice around it is continued after that one.
  void WriteTrack(const std::vector<ArrowEnd>& ends) {
    std::priority_queue<Slice> slices;
    for (const TraceEvent& event : trace_.threads()[thread_].events) {
      if (event.kind >= TraceEvent::kWake ||
          event.begin_ns >= trace_.end_ns()) {
        continue;
      }
      slices.push({std::max(event.begin_ns, trace_.begin_ns()),
                   std::min(event.end_ns, trace_.end_ns()), &event});
    }
    // An arrow needs a slice of some length at each end.
    for (const ArrowEnd& end : ends) {
      slices.push({end.at_ns, end.at_ns + 1, nullptr, &end});
    }
    std::vector<int64_t> open_until;
    while (!slices.empty()) {
      Slice slice = slices.top();
      slices.pop();
      while (!open_until.empty() && open_until.back() <= slice.begin) {
        open_until.pop_back();
      }
      if (!open_until.empty() && slice.end > open_until.back()) {
        slices.push({open_until.back(), slice.end, slice.event, nullptr, true});
        slice.end = open_until.back();
      }
      open_until.push_back(slice.end);
      slice.event != nullptr ? WriteEvent(slice) : WriteArrowEnd(slice);
    }
  }

  void WriteEvent(const Slice& slice) {
    const TraceEvent& event = *slice.event;
    const char* mode = event.mode == kShared ? " (shared)" : " (exclusive)";
    if (event.kind == TraceEvent::kTransaction) {
      BeginSlice(slice, "transaction", "transaction");
      absl::StrAppend(&text_, R"("number":)", event.key);
    } else if (event.kind == TraceEvent::kHold) {
      BeginSlice(slice, "hold", absl::StrCat("hold ", *event.lock, mode));
      absl::StrAppend(
          &text_, R"("lock":)",
          locks_.emplace(event.key, locks_.size() + 1).first->second);
    } else if (event.kind == TraceEvent::kWait) {
      BeginSlice(slice, "wait", absl::StrCat("wait ", *event.lock, mode));
    } else {
      BeginSlice(slice, "sleep",
                 absl::StrCat(event.key != 0 ? "sleep" : "timed sleep",
                              event.lock ? " for " + *event.lock : ""));
    }
    if (slice.end - slice.begin != event.end_ns - event.begin_ns) {
      absl::StrAppend(&text_, text_.back() == '{' ? "" : ",", R"("whole_ns":)",
                      event.end_ns - event.begin_ns,
                      slice.is_continued ? R"(,"continued":true)" : "");
    }
    text_ += "}}";
  }

  void WriteArrowEnd(const Slice& slice) {
    const ArrowEnd& end = *slice.arrow_end;
    BeginSlice(slice, "wakeup", end.is_head ? "woken" : "wake");
    absl::StrAppend(&text_, end.is_head ? R"("by":)" : R"("whom":)",
                    JsonString(trace_.threads()[end.other_thread].name),
                    R"(,"delay_ns":)", end.delay_ns, "}}");
    Begin(end.is_head ? "f" : "s", "wake-up");
    absl::StrAppend(&text_, R"(,"cat":"wakeup","id":)", end.arrow, R"(,"ts":)",
                    Microseconds(slice.begin),
                    end.is_head ? R"(,"bp":"e"})" : "}");
  }

  const RunTrace& trace_;
  std::string text_;
  size_t thread_ = 0;
  // Numbers in place of addresses, which differ from one process to the next.
  std::unordered_map<uintptr_t, size_t> locks_;
};

}  // namespace

std::string ToChromeTrace(const RunTrace& trace, const std::string& title) {
  return Writer(trace).Write(title);
}

}  // namespace lwsim::internal
