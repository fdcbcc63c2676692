#!/usr/bin/env bash
# What only a real process of `lwsim run` shows.
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

# A result that cannot be written is a failure.
exits_with 1 lwsim run -s 1 >&- 2>err
grep -q "cannot write" err

lwsim run --on opteron-32 -c 4 -s 1 --fits all >range
grep -q "Range over" range

# Memory: under 300 MB at scale 100, and flat over ten times the transactions.
peak_kb() {
  /usr/bin/time -f %M -o peak lwsim run -c 2 --set statement_cost=0 \
    --set round_trip=1us --set branches_plan=index "$@" >/dev/null
  cat peak
}
short=$(peak_kb -t 3000 --unlogged-tables)
long=$(peak_kb -t 30000 --unlogged-tables)
((long < 300000 && long < short * 105 / 100))
