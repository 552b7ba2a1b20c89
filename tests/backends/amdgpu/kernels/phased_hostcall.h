// Stands in for the device's side of hostcall in AMD's libraries when they are built with
// USE_NEW_HOSTCALL_IMPL, which no package has. The layout and the steps are those of
// ockl/src/hostcall_impl.cl. This definition displaces the library's, whose printf and malloc then
// call it.
#pragma once

#include "conformance/hip_prelude.h"

#ifndef TICKS_BETWEEN_SIGNALS
#define TICKS_BETWEEN_SIGNALS 1000
#endif

extern "C" {
__device__ unsigned __ockl_lane_u32();
__device__ void __ockl_hsa_signal_add(Word signal, long value, int order);
}

static __device__ Word last_signal_time asm("last_signal_time");

namespace phased {

using Answer = long __attribute__((ext_vector_type(2)));

struct Header {
  Word active_lanes;
  unsigned service;
};

struct Buffer {
  unsigned* device_phases;
  unsigned* host_phases;
  unsigned* claims;
  Header* headers;
  Word (*payloads)[64][8];
  Word doorbell;
  unsigned packet_count;
};

__device__ inline bool is_with_host(const Buffer& buffer, unsigned packet) {
  return __atomic_load_n(&buffer.device_phases[packet], __ATOMIC_ACQUIRE) !=
         __atomic_load_n(&buffer.host_phases[packet], __ATOMIC_ACQUIRE);
}

__device__ inline unsigned claim(const Buffer& buffer) {
  for (unsigned packet = 0;; packet = packet + 1 == buffer.packet_count ? 0 : packet + 1) {
    const unsigned bit = 1U << (packet % 32);
    if ((__atomic_fetch_or(&buffer.claims[packet / 32], bit, __ATOMIC_RELAXED) & bit) == 0) {
      if (is_with_host(buffer, packet)) __builtin_trap();
      return packet;
    }
    __builtin_amdgcn_s_sleep(1);
  }
}

__device__ inline void ask_host(const Buffer& buffer, unsigned packet) {
  __atomic_store_n(&buffer.device_phases[packet], buffer.device_phases[packet] ^ 1,
                   __ATOMIC_RELEASE);
  const Word now = __builtin_readsteadycounter();
  if (now - __atomic_exchange_n(&last_signal_time, now, __ATOMIC_RELAXED) > TICKS_BETWEEN_SIGNALS)
    __ockl_hsa_signal_add(buffer.doorbell, 1, __ATOMIC_RELEASE);
  while (is_with_host(buffer, packet)) __builtin_amdgcn_s_sleep(1);
}

}  // namespace phased

extern "C" __attribute__((used)) __device__ phased::Answer __ockl_hostcall_internal(
    const phased::Buffer* buffer, unsigned service, Word a, Word b, Word c, Word d, Word e, Word f,
    Word g, Word h) {
  const unsigned lane = __ockl_lane_u32();
  const bool leads = lane == __builtin_amdgcn_readfirstlane(lane);
  const unsigned packet = __builtin_amdgcn_readfirstlane(leads ? phased::claim(*buffer) : 0);
  const Word active_lanes = __builtin_amdgcn_read_exec();
  volatile Word* words = buffer->payloads[packet][lane];
  const Word given[] = {a, b, c, d, e, f, g, h};
  for (unsigned i = 0; i < 8; ++i) words[i] = given[i];
  if (leads) {
    buffer->headers[packet] = {active_lanes, service};
    phased::ask_host(*buffer, packet);
  }
  __builtin_amdgcn_wave_barrier();
  const phased::Answer answer = {static_cast<long>(words[0]), static_cast<long>(words[1])};
  __builtin_amdgcn_wave_barrier();
  if (leads)
    __atomic_fetch_and(&buffer->claims[packet / 32], ~(1U << (packet % 32)), __ATOMIC_RELEASE);
  return answer;
}
