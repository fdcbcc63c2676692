#!/usr/bin/env bash
# The commands that a sweep prints give the results that it would.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

if [[ $(parallel --version 2>/dev/null) != "GNU parallel"* ]]; then
  echo "skipped: GNU parallel is not installed"
  exit 77
fi
lwsim=$1
data=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../data
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PARALLEL_HOME=$work

machine="it's a \"{} \$(touch run) \`touch run\`;*.json"
cp "$data/round.json" "$machine"
sweep=("$lwsim" sweep --on "opteron-32,$machine" -s 1 -t 5 -c '1,3'
  --set 'wal_writer_delay=20 ms,1s')
"${sweep[@]}" -o direct >/dev/null 2>&1
[[ $(wc -l <direct) == 8 ]]

# Some first, and then those that the file still lacks.
"${sweep[@]}" --print-commands | sed -n 1,3p | parallel >cluster
"${sweep[@]}" --print-commands -o cluster >rest 2>/dev/null
[[ $(wc -l <rest) == 5 ]]
parallel <rest >>cluster
cmp <(sort cluster) <(sort direct)
[[ ! -e run ]]
