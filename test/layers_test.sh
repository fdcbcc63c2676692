#!/usr/bin/env bash
# Every #include in lib/ points down the list in lib/layers.txt.
set -euo pipefail

# Prints each include that is not allowed, and fails if there is one. A guest's
# files are compiled with users' code, and include theirs.
check() {
  (cd "$1" && grep -rHE --include='*.h' --include='*.cc' --exclude-dir=guest '^#include "[a-z_/]+/' . | awk '
    function folder(path) { sub(/\/[^\/]*$/, "", path); return path }
    NR == FNR {
      if (/^#/) next
      name = $1; sub(/:/, "", name)
      may[name] = " base " name " "
      for (i = 2; i <= NF; ++i) may[name] = may[name] may[$i]
      next
    }
    {
      split($0, part, /[:"]/)
      from = folder(substr(part[1], 3)); to = folder(part[3])
      if (to ~ /^(absl|benchmark|gtest|lwsim)(\/|$)/ || index(may[from], " " to " ")) next
      print "lib/" substr(part[1], 3) " may not include " part[3]
      failed = 1
    }
    END { exit failed }' layers.txt -)
}

lib=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../lib
check "$lib"

# And it can fail: a platform must not know the engine.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$lib/layers.txt" "$work"
mkdir "$work/sim"
echo '#include "engine/server.h"' >"$work/sim/upward.h"
[[ $(check "$work" || true) == "lib/sim/upward.h may not include engine/server.h" ]]
