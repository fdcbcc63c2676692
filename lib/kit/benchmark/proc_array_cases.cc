// ProcArray's part of a pgbench transaction, with nothing in between. So the
// lock is far hotter than in a server, and fewer transactions overlap.

#include <vector>

#include "benchmark/benchmark.h"
#include "kit/benchmark/cases.h"
#include "lwsim/proc_array.h"

namespace lwsim::internal {
namespace {

struct Shape {
  LockDesign design;
  bool writes = true;
  int idle_backends = 0;  // They take no lock, but every snapshot scans them.
};

template <Platform P>
class ProcArrayLoad {
  using Backend = typename ProcArray<P>::Backend;

 public:
  ProcArrayLoad(LockStats& stats, int threads, const Shape& shape)
      : writes_(shape.writes),
        array_(
            ProcArray<P>::Create({.max_backends = threads + shape.idle_backends,
                                  .lock = shape.design,
                                  .stats = &stats})
                .value()) {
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

}  // namespace

void RegisterProcArrayCases(const CasePlan& plan) {
  RegisterLoad<ProcArrayLoad>(plan, "ProcArray/ReadWrite",
                              Shape{.design = plan.design});
  RegisterLoad<ProcArrayLoad>(plan, "ProcArray/ReadOnly",
                              Shape{.design = plan.design, .writes = false});
  RegisterLoad<ProcArrayLoad>(
      plan, "ProcArray/IdleBackends",
      Shape{.design = plan.design, .idle_backends = 1000});
}

}  // namespace lwsim::internal
