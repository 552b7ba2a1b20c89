// The part of HIP's API that these programs use. HIP's own headers take seconds to compile.
#pragma once

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __managed__ __attribute__((managed))

struct dim3 {
  dim3(unsigned width) : x(width) {}
  unsigned x, y = 1, z = 1;
};

extern "C" {
int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void* stream = nullptr);
int hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                    void* stream);
int hipGetLastError();
int hipDeviceSynchronize();
int hipStreamAddCallback(void* stream, void (*callback)(void* stream, int status, void* data),
                         void* data, unsigned flags);
int hipHostMalloc(void** memory, size_t size, unsigned flags);
int hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, int kind);
}

inline void check(int status) {
  if (status == 0) return;
  fprintf(stderr, "HIP gave error %d\n", status);
  exit(1);
}

template <class T>
T* shared_number(T value) {
  void* memory = nullptr;
  check(hipHostMalloc(&memory, sizeof(T), 0));
  return &(*static_cast<T*>(memory) = value);
}

inline void finish() {
  check(hipGetLastError());
  check(hipDeviceSynchronize());
}

// HIP 6.3 waits for its event thread during dlclose, and that thread needs the dynamic linker's
// lock when it handles its first event. So a library that will be closed makes it handle one
// before.
inline void wait_for_event_thread() {
  sem_t called;
  sem_init(&called, 0, 0);
  const auto post = [](void*, int, void* data) { sem_post(static_cast<sem_t*>(data)); };
  check(hipStreamAddCallback(nullptr, post, &called, 0));
  sem_wait(&called);
  finish();
}

inline void set_variable(const int& variable, int value) {
  constexpr int kHostToDevice = 1;
  check(hipMemcpyToSymbol(&variable, &value, sizeof value, 0, kHostToDevice));
}
