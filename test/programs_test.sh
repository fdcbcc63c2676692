#!/usr/bin/env bash
# What needs a real process: signals, streams, memory, and bench_lwlock's main.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

bin=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints one member of a JSON file, and fails if the file is not JSON.
member() {
  local file=$1
  shift
  echo "file(READ $file text)
        string(JSON value GET \"\${text}\" $*)
        message(\"\${value}\")" >member.cmake
  cmake -P member.cmake 2>&1
}

# Ctrl-C gives the result so far.
touch progress
"$bin/lwsim" run -c 2 -s 1 -T 1000 -P 0.1 --format json >out.json 2>progress &
until grep -q tps progress; do sleep 0.05; done
kill -INT $!
wait $!
[[ $(member out.json interrupted) == ON ]]

# A result that cannot be written is a failure.
status=0
"$bin/lwsim" run -s 1 >/dev/full 2>err || status=$?
[[ $status == 1 ]]
grep -q "cannot write" err

"$bin/lwsim" run --on opteron-32 -c 4 -s 1 --fits all >range
grep -q "Range over" range

# Memory: under 300 MB at scale 100, and flat over ten times the transactions.
peak_kb() {
  /usr/bin/time -f %M -o peak "$bin/lwsim" run -c 2 --set statement_cost=0 \
    --set round_trip=1us --set branches_plan=index "$@" >/dev/null
  cat peak
}
short=$(peak_kb -t 3000 --unlogged-tables)
long=$(peak_kb -t 30000 --unlogged-tables)
((long < 300000 && long < short * 105 / 100))

# JSON stays valid, and only reported runs print their lines.
"$bin/bench_lwlock" --benchmark_filter='ProcArray/ReadOnly/native.*threads:8$' \
  --benchmark_min_time=0.02 --benchmark_min_warmup_time=0.02 \
  --benchmark_repetitions=2 --benchmark_format=json \
  --benchmark_out=copy.json >bench.json 2>lines
[[ $(member copy.json benchmarks 0 threads) == 8 ]]
[[ $(member bench.json benchmarks 0 threads) == 8 ]]
[[ $(grep -c '^lwlock 4: ' lines) == 2 ]]
steps=$(printf %.0f "$(member bench.json benchmarks 1 steps)")
[[ $(tail -1 lines) == "lwlock 4: shacq $((2 * steps)) exacq 0 blk 0" ]]

# Every family runs, on both platforms, with the same counters.
"$bin/bench_lwlock" --benchmark_filter='^[^D].*(Shared|Held|ReadWrite|Unlogged).*threads:8$' \
  --benchmark_min_time=0.02 --benchmark_format=csv >bench.csv 2>/dev/null
for family in LWLock SpinDelay ProcArray Clog WalInsert Pgbench; do
  [[ $(grep -c "^\"$family/" bench.csv) == 2 ]]
done
