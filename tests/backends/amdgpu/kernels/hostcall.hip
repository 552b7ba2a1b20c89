#include "conformance/hip_prelude.h"

extern "C" __global__ void count_off() { printf("%u\n", thread_number()); }

// AMD's malloc has the compare-and-swap that the older protocol needs.
#ifdef MALLOC
extern "C" __global__ void use_heap(unsigned* out) {
  auto* word = static_cast<volatile unsigned*>(malloc(sizeof(unsigned)));
  *word = thread_number() + 1;
  out[thread_number()] = *word;
  free(const_cast<unsigned*>(word));
}
#endif

// And this is what the newer one needs.
#ifdef SWAP
static __device__ Word latest;
extern "C" __global__ void swap(Word* value) {
  *value = __atomic_exchange_n(&latest, *value, __ATOMIC_RELAXED);
}
#endif
