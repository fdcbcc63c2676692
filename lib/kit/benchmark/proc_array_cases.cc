// ProcArray's part of a pgbench transaction, with nothing in between. So the
// lock is far hotter than in a server, and fewer transactions overlap.

#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "kit/benchmark/cases.h"
#include "lwsim/proc_array.h"

namespace lwsim::internal {
namespace {

constexpr int kIdleBackends = 1000;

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
      : writes_(shape.writes),
        array_(ProcArray<P>::Create(OptionsOf(shape, threads, stats)).value()) {
    for (int i = 0; i < threads + shape.idle_backends; ++i) {
      backends_.push_back({array_->Connect().value()});
    }
  }

  auto Connect(int thread) {
    return [this, &backend = backends_[static_cast<size_t>(thread)].backend] {
      writes_ ? TpcbLike(backend) : SelectOnly(backend);
    };
  }

 private:
  struct alignas(128) Padded {
    Backend backend;
  };

  // Parsing and execution have a snapshot each.
  static const Snapshot& BeginStatement(Backend& backend) {
    backend.ReleaseSnapshots();
    backend.TakeSnapshot();
    backend.ReleaseSnapshots();
    return backend.TakeSnapshot();
  }

  static void SelectOnly(Backend& backend) {
    BeginStatement(backend);
    backend.EndTransaction();
  }

  void TpcbLike(Backend& backend) {
    BeginStatement(backend);
    const Xid xid = backend.AssignXid().value();
    BeginStatement(backend);
    // Tellers and branches: each meets a row from just before its snapshot.
    for (int update = 0; update < 2; ++update) {
      benchmark::DoNotOptimize(
          backend.IsInProgress(BeginStatement(backend).xmax - 1));
    }
    BeginStatement(backend);
    backend.EndTransaction();
    // Vacuum's part, without which a long run would reach wraparound.
    if (xid % (1 << 28) == 1 << 27)
      array_->SetOldestUnfrozenXid(array_->OldestXmin());
  }

  const bool writes_;
  const std::unique_ptr<ProcArray<P>> array_;
  std::vector<Padded> backends_;
};

// Each remedy alone, on the load that it is meant for, and then all together.
void RegisterProcArrayVariants(CasePlan plan) {
  plan.native_threads = {1, 8, 80};
  plan.simulated_threads = {8, 80};
  const auto add = [&](const char* name, const ProcArrayShape& shape) {
    RegisterLoad<ProcArrayLoad>(plan, std::string("ProcArray/") + name, shape);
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
  RegisterLoad<ProcArrayLoad>(plan, "ProcArray/ReadWrite",
                              ProcArrayShape{.design = plan.design});
  RegisterLoad<ProcArrayLoad>(
      plan, "ProcArray/ReadOnly",
      ProcArrayShape{.design = plan.design, .writes = false});
  RegisterLoad<ProcArrayLoad>(
      plan, "ProcArray/IdleBackends",
      ProcArrayShape{.design = plan.design, .idle_backends = kIdleBackends});
  // A user's design is compared on the three above.
  if (plan.design.name().empty()) RegisterProcArrayVariants(plan);
}

}  // namespace lwsim::internal
