// Robert Haas, "write scalability", pgsql-hackers, July 2011: pgbench at scale
// 100 for five minutes on a 32-core machine.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_HAAS_2011_H_
#define LWSIM_LIB_STUDIES_VALIDATION_HAAS_2011_H_

#include <array>
#include <string_view>
#include <vector>

#include "lwsim/result.h"
#include "studies/validation/validation.h"

namespace lwsim::internal {

struct StudyCell {
  // The study's letter: 'p'ermanent, 'u'nlogged, or 'h' for unlogged with no
  // commit records.
  char tables;
  int clients;
  double tps;  // The median of three runs.
};

// clang-format off
inline constexpr std::array<StudyCell, 12> kStudyCells = {{
    {'u', 1, 671.3}, {'u', 8, 4087.7}, {'u', 32, 8956.3},  {'u', 80, 7266.8},
    {'p', 1, 635.0}, {'p', 8, 3883.9}, {'p', 32, 5738.1},  {'p', 80, 4917.1},
    {'h', 1, 704.0}, {'h', 8, 5126.2}, {'h', 32, 10621.1}, {'h', 80, 7556.4}}};
// clang-format on

// Requires that there is such a cell.
const StudyCell& StudyCellOf(char tables, int clients);

// After so many transactions, CLOG misses as often as it does on average in a
// whole run of 32 clients.
inline constexpr int kStudyAge = 520'000;

// Whether a fit may see the cell.
constexpr bool IsFitted(const StudyCell& cell) {
  return cell.tables == 'u' ? cell.clients != 8
                            : cell.tables == 'p' && cell.clients == 32;
}

// The study's run on opteron-32, or a short window of it. A window cannot stand
// for permanent tables, whose rate swings with the checkpoints.
RunOptions StudyRun(const StudyCell& cell);
RunOptions StudyWindow(const StudyCell& cell);

// Its tps and, if the study has a profile that may be this cell's, its locks.
std::vector<Comparison> CompareWithStudy(const StudyCell& cell,
                                         const Result& result);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_HAAS_2011_H_
