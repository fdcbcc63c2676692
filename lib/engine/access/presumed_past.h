// A steady run cannot age a table of millions of pages one by one. Left as they
// were loaded, each would log an image and have no room for a HOT update, which
// on a server that has run for an hour few do. So a page that the run changes
// for the first time is presumed to have had the same workload for long:
//
//  1. It has lost a row to another page, and so has room for one.
//  2. Its last change left a dead tuple to prune, with an XID that nobody has
//     yet looked up. That XID is as old as the wait between two changes.
//  3. It needs an image as often as a change does over a checkpoint's cycle.
//
// All follow from the rates that the run itself shows, as if changes fell
// evenly on a relation's pages.

#ifndef LWSIM_LIB_ENGINE_ACCESS_PRESUMED_PAST_H_
#define LWSIM_LIB_ENGINE_ACCESS_PRESUMED_PAST_H_

#include <atomic>
#include <cstdint>
#include <deque>

#include "config/settings.h"
#include "engine/storage/page.h"
#include "lwsim/xid.h"

namespace lwsim::internal {

// No part of the server, so it is in std::atomic. Add and Revise must not
// overlap themselves or each other; the rest is thread-safe.
class PresumedPast {
 public:
  class Relation {
   public:
    explicit Relation(Block pages) : pages_(pages) {}

    // The LSN of a page that is about to be changed for the first time.
    Lsn NoteFirstChange(Block block);
    // Of the XID that last changed it.
    uint32_t AgeOf(Block block) const;

   private:
    friend PresumedPast;

    double Changes() const;

    const double pages_;
    std::atomic<uint64_t> first_changes_{0};
    std::atomic<uint64_t> images_{0};
    std::atomic<double> image_chance_{0};
    std::atomic<double> mean_age_{0};
  };

  // Since the load.
  struct Totals {
    uint64_t transactions = 0;
    uint64_t xids = 0;
    uint64_t wal_bytes = 0;
    double tps = 0;  // Of late.
  };

  explicit PresumedPast(const Settings& settings) : settings_(settings) {}

  Relation& Add(Block pages) { return relations_.emplace_back(pages); }
  void Revise(const Totals& totals);

  uint64_t FirstChanges() const;
  double ShareWithImages() const;

 private:
  uint64_t Images() const;

  const Settings& settings_;
  std::deque<Relation> relations_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_ACCESS_PRESUMED_PAST_H_
