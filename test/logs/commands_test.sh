#!/usr/bin/env bash
# `lwsim stats`, `compare` and `report`, through files and pipes.
set -euo pipefail
lwsim=$1
cd "$(dirname "${BASH_SOURCE[0]}")/../data/logs"

# expect STATUS PATTERN ARGUMENT...
expect() {
  local wanted=$1 pattern=$2 status=0 output
  shift 2
  output=$("$lwsim" "$@" 2>&1) || status=$?
  if [[ $status -ne $wanted ]] || ! grep -qE -- "$pattern" <<<"$output"; then
    printf 'lwsim %s: wanted %d and /%s/, got %d:\n%s\n' \
      "$*" "$wanted" "$pattern" "$status" "$output"
    exit 1
  fi
}

expect 0 '^ProcArray +12 +60.0% +0.040 +300 +1.00$' stats pg18.log pgbench.txt
expect 0 '^tps = 10.0' stats --pgbench pgbench.txt <pg18.log
expect 0 '^ProcArray +12 +60.0% +0.012' stats pg18.log --transactions 1,000
expect 0 '"source":"log".*"seconds":null' stats pg9.6.log --format json
expect 0 ',XactSLRU,PID 51,320,160,8,' stats pg18.log --lock XactSLRU --by process --format csv
expect 0 'Assumed --server pg2011' stats pg2011.log --format csv
expect 0 '^BackendFastPath +0 +0.0% +200$' stats pg2011.log --set shared_buffers=128MB
expect 0 'line 3: truncated' stats < <(head -c 170 pg2011.log | sed '$s/ blk.*//')
expect 0 '^tps = 10.0 .300 transactions in 30 s' stats pgbench.txt
expect 0 '^tps = 64.0 .1,000 transactions' stats sums.txt --pgbench pgbench-7.txt
expect 0 '^tps = 1437.6' stats sums.txt --pgbench intervals.4100 --pgbench intervals.4100.1
expect 0 '^WALWrite +143 +46.3%$' stats waits-activity.txt
expect 0 '^IO:WALWrite +5 ' stats waits-activity.txt
expect 0 ',LWLock,LockManager,lock_manager,800$' stats waits-profile.txt --format csv
expect 0 '^BufMappingLock +1 ' stats --server 9.5.25 \
  <<<'PID 1 lwlock main 169: shacq 1 exacq 1 blk 1 spindelay 0 dequeue self 0'
expect 2 'need LWLOCK_STATS lines' stats waits-profile.txt --by process
expect 2 "apply to a server's log" stats pgbench.txt --transactions 5
expect 2 'no LWLOCK_STATS lines' stats </dev/null
expect 2 'cannot read "missing"' stats missing
expect 2 'Is a directory' stats .
expect 2 'unknown server' stats pg18.log --server pg8.1
expect 2 'did you mean "ProcArray"' stats pg18.log --lock procaray
expect 2 'needs lines with a PID' stats thread.txt --by process
expect 2 "not pgbench's output" stats pg18.log --pgbench pg18.log
expect 2 'one for each' stats thread.txt --pgbench pgbench.txt
expect 2 'above 0' stats pg18.log --transactions 0
expect 2 'holds results' stats ../result-format-1.json

expect 0 '^ProcArrayLock +3,356,651 +1,555,799 +-53.7% +less$' compare thread.txt
expect 0 '^ProcArray +0.070 +0.040 +-42.9% +better$' \
  compare pg2011.log pg18.log --transactions 100 --transactions 300
expect 0 '^B: pg2011, simulated on xeon-64' compare - ../result-format-1.json \
  < <("$lwsim" stats pg18.log pgbench.txt --format json)
expect 0 '^CLogControlLock +410,000 +225,000 ' compare server-logs.tgz
expect 0 '^tps +21,48. +30,112 ' compare pgbench-alone.txt
expect 2 'name two files' compare
expect 2 'name a second file' compare pg18.log

csv=(--format csv --rows)
expect 0 ',64,300,tpcb-like,prepared,.*,60,1806735,30112.25,2125000,' \
  report pgbench-alone.txt "${csv[@]}" results
expect 0 ',2,3,908,908.4,false$' report pgbench-progress.txt "${csv[@]}" timeline
expect 0 ',8,11501,1437.625,2434[0-9]{3},,,,,21454000$' \
  report intervals.4100* "${csv[@]}" results
expect 0 'patched/pg.log,.*,pg9.5,.*,225000,' report server-logs.tgz --server 9.5 --format csv
expect 0 ',LWLock,ProcArray,ProcArrayLock,215$' report - "${csv[@]}" waits \
  < <("$lwsim" stats waits-profile.txt --format json 2>&-)
expect 0 'Throughput over time' report pgbench_log.tgz -o -
