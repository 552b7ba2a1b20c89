#!/usr/bin/env bash
# A part of bench/run: what ten times the bundles, images, kernels or archive members cost.
# Usage: scaling.sh BUILD_DIR, in a scratch folder.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=bench/lib.sh
source "$(dirname "$0")/lib.sh"
samples=$1/tests/data/llvm

# Each writes `input`, with that many.
make_bundles() { for _ in $(seq "$1"); do echo "$samples/plain.hipfb"; done | xargs -d '\n' cat >input; }

make_images() {
  for number in $(seq "$1"); do
    echo "--image=file=$samples/second-gfx906-v5.hsaco,triple=other$number"
  done >arguments
  llvm-offload-binary -o input @arguments
}

make_kernels() {
  seq "$1" | sed 's/.*/__attribute__((amdgpu_kernel)) void k&(int* p) {}/' >kernels.c
  clang -O1 --target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -nostdlib kernels.c -o input
}

make_members() {
  rm -f input
  for _ in $(seq "$1"); do echo "$samples/first.o"; done | xargs -d '\n' ar qcS input
}

compare() { # WHAT COUNT FLAG TITLE
  local small small_mib large large_mib
  "make_$1" "$2"
  small=$(milliseconds 10 "gpubin list $3 input") small_mib=$(peak_mib gpubin list "$3" input)
  "make_$1" "${2}0"
  large=$(milliseconds 10 "gpubin list $3 input") large_mib=$(peak_mib gpubin list "$3" input)
  row "$4 a file of ${2}0 $1" "$large ms, $large_mib MiB" "$small ms, $small_mib MiB (with $2 $1)" \
    "$(calculate %.1f "$large / $small") times the time, $(calculate %.1f "$large_mib / $small_mib") times the memory" "at most 12"
}

for job in bundles:1000 images:400 kernels:1000 members:1000; do
  compare "${job%:*}" "${job#*:}" --kernels List
done
compare bundles 1000 --gpus "List the GPUs of"
rm input
