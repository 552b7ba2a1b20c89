#!/usr/bin/env bash
# Builds, in the current folder, what tests the simulated GPUs:
#   cases.so, cases-GPU_BUILD.hsaco  cases.c for the host, and for each GPU in several ways
#   hip_program, hip_program-O0      by hipcc
#   openmp_program                   by clang 19, with its own libomptarget
# Usage: make_programs.sh CLANG_22 CLANG_19 OPENMP_19_LIB_DIR HIPCC
set -euo pipefail
sources=$(dirname "$(readlink -f "$0")")
clang_22=$1 clang_19=$2 openmp=$3 hipcc=$4
export HIP_PLATFORM=amd

"$clang_22" -O1 -ffp-contract=off -fno-math-errno -shared -fPIC "$sources/cases.c" -lm -o cases.so
# HIP crashes on a kernel that lists OpenCL's device queue among its hidden arguments.
no_queue=(-Xclang -default-function-attr -Xclang amdgpu-no-default-queue
  -Xclang -default-function-attr -Xclang amdgpu-no-completion-action)
build_cases() { # GPU NAME COMPILER FLAG...
  "${@:3}" --target=amdgcn-amd-amdhsa "-mcpu=$1" -nogpulib -nostdlib -ffreestanding -ffp-contract=off \
    -fno-math-errno "${no_queue[@]}" "$sources/cases.c" -o "cases-$1_$2.hsaco"
}
# hipcc 5.2 drives clang 15.
build_cases gfx906 clang15 clang-15 -O2
for gpu in gfx906 gfx90a gfx942 gfx1100 gfx1201; do
  build_cases $gpu clang19 "$clang_19" -O2
  build_cases $gpu clang22 "$clang_22" -O2 -mcode-object-version=5
  build_cases $gpu clang22_O0 "$clang_22" -O0 -mcode-object-version=5
done
for gpu in gfx90a gfx942; do
  build_cases $gpu preloaded "$clang_22" -O2 -mcode-object-version=5 -mllvm -amdgpu-kernarg-preload-count=16 -munsafe-fp-atomics
done
for gpu in gfx1100 gfx1201; do
  build_cases $gpu wave64 "$clang_22" -O2 -mcode-object-version=5 -mwavefrontsize64 -munsafe-fp-atomics
done

"$hipcc" -w --offload-arch=gfx906 "$sources/hip_program.hip" -o hip_program
"$hipcc" -w -O0 --offload-arch=gfx906 "$sources/hip_program.hip" -o hip_program-O0

LIBRARY_PATH=$openmp "$clang_19" -O2 -fopenmp --offload-arch=gfx906 -nogpulib "$sources/openmp_program.c" \
  "-I$openmp/clang/19/include" "-L$openmp" -lomptarget.devicertl "-Wl,-rpath,$openmp" -o openmp_program
