#!/usr/bin/env bash
# Each simulated run of runs.txt must give the figures stored beside it, with
# any compiler. A refactoring or a speed-up leaves them alone. A change of model
# rewrites them, in a commit of its own that says what moved:
#
#   test/golden/golden_test.sh build/release/bin/lwsim --rewrite
set -euo pipefail

lwsim=$1
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

# A lock, a kind of line or a group of figures to a line. The options and the
# machine are inputs, and the samples of latency are bulky.
figures() {
  "$lwsim" run "$@" --format json |
    sed -E 's/.*"interrupted":false,//; s/"latency_samples":\[(\[[^]]*\],?|\{[^}]*\},?)*\],?//
            s/,"machine":\{[^}]*\}//; s/,"notes":\[("([^"\\]|\\.)*",?)*\]//
            s/,?(\{"(lock|name)"|"(activity|checks|timeline|usage|locks|spinlocks)":)/\n\1/g' |
    sed -E '/"shacq":0,"exacq":0,.*"uncounted_shacq":0,"uncounted_exacq":0/d; /^"(spin)?locks":/d
            /^"(activity|checks)"/s/[,{}]/\n/g; s/[]}]+$//'
}

status=0
while read -r -a words; do
  stored=$here/${words[0]}.txt
  now=$(figures "${words[@]:1}")
  if [[ ${2:-} == --rewrite ]]; then
    echo "$now" >"$stored"
  # A line that is new, such as a new lock's, moves no stored figure.
  elif [[ ! -s $stored ]] || grep -qvxFf <(echo "$now") "$stored"; then
    echo "${words[0]} has changed:"
    diff "$stored" - <<<"$now" | cut -c 1-120 | head -4 || true
    status=1
  fi
done <"$here/runs.txt"
exit $status
