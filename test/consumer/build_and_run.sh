#!/usr/bin/env bash
# Uses the library as another project would: installed from the given build
# directory, and fetched from git.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/prefix" >/dev/null
"$work/prefix/bin/lwsim" --version
test -x "$work/prefix/bin/bench_lwlock"

mkdir "$work/source"
cp "$here/CMakeLists.txt" "$work/source"
awk -v to="$work/source" '
  /^```cpp$/ { file = to "/example_" ++count ".cc"; next }
  /^```/ { file = "" }
  file { print > file }' "$root/README.md" "$root"/docs/*.md

cmake -S "$work/source" -B "$work/installed" -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/installed"
for example in "$work"/installed/example_*; do
  if grep -q lwsim/cli.h "$work/source/$(basename "$example").cc"; then
    "$example" run -s 1 --lock all=TicketLock >/dev/null
  else
    "$example"
  fi
done

# One example, which links only the library: nothing else may be built.
find "$work/source" -name '*.cc' ! -name example_1.cc -delete
cmake -S "$work/source" -B "$work/fetched" -G Ninja --log-level=WARNING \
  -DLWSIM_GIT_URL="file://$(readlink -f "$root")" \
  -DLWSIM_GIT_TAG="$(git -C "$root" rev-parse HEAD)"
cmake --build "$work/fetched" >/dev/null
"$work/fetched/example_1"
extras=$(find "$work/fetched" -name '*.o' | grep -E '/(cli|bench|test)/' || true)
[[ -z $extras ]] || { echo "FetchContent also built: $extras" >&2 && exit 1; }
