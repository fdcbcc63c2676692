#!/usr/bin/env bash
# `lwsim stats` and `lwsim compare`, through files and pipes.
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
expect 2 'no LWLOCK_STATS lines' stats pgbench.txt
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
expect 2 'name two files' compare
expect 2 'name a second file' compare pg18.log
