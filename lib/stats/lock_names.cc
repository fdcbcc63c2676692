// The tables follow lwlock.h, lwlocknames.txt and the registration of
// tranches, as each was released.

#include "stats/lock_names.h"

#include <map>
#include <span>

#include "absl/strings/ascii.h"

namespace lwsim::internal {
namespace {

constexpr int kRenaming = 1300;  // Since when a label is the name.
constexpr int kStill = 10000;

struct SingleLock {
  std::string_view name;
  std::string_view old_label;
  int since = 0;
  int until = kStill;  // The first release without it.
};

// Those that a release had, in this order, have the ids from 0.
constexpr SingleLock kSingleLocks[] = {
    {"BufFreelist", "BufFreelistLock", 0, 950},
    {kUnassignedLock, kUnassignedLock, 950},
    {"ShmemIndex", "ShmemIndexLock"},
    {"OidGen", "OidGenLock"},
    {"XidGen", "XidGenLock"},
    {"ProcArray", "ProcArrayLock"},
    {"SInval", "SInvalLock", 0, 840},
    {"FreeSpace", "FreeSpaceLock", 0, 840},
    {"SInvalRead", "SInvalReadLock", 840},
    {"SInvalWrite", "SInvalWriteLock", 840},
    {"WALInsert", "WALInsertLock", 0, 940},
    {"WALBufMapping", "WALBufMappingLock", 940},
    {"WALWrite", "WALWriteLock"},
    {"ControlFile", "ControlFileLock"},
    {"Checkpoint", "CheckpointLock"},
    {"CheckpointStart", "CheckpointStartLock", 0, 830},
    {"XactSLRU", "CLogControlLock"},
    {"SubtransSLRU", "SubtransControlLock"},
    {"MultiXactGen", "MultiXactGenLock"},
    {"MultiXactOffsetSLRU", "MultiXactOffsetControlLock"},
    {"MultiXactMemberSLRU", "MultiXactMemberControlLock"},
    {"RelCacheInit", "RelCacheInitLock"},
    {"CheckpointerComm", "BgWriterCommLock", 0, 920},
    {"CheckpointerComm", "CheckpointerCommLock", 920},
    {"TwoPhaseState", "TwoPhaseStateLock"},
    {"TablespaceCreate", "TablespaceCreateLock"},
    {"BtreeVacuum", "BtreeVacuumLock"},
    {"AddinShmemInit", "AddinShmemInitLock"},
    {"Autovacuum", "AutovacuumLock", 830},
    {"AutovacuumSchedule", "AutovacuumScheduleLock", 830},
    {"SyncScan", "SyncScanLock", 830},
    {"RelationMapping", "RelationMappingLock", 900},
    {"NotifySLRU", "AsyncCtlLock", 900},
    {"NotifyQueue", "AsyncQueueLock", 900},
    {"SerializableXactHash", "SerializableXactHashLock", 910},
    {"SerializableFinishedList", "SerializableFinishedListLock", 910},
    {"SerializablePredicateList", "SerializablePredicateLockListLock", 910},
    {"SerialSLRU", "OldSerXidLock", 910},
    {"SyncRep", "SyncRepLock", 910},
    {"BackgroundWorker", "BackgroundWorkerLock", 940},
    {"DynamicSharedMemoryControl", "DynamicSharedMemoryControlLock", 940},
    {"AutoFile", "AutoFileLock", 940},
    {"ReplicationSlotAllocation", "ReplicationSlotAllocationLock", 940},
    {"ReplicationSlotControl", "ReplicationSlotControlLock", 940},
    {"CommitTsSLRU", "CommitTsControlLock", 950},
    {"CommitTs", "CommitTsLock", 950},
    {"ReplicationOrigin", "ReplicationOriginLock", 950},
    {"MultiXactTruncation", "MultiXactTruncationLock", 950},
    {"OldSnapshotTimeMap", "OldSnapshotTimeMapLock", 960}};

// These came after ids were last printed.
constexpr SingleLock kUnnumberedLocks[] = {
    {"BackendRandom", "BackendRandomLock"},
    {"LogicalRepWorker", "LogicalRepWorkerLock"},
    {"XactTruncation", "CLogTruncationLock"},
    {"WrapLimitsVacuum", "WrapLimitsVacuumLock"},
    {"NotifyQueueTail", "NotifyQueueTailLock"}};

struct LockArrayName {
  std::string_view name;
  std::string_view tranche;         // From 9.6 to 12.
  std::string_view old_label = {};  // Before, where it had one.
  int old_tranche_since = kStill;   // When that, not "main", was printed.
};

constexpr LockArrayName kLockArrays[] = {
    {"BufferMapping", "buffer_mapping", "BufMappingLock"},
    {"LockManager", "lock_manager", "LockMgrLock"},
    {"PredicateLockManager", "predicate_lock_manager", "PredicateLockMgrLock"},
    {"XactBuffer", "clog", "CLogBuffer"},
    {"CommitTsBuffer", "commit_timestamp"},
    {"SubtransBuffer", "subtrans"},
    {"MultiXactOffsetBuffer", "multixact_offset"},
    {"MultiXactMemberBuffer", "multixact_member"},
    {"BufferIO", "buffer_io"},
    {"BufferContent", "buffer_content"},
    {"SerialBuffer", "oldserxid", "OldSerXidBuffer"},
    {"LockFastPath", "proc", "BackendFastPath"},
    {"NotifyBuffer", "async", "AsyncBuffer"},
    {"WALInsert", "wal_insert", "WALInsertLocks", 940},
    {"ReplicationOriginState", "replication_origin", "ReplicationOrigins", 950},
    {"ReplicationSlotIO", "replication_slot_io"},
    {"ParallelHashJoin", "parallel_hash_join"},
    {"ParallelQueryDSA", "parallel_query_dsa"},
    {"PerSessionDSA", "session_dsa"},
    {"PerSessionRecordType", "session_record_table"},
    {"PerSessionRecordTypmod", "session_typmod_table"},
    {"SharedTupleStore", "shared_tuplestore"},
    {"SharedTidBitmap", "tbm"},
    {"ParallelAppend", "parallel_append"},
    {"PerXactPredicateList", "serializable_xact"}};

bool Has(const Release& release, const SingleLock& lock) {
  return lock.since <= release.number && release.number < lock.until;
}

const LockArrayName* FindArray(std::string_view name) {
  for (const LockArrayName& array : kLockArrays) {
    if (array.name == name) return &array;
  }
  return nullptr;
}

// A lock that the release lacked keeps the label that it had in another.
std::string_view Label(const Release& release, std::string_view name) {
  if (release.number >= 1700) {  // As the banks' tranches are spelt.
    if (name == "MultiXactOffsetSLRU") return "MultixactOffsetSLRU";
    if (name == "MultiXactMemberSLRU") return "MultixactMemberSLRU";
  }
  if (release.number >= kRenaming) return name;
  std::string_view label = name;
  for (const SingleLock& lock : kSingleLocks) {
    if (lock.name != name) continue;
    if (Has(release, lock)) return lock.old_label;
    label = lock.old_label;
  }
  if (const LockArrayName* array = FindArray(name)) {
    if (release.number >= 960) return array->tranche;
    if (!array->old_label.empty()) return array->old_label;
  }
  return label;
}

// In lower case, and without a final "lock".
std::string Stem(std::string_view label) {
  constexpr std::string_view kSuffix = "lock";
  std::string stem = absl::AsciiStrToLower(std::string(label));
  if (stem.ends_with(kSuffix)) stem.resize(stem.size() - kSuffix.size());
  return stem;
}

std::map<std::string, std::string_view> NamesByStem() {
  std::map<std::string, std::string_view> names = {
      {"<unassigned:0>", kUnassignedLock}};
  using Table = std::span<const SingleLock>;
  for (const Table table : {Table(kSingleLocks), Table(kUnnumberedLocks)}) {
    for (const SingleLock& lock : table) {
      names[Stem(lock.name)] = names[Stem(lock.old_label)] = lock.name;
    }
  }
  for (const LockArrayName& array : kLockArrays) {
    for (const auto label : {array.name, array.tranche, array.old_label}) {
      if (!label.empty()) names[Stem(label)] = array.name;
    }
  }
  return names;
}

}  // namespace

std::vector<std::string_view> SingleLocks(const Release& release) {
  std::vector<std::string_view> names;
  for (const SingleLock& lock : kSingleLocks) {
    if (Has(release, lock)) names.push_back(lock.name);
  }
  return names;
}

std::string LabelIn(const Release& release, std::string_view name) {
  return std::string(Label(release, name));
}

std::string_view TrancheIn(const Release& release, std::string_view name) {
  if (release.Format() < LineFormat::kTranches) return {};
  const LockArrayName* array = FindArray(name);
  const bool has_its_own =
      release.Format() == LineFormat::kAddresses ||
      (array != nullptr &&
       (release.number >= 960 || release.number >= array->old_tranche_since));
  return has_its_own ? Label(release, name) : "main";
}

std::optional<std::string_view> NameForLabel(std::string_view label) {
  static const auto* const names = new auto(NamesByStem());
  const auto found = names->find(Stem(label));
  if (found == names->end()) return std::nullopt;
  return found->second;
}

}  // namespace lwsim::internal
