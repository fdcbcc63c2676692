#!/usr/bin/env bash
# A signal ends each command, and leaves no part of a file.
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

has_no_drafts() { [[ -z $(find . -name '*.partial') ]]; }

start_long_run() {
  rm -f progress log.*
  env --default-signal "$@" lwsim run -c 2 -s 1 -T 1000 -P 0.1 -l --log-prefix log --format json \
    >out.json 2>progress &
  eventually grep -qs tps progress
}

# A request to stop gives the result so far, and its whole log.
for signal in INT TERM HUP XCPU; do
  start_long_run
  kill -$signal $!
  wait $!
  [[ $(member out.json interrupted) == ON ]]
  [[ $(member out.json transactions) == $(cat log.* | wc -l) ]]
  has_no_drafts
done

# Any other ends it at once.
start_long_run
kill -USR1 $!
exits_with $((128 + $(kill -l USR1))) wait $! 2>err
has_no_drafts

# Under nohup a hang-up is not a request.
start_long_run --ignore-signal=HUP
kill -HUP $!
lines=$(wc -l <progress)
eventually awk -v had="$lines" 'END { exit NR < had + 3 }' progress
kill -INT $!
wait $!

# A command with nothing to save dies of the signal, and writes nothing.
catches_sigterm() {
  [[ $(readlink "/proc/$1/exe") == */lwsim ]] &&
    (($(awk '/^SigCgt/ { print "0x" $2 }' "/proc/$1/status") >> 14 & 1))
}
dies_of_sigterm() {
  lwsim "$@" >out 2>err &
  eventually catches_sigterm $!
  kill -TERM $!
  exits_with 143 wait $! 2>err
  [[ ! -e written ]]
  has_no_drafts
}
mkfifo silent
dies_of_sigterm calibrate --host -o written
dies_of_sigterm stats silent
dies_of_sigterm compare silent silent
dies_of_sigterm report silent -o written
