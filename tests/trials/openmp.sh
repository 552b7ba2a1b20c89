#!/usr/bin/env bash
# OpenMP regions of LLVM 21 at each optimisation level. LLVM's own runtime runs them first, which
# shows that they are sound, and then gpubin does.
# shellcheck source=tests/trials/lib/trial.sh
source "$(dirname "$0")/lib/trial.sh"

need_trees llvm-21 rocm-7.2
llvm=$trees/llvm-21/usr/lib/llvm-21
# clang starts this machine's linker, so its own libraries cannot be in LD_LIBRARY_PATH.
if [[ ! -e $trees/llvm-21/adopted ]]; then
  for tool in clang lld clang-linker-wrapper clang-offload-packager; do
    tool=$(realpath "$llvm/bin/$tool")
    adopt "$tool"
    patchelf --force-rpath --set-rpath "$trees/base/$library_folder:$llvm/lib" "$tool"
  done
  patchelf --remove-rpath "$llvm/lib/libclang-cpp.so.21.1"
  touch "$trees/llvm-21/adopted"
fi
patchelf --remove-rpath "$trees/base/$library_folder/libLLVM.so.21.1"
copy_conformance_suite

run_regions() { # LEVEL
  local program=conformance/data/regions.amdgpu gpu gpus
  "$llvm/bin/clang" -fopenmp -nogpulibc -Wl,--allow-shlib-undefined "$1" "${simulated_gpus[@]/#/--offload-arch=}" \
    "$tests/conformance/regions.c" "$tests/trials/no_printing.c" -o $program
  adopt $program
  for gpu in "${simulated_gpus[@]}"; do
    # LLVM 21 does not put a kernel's arguments in executable memory.
    KFD_DOUBLE_LAX_ARGUMENTS=1 OMP_TARGET_OFFLOAD=mandatory more_libraries=$llvm/lib \
      on_trees "llvm-21 rocm-7.2" "$gpu" $program >"$gpu.txt"
    # The last square, that the generic region ran once and not on the host, and the last three results.
    grep -qE ' 998001 1 0 .* 1 4 50005007$' "$gpu.txt"
  done
  gpus=$(IFS=, && echo "${simulated_gpus[*]}")
  conform rocm-7.2 "$gpus" 'OpenMp.*/amdgpu*'
  ! grep SKIPPED tests.txt
}

versions="LLVM $(version_of llvm-21 clang-21), ROCr $(version_of rocm-7.2 libhsa-runtime64-1)"
for level in -O0 -O1 -O2 -O3 -Os -Oz; do
  trial "OpenMP regions at $level on all five GPUs ($versions)" run_regions $level
done
