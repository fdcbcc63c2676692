#!/usr/bin/env bash
# Every benchmark that a release had still has its name.
set -euo pipefail

names=$("$1/bench_lwlock" --benchmark_list_tests)
for stored in "$(dirname "$0")"/../data/releases/*/benchmarks.txt; do
  [[ -s $stored ]]
  if grep -vxFf <(printf '%s\n' "$names") "$stored"; then
    echo "these benchmarks of $stored are gone" >&2
    exit 1
  fi
done
