#!/usr/bin/env bash
# `compare` and `report` do work in proportion to their input. Valgrind counts
# instructions, which a busy machine does not change.
set -euo pipefail
if ! command -v valgrind >/dev/null; then
  echo "skipped: Valgrind is not installed"
  exit 77
fi
lwsim=$1/lwsim
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Each of these prints an input of size $1.
repeats() {
  seq "$1" | sed 's/.*/{"format":1,"source":"log","title":"t","tps":&,"transactions":&,"config":{"clients":8},"locks":[{"lock":"XidGen","blk":&}],"notes":["n&"]}/'
}
cases() { repeats "$1" | sed -E 's/"t","tps":([0-9]+)/"t\1","tps":\1/'; }
locks() {
  seq "$1" | sed 's/.*/PID 1 lwlock name& 0x1: shacq 1 exacq 1 blk & spindelay 0 dequeue self 0/'
}

# instructions INPUT SIZE ARGUMENT...
instructions() {
  "$1" "$2" >input
  valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts \
    "$lwsim" "${@:3}" >output 2>errors || {
    cat errors >&2
    return 1
  }
  sed -n 's/^summary: //p' counts
}

# expect_linear INPUT SIZE ARGUMENT...
# The second doubling of the input should add twice the work that the first did.
# Quadratic work would add four times as much.
expect_linear() {
  local small middle large
  small=$(instructions "$1" "$2" "${@:3}")
  middle=$(instructions "$1" $((2 * $2)) "${@:3}")
  large=$(instructions "$1" $((4 * $2)) "${@:3}")
  local percent=$((100 * (large - middle) / (middle - small)))
  echo "$*: $small, $middle and $large instructions; the steps are as 100 to $percent"
  ((percent < 230))
}

expect_linear repeats 50 compare input input --pool
expect_linear cases 50 compare input input
expect_linear locks 100 compare input input --all
expect_linear cases 200 report input -o - # Fewer would all be drawn.
