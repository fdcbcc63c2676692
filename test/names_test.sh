#!/usr/bin/env bash
# Two types of one name share their inline members when they are linked, and no
# tool says so: one is then destroyed as if it were the other.
set -euo pipefail

# Prints each type that two files define in one named namespace.
clashes() {
  # shellcheck disable=SC2016 # It is awk's text.
  find "$@" \( -name '*.h' -o -name '*.cc' \) -exec awk '
    FNR == 1 { scope = ""; is_private = 0 }
    /^namespace \{/ { is_private = 1 }
    /^}  \/\/ namespace$/ { is_private = 0 }
    /^namespace [a-z]/ { scope = scope "::" $2 }
    /^}  \/\/ namespace [a-z]/ { sub("::" $4 "$", "", scope) }
    !is_private && /^(struct|class) .*(\{|: )/ {
      name = $2 ~ /^(alignas|\[\[)/ ? $3 : $2
      if (name !~ /[<:]/) print scope "::" name, FILENAME
    }' {} + | sort -u | cut -d ' ' -f 1 | uniq -d
}

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
found=$(clashes include lib bench)
[[ -z $found ]] || { echo "Defined twice: $found" >&2 && exit 1; }

# And it can fail.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
printf 'namespace a {\nstruct Twin {};\n' | tee "$work/one.h" >"$work/two.h"
[[ $(clashes "$work") == ::a::Twin ]]
