#!/usr/bin/env bash
# usage: build-by-folder.sh DIRECTORY [BUILD_FLAG...]
#
# Builds a configured Ninja directory with each folder as one unit, which is
# quicker. Private names may clash there, so a unit that fails is then compiled
# file by file, and only that can fail the build.
set -euo pipefail

directory=$1
shift
log=$directory/build.log

build() {
  cmake -DLWSIM_COMPILE_BY_FOLDER=ON -DLWSIM_COMPILE_APART="$1" "$directory" >"$log" 2>&1 &&
    cmake --build "$directory" -j "$(nproc)" "${@:2}" -- -k 0 >"$log" 2>&1
}

apart=$(sed -n 's/^LWSIM_COMPILE_APART:[A-Z]*=//p' "$directory/CMakeCache.txt")
build "$apart" "$@" && exit 0
failed=$(sed -nE 's|^FAILED: .*/(\w+)\.dir/Unity/unity_(in_\w*)_cxx\.cxx\.o.*|\1/\2|p' "$log" |
  paste -sd ';')
if [[ -n $failed ]]; then
  echo "Compiling file by file: $failed"
  build "${apart:+$apart;}$failed" "$@" && exit 0
fi
grep -vE '^\[[0-9]+/[0-9]+\]' "$log" >&2
exit 1
