#include "conformance/hip_prelude.h"

// It never frees the block.
extern "C" __global__ void hoard(unsigned bytes, unsigned** out) {
  *out = static_cast<unsigned*>(malloc(bytes));
  if (*out) **out = bytes;
}
