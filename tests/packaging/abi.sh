#!/usr/bin/env bash
# Holds the exported symbols, their versions and the layout of every public type to libgpubin.abi.
# After an addition, run `abi.sh BUILD_DIR --update` and commit the result.
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
headers=$here/../../include/gpubin

exports() { nm --dynamic --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort; }
diff <(exports "$build/lib/libgpubin.so" | sed 's/@.*//' | sort) \
  <(tr -d '\n' <"$headers/gpubin.h" | grep -oP 'GPUBIN_API [^;(]*\Kgpubin_\w+(?=\()' | sort)
for plugin in "$build"/lib/gpubin/*.so; do diff <(exports "$plugin") <(echo gpubin_backend_query_versioned); done

# A library with a variable for each export and each type stands for the real one, whose own debug
# information would be mostly C++.
{
  echo '#include <gpubin/backend.h>'
  exports "$build/lib/libgpubin.so" | tr . _ | sed -E 's/(.*)@@(.*)/__typeof__(\1)* \1_\2;/'
  sed -nE 's/^\} (gpubin_\w+);/\1 \1_layout;/p' "$headers/gpubin.h" "$headers/backend.h"
} >surface.c
gcc -g -shared -fPIC -nostdlib "-I$headers/.." surface.c -o surface.so \
  "-Wl,-soname,$(objdump -p "$build/lib/libgpubin.so" | awk '$1 == "SONAME" { print $2 }')"
abidw --no-architecture --no-corpus-path --no-comp-dir-path --no-show-locs --type-id-style hash surface.so >now.abi
[[ ${2:-} != --update ]] || cp now.abi "$here/libgpubin.abi"
abidiff --harmless "$here/libgpubin.abi" now.abi
