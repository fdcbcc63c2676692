// Every lock that the engine takes, once. Its index, its counters, `--lock` and
// `lwsim list` all come from its row. lock_names.cc, which logs are read by,
// knows what each release of PostgreSQL printed for a name.
//
//   LWSIM_LOCK(constant, name in today's wait events, label in July 2011,
//              what it guards, other members of LockKind...)
//
// Add rows at the end: ids in LWLOCK_STATS lines follow their order.

LWSIM_LOCK(kBufFreelistLock, "BufFreelist", "BufFreelistLock", "the free list and the clock hand",)
LWSIM_LOCK(kXidGenLock, "XidGen", "XidGenLock", "the next XID", .exclusive_work = {145, 145})
LWSIM_LOCK(kProcArrayLock, "ProcArray", "ProcArrayLock", "the set of running transactions", .tries = {.exclusive = true, .with = "group_clear"})
LWSIM_LOCK(kSInvalReadLock, "SInvalRead", "SInvalReadLock", "reading the invalidation queue",)
LWSIM_LOCK(kWalInsertLock, "WALInsert", "WALInsertLock", "the WAL insert position", .exclusive_work = {100, 100})
LWSIM_LOCK(kWalWriteLock, "WALWrite", "WALWriteLock", "writing and syncing WAL",)
LWSIM_LOCK(kClogControlLock, "XactSLRU", "CLogControlLock", "the CLOG cache", .tries = {.exclusive = true, .with = "clog_group_update"}, .exclusive_work = {150, 150})
LWSIM_LOCK(kSubtransControlLock, "SubtransSLRU", "SubtransControlLock", "the subtransaction cache",)
LWSIM_LOCK(kBufferMappingLock, "BufferMapping", "BufMappingLock", "the buffer table, in partitions",)
LWSIM_LOCK(kLockManagerLock, "LockManager", "LockMgrLock", "heavyweight locks, in 16 partitions", .exclusive_work = {550, 50})
LWSIM_LOCK(kClogBufferLock, "XactBuffer", "CLogBuffer", "I/O on one CLOG slot",)
LWSIM_LOCK(kSubtransBufferLock, "SubtransBuffer", "SubtransBuffer", "I/O on one subtransaction slot",)
LWSIM_LOCK(kBufferIoLock, "BufferIO", "BufferIO", "I/O on one buffer", .is_padded = false)
LWSIM_LOCK(kBufferContentLock, "BufferContent", "BufferContent", "one buffer's page", .is_padded = false, .tries = {.exclusive = true, .shared = true}, .shared_work = {200, 150}, .exclusive_work = {500, 500})
LWSIM_LOCK(kFastPathLock, "LockFastPath", "BackendFastPath", "one backend's fast-path slots", .exclusive_work = {30, 15})
LWSIM_LOCK(kMultiXactGenLock, "MultiXactGen", "MultiXactGenLock", "the next MultiXact",)
LWSIM_LOCK(kCheckpointerCommLock, "CheckpointerComm", "BgWriterCommLock", "the queue of files to sync",)
LWSIM_LOCK(kWalBufMappingLock, "WALBufMapping", "WALBufMappingLock", "which WAL page is in which slot",)
LWSIM_LOCK(kWalInfoSpinlock, "WALInfo", "info_lck", "how far WAL is wanted, written and flushed", .is_spinlock = true)
LWSIM_LOCK(kWalPositionSpinlock, "WALInsertPos", "insertpos_lck", "reserving space in WAL", .is_spinlock = true)
LWSIM_LOCK(kStrategySpinlock, "BufferStrategy", "buffer_strategy_lock", "the free list and the clock hand", .is_spinlock = true)
LWSIM_LOCK(kBufferHeaderSpinlock, "BufferHeader", "buf_hdr_lock", "one buffer's pins and flags", .is_spinlock = true)
LWSIM_LOCK(kSInvalSpinlock, "SInvalMsgNum", "msgnumLock", "the head of the invalidation queue", .is_spinlock = true)
LWSIM_LOCK(kMultiXactOffsetLock, "MultiXactOffsetSLRU", "MultiXactOffsetControlLock", "the cache of where each MultiXact's members are",)
LWSIM_LOCK(kMultiXactMemberLock, "MultiXactMemberSLRU", "MultiXactMemberControlLock", "the cache of those members",)
LWSIM_LOCK(kMultiXactOffsetBufferLock, "MultiXactOffsetBuffer", "MultiXactOffsetBuffer", "I/O on one slot of offsets",)
LWSIM_LOCK(kMultiXactMemberBufferLock, "MultiXactMemberBuffer", "MultiXactMemberBuffer", "I/O on one slot of members",)
LWSIM_LOCK(kStatementStatsLock, "pg_stat_statements", "pg_stat_statements", "the extension's table of statements",)
LWSIM_LOCK(kStatementEntrySpinlock, "PgStatStatementsEntry", "pgssEntry.mutex", "one statement's counters", .is_spinlock = true)
LWSIM_LOCK(kStrongLocksSpinlock, "FastPathStrongLocks", "FastPathStrongRelationLocks", "the counts of strong relation locks", .is_spinlock = true)
LWSIM_LOCK(kCommitTsControlLock, "CommitTsSLRU", "CommitTsControlLock", "the cache of commit times", .exclusive_work = {150, 150})
LWSIM_LOCK(kCommitTsBufferLock, "CommitTsBuffer", "CommitTsBuffer", "I/O on one slot of those",)
LWSIM_LOCK(kCommitTsLock, "CommitTs", "CommitTsLock", "the latest commit's time",)
