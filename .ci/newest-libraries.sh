#!/usr/bin/env bash
# Builds the benchmarks, and the lock kit's tests, against conda-forge's Abseil,
# Google Benchmark and GoogleTest, which are years newer than Debian's. Arguments
# go to CMake.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

if ! command -v micromamba >/dev/null; then
  echo "This step needs micromamba on the PATH." >&2
  exit 1
fi
if [[ ! -d build/libraries/conda-meta ]]; then
  micromamba create --yes --quiet --prefix "$PWD/build/libraries" --channel conda-forge \
    'benchmark>=1.9.2' 'libabseil>=2025' 'gtest>=1.17' gmock
fi
cmake --preset newest --log-level=WARNING "$@"
for package in absl benchmark GTest; do
  grep "^${package}_DIR:.*/build/libraries/" build/newest/CMakeCache.txt
done
cmake/build-by-folder.sh build/newest --target bench_lwlock lwsim_testing lwsim_cli \
  test/CMakeFiles/unit_tests.dir/Unity/unity_in_kit_cxx.cxx.o
test/programs/benchmark_library_test.sh "$PWD/build/newest/bin"
