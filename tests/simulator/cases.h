/* What cases.c shares with the test that runs it. */
#pragma once

#include <stdint.h>

enum { kCaseBlock = 128, kCaseItems = 1024 }; /* NOLINT(performance-enum-size): this is C too. */

/* The build for the host exports an array of these, called `cases`, that ends in a null name. Each
 * stands for a kernel that takes `in`, with three words for each item, and `out`, with one. */
struct Case {
  const char* name;
  int in_a_wave; /* 1 if each item has a wave to itself, whose scalar unit computes it. */
  uint64_t (*expected)(const uint64_t* in, uint32_t item);
};

/* The host's build must first be told how many lanes a wave has, and among how many of them
 * ds_bpermute_b32 moves values. */
void set_wave(uint32_t wave_lanes, uint32_t permuted_lanes);
