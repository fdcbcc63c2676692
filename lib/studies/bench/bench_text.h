#ifndef LWSIM_LIB_STUDIES_BENCH_BENCH_TEXT_H_
#define LWSIM_LIB_STUDIES_BENCH_BENCH_TEXT_H_

#include <span>
#include <string>

#include "studies/bench/lock_bench.h"

namespace lwsim::internal {

struct BenchRow {
  std::string lock;
  BenchPoint point;
  BenchFigures figures;
};

// The rows must be of one machine, with each lock's together and in one order.
std::string BenchTables(std::span<const BenchRow> rows);

std::string BenchCsv(std::span<const BenchRow> rows);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_BENCH_BENCH_TEXT_H_
