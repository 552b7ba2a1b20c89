#!/usr/bin/env bash
# The conformance suite on ROCm 7.2, with kernels that are linked with its own device libraries.
# shellcheck source=tests/trials/lib/trial.sh
source "$(dirname "$0")/lib/trial.sh"

need_trees rocm-7.2
copy_conformance_suite
(cd conformance/data && "$tests/conformance/make_service_data.sh" clang-22 \
  "$trees/rocm-7.2/usr/lib/llvm-22/lib/clang/22/amdgcn/bitcode" - - -)

versions="ROCr $(version_of rocm-7.2 libhsa-runtime64-1), device libraries $(version_of rocm-7.2 rocm-device-libs-22)"
for gpu in "${simulated_gpus[@]}"; do
  trial "The conformance suite on $gpu ($versions)" conform rocm-7.2 "$gpu" '*/amdgpu*'
done
