#include "conformance/hip_prelude.h"

__device__ unsigned visits;

extern "C" __global__ void visit() { ++visits; }

// Clang refuses a destructor that is marked __device__ in so many words.
#pragma clang force_cuda_host_device begin
__attribute__((destructor, used)) void leave() {
  printf("leaving after %u visits\n", visits);
  assert(visits < 2);
}
#pragma clang force_cuda_host_device end
