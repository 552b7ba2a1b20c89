/* Global constructors, which must run in the order of their priorities when an image is loaded, and
 * destructors, which must run in the opposite order when it is unloaded. */
#include <stdint.h>

#pragma GCC visibility push(protected)

volatile uint32_t digits = 0;

__attribute__((constructor)) static void last(void) { digits = (digits * 10) + 3; }
__attribute__((constructor(1000))) static void second(void) { digits = (digits * 10) + 2; }
__attribute__((constructor(200))) static void first(void) { digits = (digits * 10) + 1; }

/* The host aims it at memory that outlasts the image. */
volatile uint32_t* volatile farewell = 0;

static void say(uint32_t digit) {
  if (farewell) *farewell = (*farewell * 10) + digit;
}

__attribute__((destructor(1000))) static void undo_middle(void) { say(2); }
__attribute__((destructor)) static void undo_latest(void) { say(3); }
__attribute__((destructor(200))) static void undo_earliest(void) { say(1); }
