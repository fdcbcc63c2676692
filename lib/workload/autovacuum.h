// Autovacuum. Every autovacuum_naptime one worker that is free starts, and
// vacuums each table that is due and that no other has. It never analyzes.

#ifndef LWSIM_LIB_WORKLOAD_AUTOVACUUM_H_
#define LWSIM_LIB_WORKLOAD_AUTOVACUUM_H_

#include <atomic>

#include "engine/access/vacuum.h"
#include "workload/database.h"

namespace lwsim::internal {

template <Platform P>
class Autovacuum {
 public:
  Autovacuum(Server<P>& server, Database<P>& database)
      : server_(server), settings_(server.settings), database_(database) {}

  // One worker, as the backend of that number, until its latch is stopped.
  void RunWorker(int number, Latch<P>& latch) {
    const Duration start = P::Now();
    const Duration naptime = settings_.autovacuum_naptime;
    while (latch.Rest(naptime - (P::Now() - start) % naptime)) {
      const int64_t round = (P::Now() - start + naptime / 2) / naptime;
      if (last_round_.exchange(round) == round) continue;
      Backend<P> backend(server_, number);
      ++workers_;
      database_.ForEachTable([&](TableId /*id*/, Table<P>& table) {
        if (!latch.stopped() && IsDue(*table.heap))
          VacuumTable(backend, table, latch);
      });
      --workers_;
    }
  }

  uint64_t vacuums() const { return vacuums_; }

 private:
  // relation_needs_vacanalyze.
  bool IsDue(Heap<P>& heap) const {
    const auto& counts = heap.counts();
    const auto limit = [&](int64_t threshold, int64_t thousandths) {
      return threshold + counts.live * thousandths / 1000;
    };
    return heap.table().has_autovacuum &&
           (counts.dead > limit(settings_.autovacuum_vacuum_threshold,
                                settings_.autovacuum_vacuum_scale_factor) ||
            (settings_.autovacuum_vacuum_insert_threshold >= 0 &&
             counts.inserted >
                 limit(settings_.autovacuum_vacuum_insert_threshold,
                       settings_.autovacuum_vacuum_insert_scale_factor)));
  }

  void VacuumTable(Backend<P>& backend, Table<P>& table, Latch<P>& latch) {
    std::atomic<bool>& is_in_the_way = backend.locks().proc().is_in_the_way;
    is_in_the_way = false;
    const int64_t limit = settings_.autovacuum_vacuum_cost_limit > 0
                              ? settings_.autovacuum_vacuum_cost_limit
                              : 200;
    const Duration delay = settings_.autovacuum_vacuum_cost_delay;
    int64_t balance = 0;
    const auto pause = [&](int cost) {
      if (cost == 0)
        return latch.Rest(std::chrono::milliseconds(1)) && !is_in_the_way;
      P::Work(settings_.statement_cost * settings_.scan_cost_share / 1000);
      // The workers share one limit.
      if (delay > Duration() && (balance += cost) * workers_ >= limit) {
        balance = 0;
        latch.Rest(delay);
      }
      return !latch.stopped() && !is_in_the_way;
    };
    backend.Begin();
    try {
      if (IsHeld(backend.LockRelation(table.heap->table().relation,
                                      HeavyMode::kShareUpdateExclusive,
                                      /*may_wait=*/false))) {
        for (const auto& tree : table.indexes)
          backend.LockRelation(tree->index().relation,
                               HeavyMode::kRowExclusive);
        if (Vacuum<P>(backend, table, pause).Run()) ++vacuums_;
      }
    } catch (const std::bad_alloc&) {
      backend.Abort();  // Clients may be waiting for its locks.
      throw;
    }
    backend.Commit();
  }

  Server<P>& server_;
  const Settings& settings_;
  Database<P>& database_;
  std::atomic<int64_t> last_round_{0};
  std::atomic<int> workers_{0};
  std::atomic<uint64_t> vacuums_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_WORKLOAD_AUTOVACUUM_H_
