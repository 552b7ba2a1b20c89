#!/usr/bin/env bash
# Builds kernels.c, in the current folder, as host.offload, and as GPU.hsaco for each simulated GPU.
# Usage: make_kernels.sh LLVM_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
kernels=$(dirname "$(readlink -f "$0")")/kernels.c

clang -O1 -shared -fPIC "$kernels" -o host.so
llvm-offload-binary "--image=file=host.so,triple=$(clang -dumpmachine)" -o host.offload
for gpu in gfx906 gfx90a gfx942 gfx1100 gfx1201; do
  clang -O1 --target=amdgcn-amd-amdhsa -mcpu=$gpu -mcode-object-version=5 -ffreestanding -nogpulib -nostdlib \
    "$kernels" -o $gpu.hsaco
done
