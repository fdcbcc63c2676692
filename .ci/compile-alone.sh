#!/usr/bin/env bash
# Every file that the default build compiles alone must parse alone. In a build by
# folder, a neighbour could supply an #include that it lacks.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

cmake -S . -B build/alone -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
  -DLWSIM_BUILD_TESTS=OFF >/dev/null
cd build/alone
run_lines() { xargs -d '\n' -n 1 -P "$(nproc)" sh -c; }
ninja -t commands >lines
grep -F -e -emit-pch lines | run_lines
# The engine is the same source on every platform, so once will do.
grep -E ' -c .*\.cc$' lines | grep -vE 'lwsim_on_(native|check)' | sed 's/$/ -fsyntax-only/' | run_lines
