#!/usr/bin/env bash
# However a sweep is stopped, the same command ends with the results of a sweep
# that never was.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

lwsim=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

sweep=("$lwsim" sweep --on opteron-32 -s 1 -t 10 -c '1,2,4' --seeds 3)
"${sweep[@]}" -o whole >summary 2>progress
[[ $(wc -l <whole) == 9 ]]
grep -q '^1 of 9 points done, about .* left' progress

resumes() {
  "${sweep[@]}" -o "$1" 2>progress | cmp - summary
  cmp <(sort "$1") <(sort whole)
}
resumes whole
[[ $(cat progress) == '"whole" already has 9 of the 9 points' ]]

# A full pipe holds it at its first line of progress, with one result stored.
mkfifo blocked
exec 3<>blocked
dd if=/dev/zero of=blocked bs=1 oflag=nonblock 2>/dev/null || true
"${sweep[@]}" -o killed 2>blocked &
until [[ -s killed && -z $(tail -c 1 killed) ]]; do sleep 0.02; done
status=0
"${sweep[@]}" -o killed 2>err || status=$?
kill -KILL $!
wait $! 2>/dev/null || true
[[ $status == 1 && $(wc -l <killed) == 1 ]]
grep -q 'another sweep is writing' err
tail -1 whole | cut -c 1-700 | tr -d '\n' >>killed
resumes killed
grep -q 'half-written' progress

# A limit on the size of files stands for a full disk.
status=0
(ulimit -f $(($(wc -c <whole) / 2048)) && exec "${sweep[@]}" -o full) >/dev/null 2>err || status=$?
[[ $status == 1 && -s full && -z $(tail -c 1 full) ]]
grep -q 'cannot write "full".*same command' err
resumes full

# Ctrl-C stores no half of a run.
"$lwsim" sweep -s 1 -T 1000 -P 0.1 -o stopped 2>stopping &
until grep -qs 'progress: 0 of 1' stopping; do sleep 0.02; done
kill -INT $!
status=0
wait $! || status=$?
[[ $status == 1 && ! -s stopped ]]

# A point that fails, here for want of a place for its log, stops no other.
status=0
(mkdir "log-2.$BASHPID" && exec "${sweep[@]}" -o failed -l --log-prefix log) >/dev/null 2>err || status=$?
[[ $status == 1 && $(wc -l <failed) == 8 && $(cat log-9.* | wc -l) == 40 ]]
grep -q '^Failed: lwsim run .* -c 1 .*--random-seed 2' err
resumes failed
