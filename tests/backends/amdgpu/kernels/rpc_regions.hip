// The shape of LLVM 21's OpenMP runtime when it is linked with libc and not optimised.
#include "conformance/hip_prelude.h"

extern "C" {

__attribute__((weak)) __device__ volatile long __llvm_rpc_client[8];
__device__ volatile unsigned __omp_rtl_debug_kind = 0;

__device__ void __assert_fail_internal() { __llvm_rpc_client[0] = 1; }
__device__ void fail_assertion() { __assert_fail_internal(); }

__device__ void __kmpc_parallel_51(void (*part)(long*), long* out) {
  if (__omp_rtl_debug_kind != 0) __assert_fail_internal();
  part(out);
}

__device__ void quiet_part(long* out) { *out = 5; }
__device__ void asserting_part(long*) { fail_assertion(); }

__device__ char __omp_offloading_quiet_exec_mode = 2;
__global__ void __omp_offloading_quiet(long* out) { __kmpc_parallel_51(quiet_part, out); }

__device__ char __omp_offloading_asserting_exec_mode = 2;
__global__ void __omp_offloading_asserting(long* out) { __kmpc_parallel_51(asserting_part, out); }
}
