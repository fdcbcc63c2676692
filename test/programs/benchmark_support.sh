# shellcheck shell=bash
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

bench() { bench_lwlock --benchmark_min_time=0.02 --benchmark_filter="$1" "${@:2}"; }
figure() { member out.json benchmarks 0 "$1"; }
holds() { awk "BEGIN { exit !($1) }" || { echo "not so: $1" >&2 && return 1; }; }
near() { holds "$1 >= $2 * (1 - $3) && $1 <= $2 * (1 + $3)"; }
measure() { bench "$@" --benchmark_format=json >out.json 2>lines; }
