// Sorts results into those that repeat one another and those that differ.

#ifndef LWSIM_LIB_REPORT_CASES_H_
#define LWSIM_LIB_REPORT_CASES_H_

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lwsim/result.h"

namespace lwsim::internal {

struct Spread {
  double mean = 0;
  double least = 0;
  double greatest = 0;
};

// Runs that differ in no more than their seed and fit, or logs that repeat one
// another.
struct Case {
  using Figure = std::function<std::optional<double>(const Result&)>;

  // Over the runs that have the figure, if any has.
  std::optional<Spread> SpreadOf(const Figure& figure) const;

  const Result& first() const { return *runs.front(); }
  // A log, or a result that was stored before runs said, is taken to be.
  bool IsSettled() const;
  bool IsSimulated() const { return first().source == "simulated"; }

  // What sets it apart from the other cases: `series` leaves out the clients.
  std::string name;
  std::string series;
  int clients = 0;                  // 0 if a log does not say.
  std::vector<const Result*> runs;  // By seed and fit.
  size_t copies = 0;                // Of those runs. They are left out.
};

// One figure of the latency. pgbench's summary, for one, has only the mean.
Case::Figure LatencyInMs(uint64_t TimeSummary::*figure);

// Its seed, its fit and its main figures. Two results of one case that have the
// same are one result twice, and the second is no evidence of a range.
std::string FingerprintOf(const Result& result);

// Those of all its runs, with one in place of those that each name a fit.
std::vector<std::string> NotesOf(const Case& one);

struct Cases {
  std::string common;  // What all the runs share.
  // By series, in the order of their first results, and then by clients.
  std::vector<Case> all;
};

// Servers' logs under one heading repeat one another if they are from one file.
// From several, they may only share a name.
enum class SameHeading { kKeptApart, kRepeats };

// `chosen` has the settings that any run was given. The others follow from its
// server and machine, and would only lengthen the names. The cases point into
// `results`.
Cases GroupIntoCases(std::span<const Result> results,
                     const std::set<std::string>& chosen,
                     SameHeading logs = SameHeading::kKeptApart);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_REPORT_CASES_H_
