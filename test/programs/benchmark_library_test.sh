#!/usr/bin/env bash
# What must hold with every release of Google Benchmark.
# shellcheck source=test/programs/benchmark_support.sh
source "$(dirname "$0")/benchmark_support.sh"

# JSON stays valid, and only reported runs print their lines.
measure 'ProcArray/ReadOnly/native.*threads:8$' --benchmark_min_warmup_time=0.02 \
  --benchmark_repetitions=2 --benchmark_out=copy.json
[[ $(member copy.json benchmarks 0 threads) == 8 && $(figure threads) == 8 ]]
[[ $(grep -c '^lwlock 4: ' lines) == 2 ]]
steps=$(printf %.0f "$(member out.json benchmarks 1 steps)")
[[ $(tail -1 lines) == "lwlock 4: shacq $((2 * steps)) exacq 0 blk 0" ]]

# It has few steps, since this also runs on a build that is not optimised.
simulated=('LWLock/OneWriteIn12/sim.*threads:8$' --lwsim_think=200us)

# Time is the window over all the steps, in each release of Google Benchmark.
near "$(figure real_time) * $(figure throughput)" 1e9 1e-6
for time in 2 2s 1x; do
  measure "${simulated[@]}" --benchmark_min_time=$time
  near "$(figure real_time) * $(figure throughput)" 1e9 1e-6
  exits_with 1 grep -i 'min.time' lines
done
measure 'LWLock/Shared/native.*threads:1$' --benchmark_min_time=0.1s
holds "$(figure steps) / $(figure throughput) >= 0.1"

# A flag that is not known is named, and the console shows aggregates.
exits_with 2 bench LWLock/Shared --benchmark_colour=no >out 2>err
grep -q benchmark_colour err
bench "${simulated[@]}" --benchmark_repetitions=2 >screen 2>lines
grep -qE '_cv +0.0%' screen
