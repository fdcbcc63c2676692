#!/usr/bin/env bash
# Batch schedulers limit address space, so a run's must follow its size.
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

within_mb() { (ulimit -v $(($1 * 1024)) && shift && lwsim run -s 1 "$@"); }

for on in native opteron-32 xeon-64; do
  within_mb 2048 --on $on -c 48 --server pg18 --set track_lock_timing=on >/dev/null
done

# The limit changes no simulated result, and more room never fails.
lwsim run -s 1 --on xeon-64 -c 8 --format json >unlimited
for megabytes in 1024 4096 66560; do
  within_mb $megabytes --on xeon-64 -c 8 --format json | cmp - unlimited
done

for on in native xeon-64; do
  exits_with 1 within_mb 1024 --on $on --set shared_buffers=1TB 2>err
  grep -q "limited to 1024 MB of address space" err
done
