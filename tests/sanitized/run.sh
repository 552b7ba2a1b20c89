#!/usr/bin/env bash
# Builds a program of this folder with clang and a sanitizer, and runs it. gpubin comes through
# FetchContent, from a git repository that mirrors the working tree.
# Usage: run.sh MAIN_BUILD address/property_test | thread/stress_test | fuzzer/fuzzer [ARGUMENT...]
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
main=$(readlink -f "$1") kind=${2%/*} program=${2#*/}
work=$main/sanitized/$kind
case $kind in
  address) flags="-fsanitize=address,undefined" ;;
  fuzzer) flags="-fsanitize=address,undefined,fuzzer-no-link -O1" ;;
  thread) flags="-fsanitize=thread" ;;
esac
flags+=" -fno-sanitize=vptr -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS"

mkdir -p "$work"
"$here/../integration/mirror.sh" "$work/mirror.git"

{
  CC=clang-22 CXX=clang++-22 cmake -S "$here" -B "$work" -G Ninja --log-level=WARNING "-DCMAKE_CXX_FLAGS=$flags" \
    "-DGPUBIN_URL=file://$work/mirror.git" "-DMAIN_BUILD=$main"
  cmake --build "$work" --target "$program" --parallel "$(nproc)"
} >"$work/build.log" 2>&1 || { cat "$work/build.log" >&2 && exit 1; }
if [[ $kind == thread && -e $main/tests/on-amd ]]; then
  export TSAN_OPTIONS="suppressions='$here/uninstrumented.supp'"
  exec "$main/tests/on-amd" gfx906,gfx906 "$work/$program" "${@:3}"
fi
exec "$work/$program" "${@:3}"
