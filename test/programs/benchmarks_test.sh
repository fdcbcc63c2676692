#!/usr/bin/env bash
# bench_lwlock as a person or a script reads it.
# shellcheck source=test/programs/benchmark_support.sh
source "$(dirname "$0")/benchmark_support.sh"

# Every family runs, on both platforms, with the same counters.
bench '^[^D].*(Shared|Held|ReadWrite|Unlogged).*threads:8$' --benchmark_format=csv >out.csv 2>lines
for family in LWLock SpinDelay ProcArray Clog WalInsert Pgbench; do
  [[ $(grep -c "^\"$family/" out.csv) == 2 ]]
done

# All the threads take part, and the study's counts come last.
bench '^ProcArray/([^H].*sim|Haas2011.*threads:32$)' --benchmark_out=out.json >screen 2>&1
[[ $(grep -v ^Running screen | wc -L) -le 120 ]]
awk '$1 == "\"fairness\":" { ++cases; low += $2 + 0 < 0.8 } END { exit low || cases != 29 }' out.json
exits_with 1 grep monopolised screen
study() { near "$(member out.json benchmarks 28 "$1_per_txn")" "$2" 0.15; }
study shacq 10.9
study exacq 1.00
study blk 1.28
tail -15 screen | grep -E '^ProcArrayLock blk +unlogged +32 +fitted +1\.277 .* ok$' >out
exits_with 1 grep CLogControlLock screen

# Without a pause one thread keeps the lock, and the case says so.
bench 'ProcArray/ReadWrite/sim.*threads:32$' --lwsim_think=0 >screen 2>lines
grep -q 'monopolised: one thread' screen

one_thread='LWLock/OneWriteIn12/sim.*threads:1$'
measure "$one_thread" --lwsim_hold=20us --lwsim_think=30us
near "$(figure real_time)" 50000 0.02
measure "$one_thread" --lwsim_writes=25%
near "$(figure exacq_per_txn)" 0.25 0.03
for share in 1/4 0.25; do
  exacq=$(figure exacq)
  measure "$one_thread" --lwsim_writes=$share
  [[ $(figure exacq) == "$exacq" ]]
done
measure 'ProcArray/ReadWrite/sim.*threads:1$' --lwsim_writes=0
holds "$(figure exacq) == 0 && $(figure shacq_per_txn) == 2"

for flag in hold=2 hold=-1us think=soon think writes=2 writes=1/0 thinks=1us; do
  exits_with 2 bench "$one_thread" --lwsim_$flag >out 2>err
  grep -q -- "--lwsim_${flag%=*}" err
done

# Its output replaces none of lwsim's files, and takes in no closed stream.
echo '{"format":1,"source":"native"}' | tee results.jsonl >before
exits_with 2 bench "$one_thread" --benchmark_out=results.jsonl >out 2>err
cmp results.jsonl before
bench "$one_thread" --benchmark_out=out.json >out 2>&-
[[ $(figure threads) == 1 ]]

# With too little address space for 80 threads, it says why it stopped.
(ulimit -s 8192 -v 400000 && exits_with 1 bench 'WalInsert/Permanent/native.*threads:80$' >out 2>err)
grep -qE 'cannot go on|ERROR OCCURRED' out err
