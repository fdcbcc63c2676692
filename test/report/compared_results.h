// Small results with round figures, and `lwsim compare` without the files.

#ifndef LWSIM_TEST_REPORT_COMPARED_RESULTS_H_
#define LWSIM_TEST_REPORT_COMPARED_RESULTS_H_

#include <set>
#include <string>
#include <vector>

#include "report/compare/compare.h"
#include "report/compare/compare_sides.h"
#include "stats/totals.h"
#include "test_support.h"

namespace lwsim::test {

inline Result Simulated(uint64_t seed, double tps, uint64_t blk,
                        int clients = 8) {
  Result result;
  result.source = "simulated";
  result.config = {
      .clients = clients, .seconds = 1, .random_seed = seed, .on = "xeon-64"};
  result.cores = 64;
  result.transactions = 1000;
  result.tps = tps;
  result.locks = {{"XactSLRU", "CLogControlLock", 9000, 1000, blk}};
  return result;
}

inline Result Sums(const char* title, std::vector<LockCounts> locks) {
  Result result;
  result.source = "log";
  result.title = title;
  result.config = internal::UnknownConfig();
  result.locks = std::move(locks);
  return result;
}

// What pgbench prints at the end of a run: no locks.
inline Result PgbenchAlone(const char* title, int clients, double tps) {
  Result result = Sums(title, {});
  result.config.clients = clients;
  result.transactions = static_cast<uint64_t>(60 * tps);
  result.tps = tps;
  return result;
}

inline std::string Compare(const internal::Side& a, const internal::Side& b,
                           const std::set<std::string>& chosen = {}) {
  const auto pairing = internal::PairCases(a, b, chosen, /*pool=*/false);
  if (!pairing.ok()) return ErrorOf(pairing);
  std::string text = internal::FormatComparisons(pairing->pairs, {chosen});
  for (const std::string& note : pairing->notes) text += note;
  return text;
}

inline std::string Compare(const std::vector<Result>& a,
                           const std::vector<Result>& b) {
  return Compare({"a", a}, {"b", b});
}

inline std::string CompareWithin(const std::vector<Result>& file,
                                 const std::set<std::string>& chosen = {}) {
  return Compare({"f", file}, {"f", file}, chosen);
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_REPORT_COMPARED_RESULTS_H_
