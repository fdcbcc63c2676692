#!/usr/bin/env bash
# Installs those of the given Debian packages that are missing. Where it cannot,
# it lists them; CMake then says if one is really needed.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  command -v cmake >/dev/null && command -v ninja >/dev/null && exit 0
  echo "Install your system's equivalents of these Debian packages: $*" >&2
  exit 1
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Not installed, and there is no sudo: ${missing[*]}" >&2
    exit 0
  fi
  as_root=(sudo "${as_root[@]}")
fi
echo "Installing with apt: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq >&2
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
