#!/usr/bin/env bash
# The OpenMP example, on the real libomptarget and ROCr, over simulated GPUs.
# Usage: openmp.sh BUILD_DIR LLVM_BIN_DIR
# shellcheck source=tests/packaging/common.sh
source "$(dirname "$0")/common.sh"
install_and_move moved
use_pkg_config
PATH=$2:$PATH

clang -O2 -fopenmp --offload-arch=gfx906 -nogpulib -mcode-object-version=5 "$examples/openmp/choose_device.c" \
  "$here/openmp_stand_ins.c" "${flags[@]}" "-Wl,-rpath,$2/../lib" -o choose_device
expect 0 OMP_TARGET_OFFLOAD=MANDATORY "$on_amd" gfx1030,gfx906 ./choose_device
# Only the gfx906 executes, and OpenMP numbers only the GPUs that it has an image for.
[[ $said == "device 0 gave 42" ]]

expect 1 "$on_amd" gfx1030 ./choose_device
[[ $said == *"will not run on gfx1030"* ]]

# This shows that the kernel environment of clang 22 is read, though the runtime is a stand-in.
expect 0 "$on_amd" gfx906 "$prefix/bin/gpubin" run choose_device main u64=0 inout:i32=20
[[ $said == *42* ]]
