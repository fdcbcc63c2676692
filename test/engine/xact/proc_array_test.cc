#include "lwsim/proc_array.h"

#include <optional>
#include <set>

#include "engine/structure_loads.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using Array = ProcArray<Native>;

// The model numbers transactions from 0, and never wraps around.
class ProcArrayModel
    : public ::testing::TestWithParam<std::tuple<Xid, ProcArrayLayout, bool>> {
 protected:
  struct Client {
    std::optional<Array::Backend> backend;
    std::optional<size_t> transaction;
    std::optional<size_t> oldest_seen;  // By the first snapshot that it holds.
  };

  size_t OldestRunning() const {
    return running_.empty() ? xids_.size() : *running_.begin();
  }
  Xid XidOf(size_t transaction) const {
    return transaction < xids_.size() ? xids_[transaction] : array_->NextXid();
  }

  void End(Client& client) {
    if (client.transaction) running_.erase(*client.transaction);
    client.transaction.reset();
    client.oldest_seen.reset();
  }

  void Assign(Client& client, Array::Backend& backend) {
    const Xid xid = backend.AssignXid().value();
    if (!client.transaction) {
      client.transaction = xids_.size();
      running_.insert(xids_.size());
      xids_.push_back(xid);
    }
    ASSERT_GE(xid, kFirstNormalXid);
    ASSERT_EQ(xid, xids_[*client.transaction]);
  }

  void CheckSnapshot(Client& client, Array::Backend& backend) {
    const Snapshot& snapshot = backend.TakeSnapshot();
    if (!client.oldest_seen) client.oldest_seen = OldestRunning();
    for (size_t i = xids_.size() - std::min<size_t>(xids_.size(), 60);
         i < xids_.size(); ++i) {
      ASSERT_EQ(backend.IsInProgress(xids_[i]), running_.contains(i));
      if (i == client.transaction) continue;
      ASSERT_EQ(snapshot.IsRunning(xids_[i]), running_.contains(i));
    }
    ASSERT_TRUE(snapshot.IsRunning(array_->NextXid()));
    size_t horizon = OldestRunning();
    for (const Client& other : clients_) {
      horizon = std::min(horizon, other.oldest_seen.value_or(horizon));
    }
    ASSERT_EQ(array_->OldestXmin(), XidOf(horizon));
    ASSERT_FALSE(backend.IsRemovable(XidOf(horizon)));
    ASSERT_FALSE(XidPrecedes(XidOf(horizon), snapshot.global_xmin));
    if (horizon > 0 && backend.IsRemovable(XidOf(horizon - 1))) ++exact_;
    if (layout_ != ProcArrayLayout::kDense && !has_switches_) {
      ASSERT_EQ(snapshot.global_xmin, XidOf(horizon));
    }
  }

  const Xid first_xid_ = std::get<0>(GetParam());
  const ProcArrayLayout layout_ = std::get<1>(GetParam());
  const bool has_switches_ = std::get<2>(GetParam());
  const std::unique_ptr<Array> array_ =
      Array::Create({.max_backends = 6,
                     .first_xid = first_xid_,
                     .layout = layout_,
                     .group_clear = has_switches_,
                     .snapshot_reuse = has_switches_,
                     .remember_ended = has_switches_})
          .value();
  int exact_ = 0;  // How often a backend knew the true horizon.
  std::array<Client, 6> clients_;
  std::vector<Xid> xids_;
  std::set<size_t> running_;
};

TEST_P(ProcArrayModel, AgreesOverRandomOperations) {
  internal::Random random(first_xid_, 0);
  for (int step = 0; step < 3000 && !HasFailure(); ++step) {
    Client& client = clients_[random.Below(clients_.size())];
    if (!client.backend) client.backend = array_->Connect().value();
    Array::Backend& backend = *client.backend;
    const uint32_t dice = random.Below(20);
    if (dice < 6) {
      Assign(client, backend);
    } else if (dice < 12) {
      CheckSnapshot(client, backend);
    } else if (dice < 14) {
      backend.ReleaseSnapshots();
      client.oldest_seen.reset();
    } else if (dice < 19) {
      backend.EndTransaction();
      End(client);
    } else {
      client.backend.reset();
      End(client);
    }
  }
  EXPECT_GT(xids_.size(), 300);
  EXPECT_GT(exact_, 500);
}

INSTANTIATE_TEST_SUITE_P(
    Variants, ProcArrayModel,
    ::testing::Combine(::testing::Values(3, (1U << 31) - 200, ~0U - 200),
                       ::testing::Values(ProcArrayLayout::kPgproc,
                                         ProcArrayLayout::kPgxact,
                                         ProcArrayLayout::kDense),
                       ::testing::Bool()));

TEST(ProcArray, EveryCombinationWorksOnRealThreads) {
  uint64_t followers = 0;
  for (int variant = 0; variant < kProcArrayVariants; ++variant) {
    SCOPED_TRACE(variant);
    ProcArrayOptions options = ProcArrayVariant(variant);
    options.lock = LockDesign::Of<ReluctantLock>("Reluctant");
    followers += LoadProcArray<Native>(options, 4, 150);
  }
  EXPECT_GT(followers, 0);
}

TEST(ProcArray, TakesItsLocksWhereTheServerDoes) {
  LockStats stats;
  const auto array = Array::Create({.stats = &stats}).value();
  Array::Backend backend = array->Connect().value();  // Exclusive.
  backend.TakeSnapshot();                             // Shared.
  backend.EndTransaction();                           // None, with no XID.
  const Xid xid = backend.AssignXid().value();
  EXPECT_TRUE(backend.IsInProgress(xid));   // None: its own.
  backend.EndTransaction();                 // Exclusive.
  EXPECT_FALSE(backend.IsInProgress(xid));  // Shared.
  backend.TakeSnapshot();                   // Shared.
  EXPECT_FALSE(backend.IsInProgress(xid));  // None: before the snapshot.
  EXPECT_EQ(
      stats.ToString(),
      "lwlock 3: shacq 0 exacq 1 blk 0\nlwlock 4: shacq 3 exacq 2 blk 0\n");
}

TEST(ProcArray, TheLaterServersTakeTheirsWhereTheyDo) {
  LockStats stats;
  const auto array = Array::Create({.stats = &stats,
                                    .layout = ProcArrayLayout::kDense,
                                    .group_clear = true,
                                    .snapshot_reuse = true,
                                    .remember_ended = true})
                         .value();
  Array::Backend backend = array->Connect().value();  // Both, exclusive.
  backend.TakeSnapshot();                             // Shared,
  backend.TakeSnapshot();                             // also when it is reused.
  const Xid xid = backend.AssignXid().value();
  backend.EndTransaction();                 // Conditional, and so not counted.
  EXPECT_FALSE(backend.IsInProgress(xid));  // Shared.
  EXPECT_FALSE(backend.IsInProgress(xid));  // None: remembered.
  EXPECT_EQ(
      stats.ToString(),
      "lwlock 3: shacq 0 exacq 2 blk 0\nlwlock 4: shacq 3 exacq 1 blk 0\n");
  EXPECT_EQ(stats.Total("ProcArray").uncounted_exacq, 1);
}

TEST(ProcArray, ADenseHorizonIsComputedOnlyBetweenTheBoundsAndOncePerXmin) {
  LockStats stats;
  const auto array =
      Array::Create({.stats = &stats, .layout = ProcArrayLayout::kDense})
          .value();
  Array::Backend pruner = array->Connect().value();
  Array::Backend reader = array->Connect().value();
  const auto commit = [&] {
    const Xid xid = pruner.AssignXid().value();
    pruner.EndTransaction();
    pruner.TakeSnapshot();
    return xid;
  };
  const auto answer_and_scans = [&](Xid xid) {
    const uint64_t before = stats.Total("ProcArray").shacq;
    const bool answer = pruner.IsRemovable(xid);
    return std::pair<bool, int>(answer,
                                stats.Total("ProcArray").shacq - before);
  };
  EXPECT_EQ(answer_and_scans(kFirstNormalXid), std::pair(false, 0));
  const Xid older = commit();
  reader.TakeSnapshot();
  const Xid newer = commit();
  EXPECT_EQ(answer_and_scans(newer + 1), std::pair(false, 0));
  EXPECT_EQ(answer_and_scans(newer), std::pair(false, 1));
  EXPECT_EQ(answer_and_scans(older), std::pair(true, 0));
  reader.ReleaseSnapshots();
  pruner.TakeSnapshot();
  EXPECT_EQ(answer_and_scans(newer), std::pair(false, 0));
  commit();
  EXPECT_EQ(answer_and_scans(older), std::pair(true, 0));
  EXPECT_EQ(answer_and_scans(newer), std::pair(true, 1));
}

TEST(ProcArray, RefusesXidsNearWraparoundUntilOldOnesAreFrozen) {
  const auto array = Array::Create({.first_xid = 3'000'000'000}).value();
  Array::Backend backend = array->Connect().value();
  array->SetOldestUnfrozenXid(3'000'000'000 - (1U << 31) + 500'000);
  EXPECT_THAT(ErrorOf(backend.AssignXid()), HasSubstr("wraparound"));
  array->SetOldestUnfrozenXid(2'000'000'000);
  EXPECT_OK(backend.AssignXid());
}

TEST(ProcArray, NamesItsLimits) {
  EXPECT_THAT(ErrorOf(Array::Create({.max_backends = 0})),
              HasSubstr("max_backends"));
  EXPECT_THAT(
      ErrorOf(Array::Create({.lock = LockDesign::Of<LockWithoutTry>("Mine"),
                             .group_clear = true})),
      AllOf(HasSubstr("INVALID_ARGUMENT"),
            HasSubstr("group_clear needs try_lock"), HasSubstr("Mine")));
  const auto array = Array::Create({.max_backends = 1}).value();
  const auto only = array->Connect();
  EXPECT_THAT(ErrorOf(array->Connect()), HasSubstr("too many backends"));
}

}  // namespace
}  // namespace lwsim::test
