// ProcArray's part of a pgbench transaction. A statement is only a short pause,
// so the lock is hotter than in a server.

#include <chrono>
#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "kit/benchmark/cases.h"
#include "kit/benchmark/flags.h"
#include "lwsim/proc_array.h"

namespace lwsim::internal {
namespace {

constexpr int kIdleBackends = 1000;
// With much less, a thread that is awake takes the lock again before the one
// that it woke can run, and all the others sleep through the case.
constexpr std::chrono::microseconds kStatementThink(20);
// Idle backends make each snapshot, and so each hold, many times longer.
constexpr std::chrono::microseconds kIdleStatementThink(200);

struct ProcArrayShape {
  LockDesign design = {};
  bool writes = true;
  int idle_backends = 0;  // They take no lock, but every snapshot scans them.
  ProcArrayOptions switches = {};
};

ProcArrayOptions OptionsOf(const ProcArrayShape& shape, int threads,
                           LockStats& stats) {
  ProcArrayOptions options = shape.switches;
  options.max_backends = threads + shape.idle_backends;
  options.lock = shape.design;
  options.stats = &stats;
  return options;
}

template <Platform P>
class ProcArrayLoad {
  using Backend = typename ProcArray<P>::Backend;

 public:
  ProcArrayLoad(LockStats& stats, int threads, const ProcArrayShape& shape)
      : writes_(shape.writes ? BenchmarkFlags::Get().writes.value_or(kAllWrites)
                             : kNoWrites),
        think_(BenchmarkFlags::Get().think.value_or(
            shape.idle_backends > 0 ? kIdleStatementThink : kStatementThink)),
        array_(ProcArray<P>::Create(OptionsOf(shape, threads, stats)).value()) {
    for (int i = 0; i < threads + shape.idle_backends; ++i) {
      backends_.push_back({array_->Connect().value()});
    }
  }

  auto Connect(int thread) {
    return [this, &backend = backends_[static_cast<size_t>(thread)].backend,
            random = Random(1, static_cast<uint64_t>(thread))]() mutable {
      writes_.Draw(random) ? TpcbLike(backend, random)
                           : SelectOnly(backend, random);
    };
  }

 private:
  struct alignas(128) Padded {
    Backend backend;
  };

  // Parsing and execution have a snapshot each.
  const Snapshot& BeginStatement(Backend& backend, Random& random) const {
    Think<P>(think_, random);
    backend.ReleaseSnapshots();
    backend.TakeSnapshot();
    backend.ReleaseSnapshots();
    return backend.TakeSnapshot();
  }

  void SelectOnly(Backend& backend, Random& random) const {
    BeginStatement(backend, random);
    backend.EndTransaction();
  }

  void TpcbLike(Backend& backend, Random& random) {
    BeginStatement(backend, random);
    const Xid xid = backend.AssignXid().value();
    BeginStatement(backend, random);
    // Tellers and branches: each meets a row from just before its snapshot.
    for (int update = 0; update < 2; ++update) {
      benchmark::DoNotOptimize(
          backend.IsInProgress(BeginStatement(backend, random).xmax - 1));
    }
    BeginStatement(backend, random);
    backend.EndTransaction();
    // Vacuum's part, without which a long run would reach wraparound.
    if (xid % (1 << 28) == 1 << 27)
      array_->SetOldestUnfrozenXid(array_->OldestXmin());
  }

  const Share writes_;
  const std::chrono::nanoseconds think_;
  const std::unique_ptr<ProcArray<P>> array_;
  std::vector<Padded> backends_;
};

void RegisterProcArrayCase(CasePlan plan, const std::string& name,
                           ProcArrayShape shape) {
  // So that each thread still makes a few dozen steps.
  if (shape.idle_backends > 0) plan.simulated_length *= 5;
  shape.design = plan.design;
  RegisterLoad<ProcArrayLoad>(plan, "ProcArray/" + name, shape);
}

// Each remedy alone, on the load that it is meant for, and then all together.
void RegisterProcArrayVariants(CasePlan plan) {
  plan.native_threads = {1, 8, 80};
  plan.simulated_threads = {8, 80};
  const auto add = [&](const char* name, const ProcArrayShape& shape) {
    RegisterProcArrayCase(plan, name, shape);
  };
  const ProcArrayOptions pgxact = {.layout = ProcArrayLayout::kPgxact};
  const ProcArrayOptions dense = {.layout = ProcArrayLayout::kDense};
  add("Pgxact", {.switches = pgxact});
  add("Dense", {.switches = dense});
  add("GroupClear", {.switches = {.group_clear = true}});
  add("SnapshotReuse", {.switches = {.snapshot_reuse = true}});
  add("AllRemedies", {.switches = {.layout = ProcArrayLayout::kDense,
                                   .group_clear = true,
                                   .snapshot_reuse = true,
                                   .remember_ended = true}});
  add("ReadOnlyReuse", {.writes = false, .switches = {.snapshot_reuse = true}});
  add("IdlePgxact", {.idle_backends = kIdleBackends, .switches = pgxact});
  add("IdleDense", {.idle_backends = kIdleBackends, .switches = dense});
}

}  // namespace

void RegisterProcArrayCases(const CasePlan& plan) {
  RegisterProcArrayCase(plan, "ReadWrite", {});
  RegisterProcArrayCase(plan, "ReadOnly", {.writes = false});
  RegisterProcArrayCase(plan, "IdleBackends", {.idle_backends = kIdleBackends});
  // A user's design is compared on the three above.
  if (plan.design.name().empty()) RegisterProcArrayVariants(plan);
}

}  // namespace lwsim::internal
