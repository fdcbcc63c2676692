#include "stats/timeline_recorder.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "lwsim/internal/random.h"
#include "stats/time_summary.h"

namespace lwsim::internal {
namespace {

constexpr size_t kLastSecond = (size_t{1} << 24) - 1;  // Half a year.
constexpr size_t kMostSteps = 4096;
constexpr size_t kUniformSamples = 1900;
constexpr size_t kSlowestSamples = 100;

size_t SecondOf(std::chrono::nanoseconds time) {
  return std::min(static_cast<size_t>(time / std::chrono::seconds(1)),
                  kLastSecond);
}

}  // namespace

void TimelineRecorder::Top::Offer(const Entry& entry) {
  if (entry.rank < least_rank_.load(std::memory_order_relaxed)) return;
  const std::lock_guard guard(mutex_);
  heap_.push_back(entry);
  std::push_heap(heap_.begin(), heap_.end(), std::greater());
  if (heap_.size() <= size_) return;
  std::pop_heap(heap_.begin(), heap_.end(), std::greater());
  heap_.pop_back();
  least_rank_.store(heap_.front().rank + 1, std::memory_order_relaxed);
}

TimelineRecorder::TimelineRecorder(int clients)
    : clients_(static_cast<size_t>(clients)),
      by_second_({.limit = kLastSecond + 1, .initial = 1}, "timeline"),
      uniform_(kUniformSamples),
      slowest_(kSlowestSamples) {}

void TimelineRecorder::CloseSecond(Client& client) {
  by_second_.MakeRoomFor(client.second);
  by_second_[client.second] += std::exchange(client.in_that_second, 0);
}

void TimelineRecorder::Add(const CompletedTransaction& transaction) {
  Client& client = clients_[static_cast<size_t>(transaction.client)];
  if (const size_t second = SecondOf(transaction.finished);
      second != client.second) {
    CloseSecond(client);
    client.second = second;
  }
  ++client.in_that_second;
  const auto latency = static_cast<uint64_t>(transaction.latency.count());
  client.latencies.Record(latency);
  Top::Entry entry = {latency, transaction.finished.count(), transaction.client,
                      transaction.latency.count()};
  slowest_.Offer(entry);
  entry.rank =
      Random(transaction.number, static_cast<uint64_t>(transaction.client))
          .Next() >>
      1;
  uniform_.Offer(entry);
}

Timeline TimelineRecorder::Finish(std::chrono::nanoseconds length) {
  Timeline timeline;
  Histogram latencies;
  for (Client& client : clients_) {
    CloseSecond(client);
    latencies.Merge(client.latencies);
  }
  timeline.latency = Summarize(latencies);

  const size_t last = SecondOf(length);
  size_t step = 1;
  while (last / step >= kMostSteps) step *= 2;
  timeline.step_seconds = static_cast<double>(step);
  timeline.transactions.resize(last / step + 1);
  for (size_t second = 0; second <= last; ++second) {
    if (!by_second_.HasRoomFor(second)) continue;
    timeline.transactions[second / step] += by_second_[second];
  }

  std::set<std::tuple<int64_t, int, int64_t>> samples;
  for (const Top* top : {&uniform_, &slowest_}) {
    for (const Top::Entry& one : top->entries())
      samples.emplace(one.finished_ns, one.client, one.latency_ns);
  }
  for (const auto& [finished_ns, client, latency_ns] : samples) {
    timeline.latency_samples.push_back({static_cast<double>(finished_ns) / 1e9,
                                        static_cast<uint64_t>(latency_ns)});
  }
  return timeline;
}

}  // namespace lwsim::internal
