# shellcheck shell=bash
# What the tests of the programs share. Each runs in an empty folder, and is
# given the folder of the binaries.
set -euo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

PATH=$(readlink -f "$1"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Runs a command, which must end with the given status.
exits_with() {
  local expected=$1 status=0
  shift
  "$@" || status=$?
  [[ $status == "$expected" ]] || {
    echo "status $status, not $expected: $*" >&2
    return 1
  }
}

# Runs a command until it succeeds, for a minute at most.
eventually() {
  for _ in {1..3000}; do
    "$@" && return
    sleep 0.02
  done
  return 1
}

# Prints one member of a JSON file, and fails if the file is not JSON.
member() {
  local file=$1
  shift
  echo "file(READ $file text)
        string(JSON value GET \"\${text}\" $*)
        message(\"\${value}\")" >member.cmake
  cmake -P member.cmake 2>&1
}
