#!/usr/bin/env bash
# What only a real process of `lwsim run` shows.
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

# A result that cannot be written is a failure.
exits_with 1 lwsim run -s 1 >&- 2>err
grep -q "cannot write" err

lwsim run --on opteron-32 -c 4 -s 1 --fits all >range
grep -q "Range over" range

# Memory: under 200 MB at scale 4,000, and flat once every page has changed.
peak_kb() {
  /usr/bin/time -f %M -o peak lwsim run -c 2 --set statement_cost=0 \
    --set round_trip=1us --set branches_plan=index "$@" >/dev/null
  cat peak
}
(($(peak_kb -s 4000) < 200000))
short=$(peak_kb -s 1 -t 5000 --unlogged-tables)
long=$(peak_kb -s 1 -t 50000 --unlogged-tables)
((long < short * 110 / 100))
