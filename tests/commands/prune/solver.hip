// Two releases of one library, which -DRELEASE chooses between.
#include "../../samples/mini_hip.h"

namespace solver {

template <class T>
__global__ void fill(T* out, T value) {
  out[__builtin_amdgcn_workitem_id_x()] = value;
}
template __global__ void fill(int*, int);
template __global__ void fill(double*, double);

#if RELEASE == 1
__global__ void retired(int* out) { *out = 1; }
__global__ void scale(float* out, float factor) { *out *= factor; }
extern "C" __global__ void count(int* out, int step) { *out += step; }
extern "C" __global__ void gather(int* out, int index) { *out = index; }
#else
__global__ void novel(int* out) { *out = 2; }
__global__ void scale(float* out, float factor, int n) { out[n] *= factor; }
extern "C" __global__ void count(int* out, long step) { *out += step; }
extern "C" __global__ void gather(int* out, int index) {
  volatile int stack[100];
  stack[index] = index;
  *out = stack[*out];
}
#endif

}  // namespace solver
