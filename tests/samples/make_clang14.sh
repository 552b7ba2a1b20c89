#!/usr/bin/env bash
# Builds, in the current folder, the samples that come from clang 14's OpenMP.
# Usage: make_clang14.sh CLANG
set -euo pipefail
clang=$1
sources=$(dirname "$(readlink -f "$0")")

# Its runtimes cannot be installed beside those of clang 22, so empty archives stand in for them.
for name in omp omptarget; do echo '!<arch>' >"lib$name.a"; done
"$clang" -fPIC -c "$sources/registry.c" -o registry.o
"$clang" -O1 -fopenmp -nogpulib "-fopenmp-targets=amdgcn-amd-amdhsa,$("$clang" -dumpmachine)" \
  -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx906 -shared -fPIC -L. -Wl,-Bsymbolic,-z,noseparate-code \
  "$sources/region.c" "$sources/../packaging/openmp_stand_ins.c" -Wl,registry.o -o openmp.so
