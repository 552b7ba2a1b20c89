#!/usr/bin/env bash
# Builds the kernels of the Python tests in the current folder.
# Usage: make_kernels.sh LLVM_BIN_DIR
set -euo pipefail
PATH=$1:$PATH
here=$(dirname "$(readlink -f "$0")")

clang -O2 -shared -fPIC "$here/solver.c" -o host.so
images=("--image=file=host.so,triple=$(clang -dumpmachine)")
for gpu in gfx906 gfx906:xnack- gfx942; do
  clang -O2 --target=amdgcn-amd-amdhsa "-mcpu=$gpu" -mcode-object-version=5 -ffreestanding -nogpulib -nostdlib \
    "$here/solver.c" -o "$gpu.hsaco"
  images+=("--image=file=$gpu.hsaco,triple=amdgcn-amd-amdhsa,arch=$gpu")
done
llvm-offload-binary -o solver.offload "${images[@]}"
clang -shared -fPIC -x c /dev/null -Xclang -fembed-offload-object=solver.offload -c -o solver.o -Wno-unused-command-line-argument
llvm-objcopy --set-section-flags .llvm.offloading=alloc,readonly solver.o
clang -shared solver.o -o libsolver.so

clang -x hip -O2 -nogpuinc -nogpulib --cuda-device-only --offload-arch=gfx906 -mcode-object-version=5 \
  -c "$here/typed.hip" -o typed.hipfb

# HIP 5.2 loads nothing newer than code object version 4.
clang -O2 --target=amdgcn-amd-amdhsa -mcpu=gfx906 -mcode-object-version=4 -DIMAGE_NAME='""' -ffreestanding -nogpulib -nostdlib \
  "$here/../conformance/kernels.c" -o for-hip.hsaco
