#!/usr/bin/env bash
# Builds, in the current folder, the two releases of solver.hip as solver-1.hipfb and solver-2.hipfb.
# Usage: make_releases.sh LLVM_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
sources=$(dirname "$(readlink -f "$0")")

for release in 1 2; do
  clang++ -x hip -nogpulib -nogpuinc -O2 --no-offload-new-driver --cuda-device-only -mcode-object-version=5 \
    --offload-arch=gfx906 --offload-arch=gfx1030 "-DRELEASE=$release" -c "$sources/solver.hip" -o "solver-$release.hipfb"
done
