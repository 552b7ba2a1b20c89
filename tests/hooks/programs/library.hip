// Its run() prints 100 + VALUE. The other macros make it stale in one way each.
#include "hip.h"

#ifndef VALUE
#define VALUE 1
#endif
#ifndef TERM
#define TERM int
#endif
#ifndef LENGTH
#define LENGTH 2
#endif
#ifndef NUMBER
#define NUMBER int
#endif
#ifndef STORAGE
#define STORAGE __device__
#endif

struct Term {
  TERM value;
};

STORAGE int table[LENGTH] = {VALUE};

__global__ void add(NUMBER* number, Term term) { *number = term.value + table[0]; }

extern "C" void run() {
  NUMBER* number = shared_number<NUMBER>(0);
  add<<<1, 1>>>(number, {100});
  finish();
  wait_for_event_thread();
  printf("%d\n", static_cast<int>(*number));
}
