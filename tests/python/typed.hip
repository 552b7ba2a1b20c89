// Kernels whose mangled names give the types of their parameters.
#include "../samples/mini_hip.h"

struct Pair {
  signed char tag;
  double value;
};

template <class First, class Second>
struct Both {
  First first;
  Second second;
};

template <class T>
__global__ void fill(T* __restrict__ out, T value, unsigned long count) {
  for (unsigned long i = 0; i < count; ++i) out[i] = value;
}
template __global__ void fill<float>(float*, float, unsigned long);
template __global__ void fill<short>(short*, short, unsigned long);

__global__ void echo(Pair pair, Both<int, float> both, bool flag, const double* maybe,
                     double* out) {
  out[0] = pair.tag;
  out[1] = pair.value;
  out[2] = both.first;
  out[3] = both.second;
  out[4] = flag;
  out[5] = maybe ? *maybe : -1;
}
