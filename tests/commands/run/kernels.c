/* Kernels that show what they were given. */
#include <stdint.h>

#ifdef __AMDGPU__
#define KERNEL __attribute__((amdgpu_kernel)) void
#else
#include <stdio.h>
#define KERNEL void
#endif

#pragma GCC visibility push(protected)

struct Job {
  int8_t tag;
  const float* x;
  int16_t weights[3];
  struct {
    int8_t flag;
    double shift;
  } inner;
  int8_t filler;
  struct __attribute__((aligned(16))) {
    float x, y;
  } wide;
  double* out;
};

static void report(const struct Job* job) {
  job->out[0] = job->tag;
  job->out[1] = job->x[1];
  job->out[2] = job->weights[2];
  job->out[3] = job->inner.flag;
  job->out[4] = job->inner.shift;
  job->out[5] = job->wide.y;
}

KERNEL take_job(int8_t before, struct Job job, int8_t after) {
  report(&job);
  job.out[6] = before + after;
}

struct Job global_job;
KERNEL read_global_job(void) { report(&global_job); }

int32_t counter = 7;
int32_t table[3] __asm__("_ZN6filter5tableE") = {1, 1, 1};
KERNEL count(int32_t* out) { *out = counter += table[2]; }

KERNEL copy(uint64_t size, const volatile uint8_t* from, uint8_t* to) {
  for (uint64_t i = 0; i < size; ++i) to[i] = from[i];
}

#ifdef __AMDGPU__
KERNEL add_thread_numbers(double factor, uint32_t* sum, double* scaled_sum) {
  const uint32_t thread = __builtin_amdgcn_workitem_id_x();
  __atomic_fetch_add(sum, thread, __ATOMIC_RELAXED);
  __atomic_fetch_add(scaled_sum, factor * thread, __ATOMIC_RELAXED);
}
#else
KERNEL greet(void) { puts("hello"); }
#endif

KERNEL leave_alone(void* buffer) {}

/* Clang rounds these. */
static const union {
  __bf16 values[5];
  uint16_t bits[5];
} kBrainFloats = {{0.1, -3.14159, 257.0, 259.0, 3e38}};

KERNEL get_brain_floats(uint16_t* out) {
  for (int i = 0; i < 5; ++i) out[i] = kBrainFloats.bits[i];
}
