#!/usr/bin/env bash
# Builds the script reader's fuzzer with clang, and runs a short seeded pass.
# Arguments go to libFuzzer: -runs=-1 -max_total_time=600 makes a long one.
# An input that fails is left in build/fuzz.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.."

cmake -S . -B build/fuzz -G Ninja --log-level=WARNING \
  -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Release \
  -DLWSIM_BUILD_FUZZER=ON -DLWSIM_BUILD_TESTS=ON -DLWSIM_BUILD_PROGRAMS=OFF
cmake/build-by-folder.sh build/fuzz --target script_fuzzer

corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT
build/fuzz/bin/script_fuzzer -seed=1 -runs=2000 -max_len=1024 -timeout=10 -entropic=0 \
  -verbosity=0 -print_funcs=0 -print_final_stats=1 -dict=test/sql/script_fuzzer.dict \
  -artifact_prefix=build/fuzz/ "$@" "$corpus" test/data/scripts 2>&1 |
  grep -v '# Uses: '
