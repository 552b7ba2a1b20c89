#!/usr/bin/env bash
# A part of bench/run: gpubin check on a conda package, beside unpacking it. It runs in a scratch folder.
# Usage: package.sh [PACKAGE.conda]
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"
work="Check libtorch's conda package" time_target="at most 1.2" memory_target="under 256 MiB"

if [[ -z ${1:-} ]]; then
  row "$work" "" "" "not measured" "$time_target"
  row "The same: peak memory" "" "" "not measured" "$memory_target"
  exit
fi

ln -sf "$1" package.conda
# Both write the large members to the same disk.
export TMPDIR=$PWD
check=(gpubin check package.conda --target H100)
ours=$(milliseconds 3 "${check[*]}")
floor=$(milliseconds 3 "bash -o pipefail -c 'unzip -p package.conda pkg-\* | tar --zstd -x -C unpacked'" \
  --prepare "sh -c 'rm -rf unpacked && mkdir unpacked && sync'")
row "$work" "$ours ms" "floor $floor ms (unzip, zstd and tar)" \
  "$(calculate %.2f "$ours / $floor") of the floor's time" "$time_target"
row "The same: peak memory" "$(peak_mib "${check[@]}") MiB" "" "" "$memory_target"
rm -rf unpacked package.conda
