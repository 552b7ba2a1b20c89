// Kernels for both vendors that do and do not lead to the RPC client of LLVM's libc.
#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __noinline__ __attribute__((noinline))
#endif

extern "C" {

__attribute__((used)) __device__ volatile long __llvm_rpc_client[8];
__device__ volatile long unrelated = 5;

__device__ __noinline__ long ask_host() { return __llvm_rpc_client[3]; }
__device__ __noinline__ long ask_deeper() { return ask_host() + 1; }
__device__ __noinline__ long stay_on_device() { return unrelated; }

__global__ void innocent(long* out) { *out = stay_on_device(); }

#ifndef UNUSED
__global__ void directly(long* out) { *out = __llvm_rpc_client[1]; }
__global__ void through_calls(long* out) { *out = ask_deeper(); }
#endif

#ifdef TABLE
__device__ long (*table[])() = {ask_host};
__global__ void through_table(long* out) { *out = table[0](); }
#endif

#ifdef CONSTRUCTOR
struct Early {
  __device__ Early() { unrelated = CONSTRUCTOR(); }
};
__device__ Early early;
#endif

#ifdef POINTER
__global__ void give_pointer(long (**out)()) { *out = ask_host; }
__global__ void through_pointer(long (**function)()) { (*function)(); }
#endif
}
