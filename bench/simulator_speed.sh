#!/usr/bin/env bash
# What a simulated lock acquisition costs the host, in three kinds of run.
#
#   bench/simulator_speed.sh instructions LWSIM [CASE...]
#   bench/simulator_speed.sh time LWSIM OTHER_LWSIM [CASE...]
#
# The first needs Valgrind, and takes a minute. Cachegrind counts the same
# instructions as Callgrind, without tracing calls across fibers. The second
# alternates the two programs PAIRS times, and compares their user CPU time.
# Both subtract a short run from a long one, which leaves out the start-up.
set -euo pipefail

declare -A options=(
  [unlogged]="--on opteron-32 -s 100 -c 32 --unlogged-tables"
  [permanent]="--on opteron-32 -s 100 -c 32"
  [pg18]="--server pg18 --on epyc-96 --cores 256 -s 100 -c 256")
declare -A transactions=([unlogged]=600 [permanent]=500 [pg18]=50)

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Those of the latest run.
acquisitions() {
  awk '/^tps = /{ count = $4; gsub(/[(,]/, "", count) }
       /^By /{ table = $2 }
       /^total/ && table != "" { each += table == "blocking" ? $5 : $4; table = "" }
       END { printf "%.0f\n", count * each }' "$scratch/out"
}

# These two take a program, a case and -t, and print a cost and the acquisitions.
instructions() {
  # shellcheck disable=SC2086
  valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file="$scratch/counts" \
    --log-file="$scratch/log" "$1" run ${options[$2]} -t "$3" >"$scratch/out"
  echo "$(awk '/^summary:/{ print $2 }' "$scratch/counts") $(acquisitions)"
}
seconds() {
  local TIMEFORMAT=%U
  # shellcheck disable=SC2086
  { time "$1" run ${options[$2]} -t "$3" >"$scratch/out"; } 2>"$scratch/time"
  echo "$(tail -1 "$scratch/time") $(acquisitions)"
}
long_and_short() {
  echo "$("$@" "${transactions[$3]}") $("$@" 1)"
}

case ${1:-} in
  instructions) programs=("${2:?}") ;;
  time) programs=("${2:?}" "${3:?}") ;;
  *) sed -n '4,5s/^# */usage: /p' "$0" >&2 && exit 2 ;;
esac
mode=$1
shift $((1 + ${#programs[@]}))
(($# > 0)) || set -- unlogged permanent pg18

for name; do
  if [[ $mode == instructions ]]; then
    long_and_short instructions "${programs[0]}" "$name" |
      awk -v name="$name" '{ printf "%-10s %.0f instructions\n", name, ($1 - $3) / ($2 - $4) }'
    continue
  fi
  for ((pair = 0; pair < ${PAIRS:-3}; ++pair)); do
    echo "$(long_and_short seconds "${programs[0]}" "$name")" \
      "$(long_and_short seconds "${programs[1]}" "$name")"
  done | awk -v name="$name" '
    { a += ($1 - $3) / ($2 - $4); b += ($5 - $7) / ($6 - $8); whole_a += $1; whole_b += $5 }
    END { printf "%-10s %.0f ns against %.0f ns: %.2f times as fast, or %.2f with the start-up\n",
                 name, 1e9 * a / NR, 1e9 * b / NR, b / a, whole_b / whole_a }'
done
