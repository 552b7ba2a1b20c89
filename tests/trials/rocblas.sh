#!/usr/bin/env bash
# rocBLAS under the real HIP, beside the CPU. Its sgemm is hand-written assembly, from Tensile.
# shellcheck source=tests/trials/lib/trial.sh
source "$(dirname "$0")/lib/trial.sh"

run_routines() { # RELEASE GPU ROUTINE...
  local routine
  for routine in "${@:3}"; do on_trees "rocblas-$1 rocm-$1" "$2" "./rocblas-$1" "$routine"; done
}

try_release() { # RELEASE ROCBLAS_PACKAGE HIP_PACKAGE GPU...
  need_trees "rocblas-$1" "rocm-$1"
  local rocblas=$trees/rocblas-$1/$library_folder versions gpu
  cc -O1 "$tests/trials/rocblas.c" "$rocblas"/librocblas.so.? "$trees/rocm-$1/$library_folder"/libamdhip64.so.? \
    -Wl,--allow-shlib-undefined -o "rocblas-$1" 2>link.log
  adopt "rocblas-$1"
  ROCBLAS_TENSILE_LIBPATH=$(echo "$rocblas"/rocblas/*/library)
  export ROCBLAS_TENSILE_LIBPATH
  versions="rocBLAS $(version_of "rocblas-$1" "$2"), HIP $(version_of "rocm-$1" "$3")"
  for gpu in "${@:4}"; do
    trial "saxpy, sdot and sgemm on $gpu ($versions)" run_routines "$1" "$gpu" saxpy sdot sgemm
  done
}

try_release 6.4 librocblas4 libamdhip64-6 gfx906 gfx90a gfx1100
try_release 7.2 librocblas5 libamdhip64-7 "${simulated_gpus[@]}"
