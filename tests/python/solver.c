/* The library that docs/python.md calls libsolver.so. */
#include <stdint.h>

#ifdef __AMDGPU__
#include <gpuintrin.h>
#define KERNEL __gpu_kernel void
#define THREAD ((__gpu_block_id_x() * __gpu_num_threads_x()) + __gpu_thread_id_x())
#define THREADS (__gpu_num_blocks_x() * __gpu_num_threads_x())
typedef float Float;
static float value_of(Float passed) { return passed; }
#else
/* The host calls a function once, and passes each argument as an integer. */
#define KERNEL void
#define THREAD 0
#define THREADS 1
typedef uint32_t Float;
static float value_of(Float passed) {
  float value;
  __builtin_memcpy(&value, &passed, sizeof value);
  return value;
}
#endif

#pragma GCC visibility push(protected)

float offset = 0;

KERNEL scale(float* y, Float factor, int n) {
  for (int i = THREAD; i < n; i += THREADS) y[i] = (y[i] * value_of(factor)) + offset;
}

KERNEL address_of(const void* array, uint64_t* out) { *out = (uintptr_t)array; }

KERNEL add_one_to_each(int* first, int* second) {
  *first += 1;
  *second += 1;
}
