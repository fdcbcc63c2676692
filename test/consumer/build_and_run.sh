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
cp "$here/CMakeLists.txt" "$root/test/data/locks/futex.c" "$work/source"
# A block that opens with "// NAME.h" is a header, and any other a program.
awk -v to="$work/source" '
  /^```cpp$/ {
    getline
    file = to "/" ($2 ~ /\.h$/ ? $2 : "example_" ++count ".cc")
  }
  /^```/ { file = "" }
  file { print > file }' "$root"/README.md "$root"/docs/library.md "$root"/docs/tutorial.md

cmake -S "$work/source" -B "$work/installed" -G Ninja --log-level=WARNING \
  -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/installed"
for example in "$work"/installed/example_*; do
  case $(cat "$work/source/$(basename "$example").cc") in
    *lwsim/cli.h*) "$example" run --on xeon-64 -c 4 -s 1 --lock all=TicketLock ;;
    *lwsim/benchmark.h*) "$example" --benchmark_filter='ProcArray/ReadWrite.*threads:1$' ;;
    *"Fails, on purpose"*) { "$example" --gtest_filter='*Checker' || true; } | grep "Data race" ;;
    *) "$example" ;;
  esac >/dev/null
done

# A user's own CI: a sound lock's case passes, and its faulty twin's fails.
ctest --test-dir "$work/installed" -R '^sound$' --no-tests=error >/dev/null
{ ctest --test-dir "$work/installed" -R '^faulty$' --output-on-failure 2>&1 || true; } |
  grep "Data race" >/dev/null

# A program that links only the library needs none of the tools' libraries.
tools='lib(archive|nlopt|hwloc)'
link_line() { ninja -C "$1" -t commands -s "$2"; }
link_line "$work/installed" example_1 | grep liblwsim.a | grep -vE "$tools" >/dev/null
with_tools=$(basename "$(grep -l lwsim/cli.h "$work"/source/*.cc | head -1)" .cc)
[[ $(link_line "$work/installed" "$with_tools" | grep -oE "$tools" | sort -u | wc -l) == 3 ]]

# What is no lock gets one error, which names the missing member.
printf '%s\n' '#include <lwsim/testing.h>' \
  'template <class P> struct Half { void lock(); };' 'LWSIM_TEST_LOCK(Half);' >"$work/half.cc"
errors=$(c++ -std=c++20 -fsyntax-only -I"$work/prefix/include" "$work/half.cc" 2>&1 |
  grep error | sed 's/.*error: //' | sort -u || true)
[[ $errors == *"void unlock()"* && $(wc -l <<<"$errors") == 1 ]]

# One example, which links only the library: nothing else may be built. The
# tools' libraries are hidden, as on a machine that lacks them.
find "$work/source" -name '*.cc' ! -name example_1.cc -delete
cmake -S "$work/source" -B "$work/fetched" -G Ninja --log-level=WARNING \
  -DLWSIM_GIT_URL="file://$(readlink -f "$root")" \
  -DLWSIM_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DLWSIM_archive_LIBRARY=OFF -DLWSIM_hwloc_LIBRARY=OFF -DLWSIM_nlopt_LIBRARY=OFF
# The library compiles as it does alone, so it is enough to ask what would be built.
ninja -C "$work/fetched" CMakeFiles/example_1.dir/example_1.cc.o >/dev/null
commands=$(ninja -C "$work/fetched" -t commands all)
grep -q 'liblwsim.a .*-o example_1\|-o example_1 .*liblwsim.a' <<<"$commands"
extras=$(grep -oE '/lwsim_(cli|tools|benchmark|testing)\.dir/|/(bench|test)/CMakeFiles/' \
  <<<"$commands" | sort -u || true)
[[ -z $extras ]] || { echo "FetchContent would also build: $extras" >&2 && exit 1; }
