// Every setting, once. The struct Settings, `--set`, `--config`, the switches of
// each `--server` and `lwsim list` all come from these rows.
//
//   LWSIM_SETTING(type, name, default, domain,
//                 meaning,
//                 {version, value, the commit that changed it}...)
//
// The defaults are those of July 2011. A change holds for later versions too,
// except pg7.2's, which lies before the defaults. Sizes are kept in bytes, and
// fractions in thousandths. setting_parser.cc has the domains.

// The server's own settings.
LWSIM_SETTING(int64_t, shared_buffers, "8GB", Guc(Bytes("128kB", "8TB", kPageBytes)),
    "the buffer pool")
LWSIM_SETTING(int64_t, wal_buffers, "-1", Guc(Bytes("0", "2GB", kPageBytes)),
    "the WAL ring, of at least 32kB; -1 is shared_buffers / 32, from 64kB to 16MB")
LWSIM_SETTING(bool, synchronous_commit, "off", Flag({"local", "remote_write", "remote_apply"}),
    "whether a commit waits for its WAL flush; there is no standby, so all but off are on")
LWSIM_SETTING(bool, fsync, "on", Flag(),
    "off: nothing waits for a disk to sync; WAL is still written to the kernel")
LWSIM_SETTING(int64_t, commit_delay, "0", Guc(Count("0", "100000")),
    "microseconds that a flush waits for more commits, if so many other transactions are active:")
LWSIM_SETTING(int64_t, commit_siblings, "5", Guc(Count("0", "1000")),
    "that number")
LWSIM_SETTING(Duration, wal_writer_delay, "200ms", Guc(Time("1ms", "10s", 1ms)),
    "the WAL writer's sleep between flushes")
LWSIM_SETTING(bool, full_page_writes, "on", Flag(),
    "log an image of each page first changed after a checkpoint")
LWSIM_SETTING(int64_t, checkpoint_segments, "100", Guc(Count("1", "2147483647")),
    "a checkpoint begins after so many 16MB segments of WAL")
LWSIM_SETTING(int64_t, max_wal_size, "0", Guc(Bytes("0", "2048TB", 1 << 20)),
    "unless 0, it sets checkpoint_segments so that the version keeps no more WAL than this")
LWSIM_SETTING(Duration, checkpoint_timeout, "15min", Guc(Time("1s", "1d", 1000ms)),
    "a checkpoint also begins after so long")
LWSIM_SETTING(int64_t, checkpoint_completion_target, "0.9", Fraction(),
    "its writes are spread over this much of the way to the next",
    {"pg7.2", "0"})
LWSIM_SETTING(Duration, bgwriter_delay, "200ms", Guc(Time("10ms", "10s", 1ms)),
    "the background writer's sleep between rounds")
LWSIM_SETTING(int64_t, bgwriter_lru_maxpages, "100", Guc(Count("0", "1073741823")),
    "the most buffers that it writes in one",
    {"pg7.2", "0"})
LWSIM_SETTING(int64_t, checkpoint_flush_after, "0", Guc(Bytes("0", "2MB", kPageBytes)),
    "a checkpoint has the kernel start writing whenever it has written so much; 0 is never",
    {"pg9.6", "256kB", "428b1d6b29"})
LWSIM_SETTING(int64_t, bgwriter_flush_after, "0", Guc(Bytes("0", "2MB", kPageBytes)),
    "the same for the background writer",
    {"pg9.6", "512kB", "428b1d6b29"})
LWSIM_SETTING(bool, wal_recycle, "on", Flag(),
    "a checkpoint keeps the old segments of WAL for reuse")
LWSIM_SETTING(bool, wal_init_zero, "on", Flag(),
    "a new segment is filled with zeros and synced, under WALWriteLock")

// ProcArray.
LWSIM_SETTING(ProcArrayLayout, procarray_layout, "pgproc", Words("pgproc", "pgxact", "dense"),
    "where a snapshot finds the XIDs: in each PGPROC, in 12-byte records, or in one array",
    {"pg2012", "pgxact", "ed0b409d22"}, {"pg14", "dense", "941697c3c1"})
LWSIM_SETTING(bool, group_clear, "off", Flag(),
    "committers that find ProcArrayLock taken let one of them end them all",
    {"pg9.6", "on", "0e141c0fbb"})
LWSIM_SETTING(bool, snapshot_reuse, "off", Flag(),
    "a snapshot skips the scan if no transaction has ended since the last",
    {"pg14", "on", "623a9ba79b"})
LWSIM_SETTING(bool, select_reuses_snapshot, "off", Flag(),
    "a SELECT runs with its planning snapshot, as it did during 2012",
    {"pg2012", "on", "d573e239f0"}, {"pg9.4", "off", "532994299e"})
LWSIM_SETTING(bool, remember_ended_xid, "off", Flag(),
    "the in-progress test has its own memory, and does not trust the CLOG cache",
    {"pg14", "on", "adf6d5dfb2"})

// The SLRUs.
LWSIM_SETTING(int64_t, transaction_buffers, "0", Guc(Bytes("0", "1GB", kPageBytes)),
    "the CLOG cache; 0 is shared_buffers / 512, within the version's limits")
LWSIM_SETTING(int64_t, subtransaction_buffers, "256kB", Guc(Bytes("0", "1GB", kPageBytes)),
    "the subtransaction cache; 0 is sized as for transaction_buffers",
    {"pg17", "0", "53c2a97a92"})
LWSIM_SETTING(int64_t, multixact_offset_buffers, "0", Guc(Bytes("0", "1GB", kPageBytes)),
    "the cache of MultiXacts' offsets; 0 is 64kB, or with banks 128kB")
LWSIM_SETTING(int64_t, multixact_member_buffers, "0", Guc(Bytes("0", "1GB", kPageBytes)),
    "the cache of their members; 0 is 128kB, or with banks 256kB")
LWSIM_SETTING(bool, track_commit_timestamp, "off", Flag(),
    "each commit stores its time, under two more exclusive locks")
LWSIM_SETTING(int64_t, commit_timestamp_buffers, "128kB", Guc(Bytes("0", "1GB", kPageBytes)),
    "the cache of those; 0 is sized as for transaction_buffers",
    {"pg15", "2MB", "4c83e59e01"}, {"pg17", "0", "53c2a97a92"})
LWSIM_SETTING(bool, log_subxid_assignment, "off", Flag(),
    "every 64th subtransaction logs a record for standbys, as at the default wal_level from 10",
    {"pg10", "on", "f6d6d2920d"})
LWSIM_SETTING(bool, clog_group_update, "off", Flag(),
    "committers that find CLOG's lock taken let one of them set every status",
    {"pg11", "on", "baaf272ac9"})
LWSIM_SETTING(bool, slru_banks, "off", Flag(),
    "a lock for every 16 slots of CLOG and subtrans",
    {"pg17", "on", "53c2a97a92"})
LWSIM_SETTING(bool, slru_skip_busy, "off", Flag(),
    "the choice of a victim passes over slots with I/O in progress",
    {"pg9.4", "on", "3ae5133b1c"})
LWSIM_SETTING(bool, slru_defer_sync, "off", Flag(),
    "an evicted CLOG page is synced by the next checkpoint, not at once",
    {"pg14", "on", "dee663f784"})
LWSIM_SETTING(bool, slru_background_clean, "off", Flag(),
    "the background writer also writes the oldest dirty CLOG and subtrans page")

// Hint bits.
LWSIM_SETTING(bool, unlogged_hints, "off", Flag(),
    "hints on unlogged tables do not wait for the commit's flush",
    {"pg2012", "on", "53f1ca59b5"})
LWSIM_SETTING(bool, page_lsn_hints, "off", Flag(),
    "nor do those on a page that was changed after the commit",
    {"pg9.6", "on", "db76b1efbb"})
LWSIM_SETTING(bool, chain_walk_by_hints, "off", Flag(),
    "a walk along a HOT chain judges by hints alone whether it is all dead",
    {"pg9.4", "on", "0038110421"})
LWSIM_SETTING(bool, visibility_by_snapshot, "off", Flag(),
    "visibility tests ask the snapshot who is running, not the ProcArray",
    {"pg9.6", "on", "8a7d070181"})

// WAL.
LWSIM_SETTING(WalInsertion, wal_insert, "single", Words("single", "parallel"),
    "copy each record under one lock, or reserve space and copy in parallel",
    {"pg9.4", "parallel", "9a20a9b21b"})
LWSIM_SETTING(int64_t, wal_insert_locks, "-1", Count("1", "128"),
    "the insertion locks; -1 is 8 if parallel, and otherwise 1")
LWSIM_SETTING(bool, group_commit, "off", Flag(),
    "a flusher that has waited takes WALWriteLock only if it still must",
    {"pg9.4", "on", "9b38d46d9f"})
LWSIM_SETTING(WalWriterWakeup, wal_writer_wakeup, "never", Words("never", "page", "flush_after"),
    "how much unflushed WAL makes a commit wake the WAL writer",
    {"pg2012", "page", "4de82f7d7c"}, {"pg17", "flush_after", "1f395354d8"})
LWSIM_SETTING(int64_t, wal_writer_flush_after, "0", Guc(Bytes("0", "16TB", kPageBytes)),
    "until so much is unflushed, or its delay is up, the WAL writer does not sync",
    {"pg9.6", "1MB", "7975c5e0a9"})
LWSIM_SETTING(bool, wal_atomic_positions, "off", Flag(),
    "how far WAL is inserted, written and flushed is read with no lock",
    {"pg17", "on", "ee1cbe806d"})
LWSIM_SETTING(bool, wal_crc32c, "off", Flag(),
    "a record's CRC is computed by an instruction of the CPU, and not a byte at a time",
    {"pg9.6", "on", "3dc2d62d04"})
LWSIM_SETTING(int64_t, wal_spare_segments, "-1", Count("0", "1000000"),
    "the segments that are ready at the start; -1 is always enough, as on a server that has recycled its own")

// Shared buffers.
LWSIM_SETTING(BufferSweep, buffer_sweep, "lwlock", Words("lwlock", "spinlock", "atomic"),
    "what guards the clock hand: BufFreelistLock for a whole search, a spinlock for each step, or nothing",
    {"pg9.6", "atomic", "d72731a704"})
LWSIM_SETTING(bool, buffer_free_list, "on", Flag(),
    "unused buffers are on a list, and not left for the hand to find")
LWSIM_SETTING(bool, buffer_unlocked_look, "off", Flag(),
    "look at the free list, and at the buffer under the hand, before taking their lock",
    {"pg9.6", "on"})
LWSIM_SETTING(int64_t, buffer_partitions, "16", Count("1", "512"),
    "the buffer table's locks; a power of two",
    {"pg7.2", "1"}, {"pg9.6", "128", "3acc10c997"})
LWSIM_SETTING(bool, buffer_header_locks, "on", Flag(),
    "off: every pin and unpin takes the buffer table's lock exclusively",
    {"pg7.2", "off"})
LWSIM_SETTING(bool, buffer_atomic_pins, "off", Flag(),
    "a buffer's header is changed by compare-and-swap, not under its spinlock",
    {"pg9.6", "on", "48354581a4"})
LWSIM_SETTING(bool, buffer_io_locks, "on", Flag(),
    "a buffer's I/O is under an LWLock, and so is counted",
    {"pg14", "off", "d87251048a"})
LWSIM_SETTING(bool, sorted_checkpoints, "off", Flag(),
    "a checkpoint writes in the order of the files, not of the buffers",
    {"pg9.6", "on", "9cd00c457e"})

// Invalidation, and heavyweight locks.
LWSIM_SETTING(bool, sinval_has_messages, "off", Flag(),
    "a flag spares a backend the invalidation queue's lock",
    {"pg2012", "on", "b4fbe392f8"})
LWSIM_SETTING(FastPath, fast_path, "relations", Words("off", "relations", "all"),
    "the heavyweight locks that bypass the shared table; all adds virtual XIDs",
    {"pg7.2", "off"}, {"pg2012", "all", "84e3712677"})
LWSIM_SETTING(int64_t, lock_partitions, "16", Count("1", "128"),
    "that table's locks; a power of two",
    {"pg7.2", "1"})
LWSIM_SETTING(int64_t, max_locks_per_transaction, "64", Guc(Count("10", "2147483647")),
    "with fast_path_groups, a backend's fast-path slots; the shared table never fills")
LWSIM_SETTING(bool, fast_path_groups, "off", Flag(),
    "the fast path has max_locks_per_transaction slots, in groups of 16, and not just 16",
    {"pg18", "on", "c4d5cb71d2"})
LWSIM_SETTING(Duration, deadlock_timeout, "1s", Guc(Time("1ms", "1d", 1ms)),
    "how long a backend waits for a heavyweight lock before it looks for a deadlock")
LWSIM_SETTING(int64_t, lock_padding, "32", Count("16", "128"),
    "a partition's lock takes a multiple of so many bytes; a power of two",
    {"pg9.6", "128", "6150a1b08a"})

// Tables and indexes.
LWSIM_SETTING(bool, hot, "on", Flag(),
    "off: nothing is pruned, each update adds an index entry, and dead rows pile up",
    {"pg7.2", "off"})
LWSIM_SETTING(bool, multixact_horizon, "off", Flag(),
    "rows have four modes of lock, not two, and a transaction's first update takes MultiXactGenLock",
    {"pg9.4", "on"})
LWSIM_SETTING(bool, log_lock_before_move, "off", Flag(),
    "an update that leaves its page logs a row lock first",
    {"pg9.6", "on", "bfa2ab56bb"})
LWSIM_SETTING(bool, index_relock, "on", Flag(),
    "an index scan ends by locking its leaf again",
    {"pg9.6", "off", "2ed5b87f96"})
LWSIM_SETTING(bool, refetch_for_update, "off", Flag(),
    "an update reads its row a second time",
    {"pg14", "on", "86dc90056d"})
LWSIM_SETTING(bool, index_leaf_write_lock, "off", Flag(),
    "an insertion locks its leaf exclusively at once, and not shared first",
    {"pg12", "on", "d2086b08b0"})
LWSIM_SETTING(bool, index_deduplication, "off", Flag(),
    "equal keys in a leaf are stored once",
    {"pg13", "on", "0d861bbb70"})
LWSIM_SETTING(RelationExtension, relation_extension, "single", Words("single", "bulk", "waiters"),
    "the pages that a backend adds after it has queued to extend a table: one, 20 for each waiter, or one for each",
    {"pg9.6", "bulk", "719c84c1be"}, {"pg16", "waiters", "00d1e02be2"})

// Plans.
LWSIM_SETTING(PlanCacheMode, plan_cache_mode, "force_generic_plan", Words("auto", "force_generic_plan", "force_custom_plan"),
    "whether a prepared statement is planned each time; auto does so five times, and then if it pays",
    {"pg2012", "auto"})

// Autovacuum.
LWSIM_SETTING(bool, autovacuum, "on", Flag(),
    "workers vacuum the tables that have changed enough",
    {"pg7.2", "off"})
LWSIM_SETTING(Duration, autovacuum_naptime, "1min", Guc(Time("1s", "24d", 1000ms)),
    "a worker is started so often")
LWSIM_SETTING(int64_t, autovacuum_max_workers, "3", Guc(Count("1", "256")),
    "the most that run at once")
LWSIM_SETTING(int64_t, autovacuum_vacuum_threshold, "50", Guc(Count("0", "2147483647")),
    "a table is vacuumed once it has so many dead rows,")
LWSIM_SETTING(int64_t, autovacuum_vacuum_scale_factor, "0.2", Fraction("100"),
    "and this share of its live ones more")
LWSIM_SETTING(int64_t, autovacuum_vacuum_insert_threshold, "-1", Guc(Count("-1", "2147483647")),
    "or once so many were inserted; -1 is never",
    {"pg13", "1000", "b07642dbcd"})
LWSIM_SETTING(int64_t, autovacuum_vacuum_insert_scale_factor, "0.2", Fraction("100"),
    "and this share of its live ones more")
LWSIM_SETTING(Duration, autovacuum_vacuum_cost_delay, "20ms", Guc(Time("-1ms", "100ms", 1ms)),
    "a worker's sleep whenever it has reached the cost limit; 0 and -1 are none",
    {"pg12", "2ms", "cbccac371c"})
LWSIM_SETTING(int64_t, autovacuum_vacuum_cost_limit, "-1", Guc(Count("1", "10000")),
    "that limit, at 1 for each page read and 20 for each changed; -1 is 200")

// pg_stat_statements.
LWSIM_SETTING(bool, shared_preload_libraries, "none", ListWith("pg_stat_statements"),
    "of the libraries, only pg_stat_statements has any effect")
LWSIM_SETTING(StatementTracking, pg_stat_statements_track, "top", Words("none", "top", "all"),
    "all counts the statements of foreign keys too")
LWSIM_SETTING(bool, pg_stat_statements_track_utility, "on", Flag(),
    "count BEGIN, COMMIT and the like")
LWSIM_SETTING(bool, pg_stat_statements_track_planning, "off", Flag(),
    "count planning as well as execution")

// Experiments.
LWSIM_SETTING(bool, commit_record, "on", Flag(),
    "off: commits write no WAL")
LWSIM_SETTING(int64_t, first_xid, "3", Count("3", "4294967295"),
    "the first XID; a high one makes the run wrap around")
LWSIM_SETTING(bool, track_lock_timing, "off", Flag(),
    "keep percentiles of wait and hold times")

// The workload.
LWSIM_SETTING(ScanChoice, branches_plan, "auto", Words("auto", "sequential", "index"),
    "how a branch is found; auto costs both, as the planner does")
LWSIM_SETTING(int64_t, statement_repeats, "1", Count("1", "10000"),
    "how often a transaction runs each of its statements")
LWSIM_SETTING(Duration, statement_cost, "50us", Time("0", "1s"),
    "the CPU time of a statement on one row, outside the shared structures; a generic plan saves half")
LWSIM_SETTING(Duration, utility_cost, "0", Time("0", "1s"),
    "the CPU time of BEGIN, COMMIT, SAVEPOINT and the like")
LWSIM_SETTING(int64_t, relation_cost_share, "0.04", Fraction(),
    "what planning adds, as a share of that, for each relation past the second")
LWSIM_SETTING(int64_t, scan_cost_share, "0.05", Fraction(),
    "what execution adds for each scan, and each row changed, past the first")
LWSIM_SETTING(int64_t, row_cost_share, "0.002", Fraction(),
    "and for each row read past the first")
LWSIM_SETTING(Duration, round_trip, "20us", Time("0", "1s"),
    "a backend's sleep before each statement; 0 gives up the CPU only to a thread that waits")
LWSIM_SETTING(bool, client_threads, "off", Flag(),
    "give each backend a pgbench thread, on the same cores")
LWSIM_SETTING(int64_t, client_jobs, "0", Count("0", "8000"),
    "unless 0, so many such threads share the clients, as with pgbench's -j")
LWSIM_SETTING(Duration, client_cost, "10us", Time("0", "1s"),
    "such a thread's CPU time for each statement")
LWSIM_SETTING(int64_t, aged_transactions, "0", Count("0", "1000000000"),
    "fast-forward the tables and CLOG by so many before the run")
LWSIM_SETTING(PastChoice, presumed_past, "auto", Words("auto", "off", "on"),
    "a steady run takes the pages that it has not reached for long in use; auto does so if it could not reach most of them")
LWSIM_SETTING(bool, brief_settling, "off", Flag(),
    "a steady run settles for a few thousand transactions, and measures four windows; for searches")

// The machine.
LWSIM_SETTING(bool, order_plain_accesses, "off", Flag(),
    "simulate plain accesses, not only atomic ones, in order of time")
LWSIM_SETTING(Duration, page_copy_cost, "3us", Time("0", "1s"),
    "the CPU time to copy 8kB to or from the kernel")
LWSIM_SETTING(Duration, wal_device_latency, "400us", Time("0", "10s"),
    "the fixed time of a WAL sync")
LWSIM_SETTING(int64_t, wal_device_bandwidth, "250MB", Bytes("64kB", "1TB"),
    "the WAL synced in a second")
LWSIM_SETTING(Duration, data_device_latency, "400us", Time("0", "10s"),
    "the fixed time of a transfer of data or CLOG pages")
LWSIM_SETTING(int64_t, data_device_bandwidth, "250MB", Bytes("64kB", "1TB"),
    "what it transfers in a second")
LWSIM_SETTING(Duration, data_device_seek, "0", Time("0", "1s"),
    "what each run of adjacent data pages adds")
LWSIM_SETTING(int64_t, device_queue_depth, "1", Count("1", "4096"),
    "the requests whose latencies and seeks a device overlaps")
LWSIM_SETTING(int64_t, device_request, "0", Bytes("0", "1GB"),
    "a file's sync goes to the device in pieces of this size, and others get in between; 0 is all at once")
LWSIM_SETTING(bool, one_disk, "off", Flag(),
    "WAL and data wait in one queue")
LWSIM_SETTING(int64_t, kernel_cache, "0", Bytes("0", "1TB", kPageBytes),
    "the data that can be read without the disk; 0 is all of it")
