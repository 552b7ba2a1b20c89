// Regions as AMD's compiler describes them: CGOpenMPRuntimeGPU.cpp of ROCm's LLVM puts the mode in
// a variable of one byte, and an environment, if there is one, says only generic or SPMD.
#include "conformance/hip_prelude.h"

struct Environment {
  unsigned char uses_state_machine, may_nest, mode;
  int limits[6];
  void* pointers[2];
};

#define REGION(name, mode)                                                      \
  __device__ unsigned char __omp_offloading_##name##_exec_mode = mode;          \
  extern "C" __global__ void __omp_offloading_##name(void*, unsigned* visits) { \
    visits[thread_number()] = 1;                                                \
  }
#define DESCRIBED_REGION(name, mode, mode_in_environment) \
  REGION(name, mode)                                      \
  __device__ Environment __omp_offloading_##name##_kernel_environment = {0, 0, mode_in_environment};

REGION(bare, 0)
REGION(generic_alone, 1)
REGION(spmd_alone, 2)
DESCRIBED_REGION(spmd, 2, 2)
DESCRIBED_REGION(made_spmd, 1, 3)
DESCRIBED_REGION(llvms_no_loop, 6, 6)
REGION(no_loop_alone, 6)
REGION(big_jump_loop_alone, 7)
REGION(xteam_alone, 8)
DESCRIBED_REGION(no_loop, 6, 2)
DESCRIBED_REGION(big_jump_loop, 7, 2)
DESCRIBED_REGION(xteam, 8, 2)
