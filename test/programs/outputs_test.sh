#!/usr/bin/env bash
# No output harms another file, and a broken stream harms no output.
machine=$(readlink -f "$(dirname "$0")/../data/round.json")
# shellcheck source=test/programs/support.sh
source "$(dirname "$0")/support.sh"

run=(lwsim run --on xeon-64 -s 1 -t 3)
sweep=(lwsim sweep --on xeon-64 -s 1 -t 3 -c '1,2')
"${sweep[@]}" -o results.jsonl >summary 2>progress
"${run[@]}" -l --log-prefix first --trace trace.json >out
"${run[@]}" -l --log-prefix second >out
lwsim report results.jsonl -o page.html 2>err
lwsim report results.jsonl -o table.csv 2>err
cp "$machine" machine.json
echo "shared_buffers = 1GB" >notes.txt
ln -s results.jsonl alias.html

refuses_to_replace() {
  local file=$1
  shift
  cp "$file" before
  exits_with 2 "$@" "$file" >out 2>err
  grep -qF "\"$file\"" err
  cmp "$file" before
  [[ ! -s out ]]
}
for file in results.jsonl alias.html machine.json notes.txt first.* trace.json page.html table.csv; do
  [[ $file == trace.json ]] || refuses_to_replace "$file" "${run[@]}" --trace
  [[ $file == machine.json ]] || refuses_to_replace "$file" lwsim calibrate --host -o
  [[ $file == page.html ]] || refuses_to_replace "$file" lwsim report second.* --format html -o
  [[ $file == table.csv ]] || refuses_to_replace "$file" lwsim report second.* --format csv -o
  [[ $file == results.jsonl || $file == alias.html ]] || refuses_to_replace "$file" "${sweep[@]}" -o
done
refuses_to_replace machine.json lwsim calibrate --on machine.json -o

# Each may replace its own kind, or an empty file.
"${run[@]}" --trace trace.json >out
lwsim report results.jsonl -o table.csv 2>err
touch empty
"${run[@]}" --trace empty >out
cmp empty trace.json

# A link stays, and the file behind it keeps its permissions.
mkdir elsewhere
echo stale >elsewhere/real.html
chmod 640 elsewhere/real.html
ln -s real.html elsewhere/near.html
ln -s elsewhere/near.html soft.html
ln -s elsewhere/new.html dangling.html
echo stale >twin.html
ln twin.html hard.html
for link in soft.html dangling.html hard.html; do lwsim report results.jsonl -o $link 2>err; done
[[ -L soft.html && -L dangling.html && hard.html -ef twin.html ]]
for file in elsewhere/real.html elsewhere/new.html twin.html; do cmp $file page.html; done
[[ $(stat -c %a elsewhere/real.html) == 640 ]]
ln -s loop.html loop.html
exits_with 2 lwsim report results.jsonl -o loop.html 2>err

# Nothing that is printed lands in a file.
"${sweep[@]}" -o no_errors.jsonl 2>&- | cmp - summary
exits_with 1 "${sweep[@]}" -o no_streams.jsonl --format json <&- >&- 2>&-
for file in no_errors.jsonl no_streams.jsonl; do cmp <(sort $file) <(sort results.jsonl); done
# shellcheck disable=SC2094 # That is the mistake under test.
exits_with 2 "${sweep[@]}" -o both.jsonl >both.jsonl 2>err
grep -q 'standard output also goes' err

# The files are finished though standard output is closed, or nobody reads it.
mkfifo pipe
# shellcheck disable=SC2094 # A pipe opens only while it has a reader.
exec 3<>pipe 4>pipe 3<&-
exits_with 1 "${run[@]}" -l --log-prefix closed --trace closed.json >&- 2>err
exits_with 1 "${run[@]}" -l --log-prefix unread --trace unread.json >&4 2>err
grep -q 'cannot write to standard output' err
for name in closed unread; do
  cmp $name.json trace.json
  [[ $(cat $name.[0-9]* | wc -l) == 3 ]]
done

# And the result is printed though a file does not fit.
(ulimit -f 1 && exits_with 1 "${run[@]}" --trace large.json 2>err) | grep tps >out
[[ ! -e large.json && -z $(find . -name '*.partial') ]]
