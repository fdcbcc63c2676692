#include "studies/bench/bench_text.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/csv.h"
#include "report/text/text_table.h"

namespace lwsim::internal {
namespace {

std::string TimeOf(std::chrono::nanoseconds time) {
  return FormatQuantity(time.count(), kTimeUnits);
}

double ShareOfWrites(const LockMix& mix) {
  return static_cast<double>(mix.writes.part) / mix.writes.whole;
}

template <class Cell>
std::string TableOf(const char* title, std::span<const BenchRow> rows,
                    Cell cell) {
  TextRows table = {{"  threads"}};
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].point.threads == rows[0].point.threads)
      table.push_back({"  " + Printable(rows[i].lock, 40)});
    if (table.size() == 2)
      table[0].push_back(absl::StrCat(rows[i].point.threads));
    table.back().push_back(cell(rows[i].figures));
  }
  return absl::StrCat("\n", title, "\n", FormatTable(table));
}

}  // namespace

std::string BenchTables(std::span<const BenchRow> rows) {
  const BenchPoint& point = rows.front().point;
  std::string text = Wrapped(
      "",
      absl::StrFormat(
          "%s, for %s each. %.3g%% of the holds are exclusive; each lasts %s, "
          "with about %s between.",
          point.on == "native" ? "Measured on real threads"
                               : "Simulated on " + Printable(point.on, 200),
          TimeOf(point.length), 100 * ShareOfWrites(point.mix),
          TimeOf(point.mix.hold), TimeOf(point.mix.think)));
  text += TableOf("Throughput, in millions of acquisitions a second", rows,
                  [](const BenchFigures& one) {
                    return absl::StrFormat("%.3f", one.per_second / 1e6);
                  });
  text += TableOf("Fairness: 1 if all threads got in as often", rows,
                  [](const BenchFigures& one) {
                    return absl::StrFormat("%.2f", one.fairness);
                  });
  for (const LockMode mode : {kExclusive, kShared}) {
    if (point.mix.writes.part == (mode == kShared ? point.mix.writes.whole : 0))
      continue;
    text += TableOf(
        mode == kShared ? "Worst wait of a reader, in us"
                        : "Worst wait of a writer, in us",
        rows, [mode](const BenchFigures& one) -> std::string {
          if (!one.worst_wait[mode]) return "-";
          return absl::StrFormat(
              "%.1f", static_cast<double>(one.worst_wait[mode]->count()) / 1e3);
        });
  }
  return text;
}

std::string BenchCsv(std::span<const BenchRow> rows) {
  std::string text =
      "lock,source,on,threads,writes,hold_ns,think_ns,length_ns,"
      "acquisitions_per_second,fairness,worst_exclusive_wait_ns,"
      "worst_shared_wait_ns\n";
  for (const auto& [lock, point, figures] : rows) {
    const auto wait = [&worst = figures.worst_wait](LockMode mode) {
      return worst[mode] ? absl::StrCat(worst[mode]->count()) : "";
    };
    absl::StrAppendFormat(
        &text, "%s,%s,%s,%d,%.6g,%d,%d,%d,%.0f,%.4f,%s,%s\n", CsvCell(lock),
        point.on == "native" ? "native" : "simulated", CsvCell(point.on),
        point.threads, ShareOfWrites(point.mix), point.mix.hold.count(),
        point.mix.think.count(), point.length.count(), figures.per_second,
        figures.fairness, wait(kExclusive), wait(kShared));
  }
  return text;
}

}  // namespace lwsim::internal
