#include "backends/amdgpu/occupancy.h"

#include <algorithm>

namespace gpubin::internal::plugin::amdgpu {
namespace {

constexpr uint64_t kBarriersInComputeUnit = 16;
constexpr uint64_t kScratchSlotsInComputeUnit = 32;

uint64_t divide_up(uint64_t value, uint64_t divisor) { return (value + divisor - 1) / divisor; }

// The vector registers of one SIMD, for one lane.
struct RegisterFile {
  uint64_t size;
  uint64_t granule;          // A wave is given a multiple of this.
  uint64_t descriptor_unit;  // The descriptor counts in this.
};

// Those of gfx90a and its successors also hold the accumulators.
bool has_unified_registers(const AmdGeneration& gpu) {
  return gpu.major == 9 && (gpu.minor >= 4 || gpu.stepping == 0xA);
}

bool has_half_as_many_registers_again(const AmdGeneration& gpu) {
  if (gpu.major == 11 && gpu.minor == 0) return gpu.stepping <= 1;
  if (gpu.major == 11 && gpu.minor == 5) return gpu.stepping == 1;
  return gpu.major == 12 && gpu.minor == 0;
}

RegisterFile vector_registers(const AmdGeneration& gpu, bool is_wave32) {
  if (gpu.major < 10)
    return has_unified_registers(gpu) ? RegisterFile{512, 8, 8} : RegisterFile{256, 4, 4};
  RegisterFile file{1024, 16, 8};
  if (!gpu.is_at_least(10, 3)) file.granule = 8;
  if (has_half_as_many_registers_again(gpu)) file = {1536, 24, 8};
  // A wave can then have all 1,024.
  if (gpu.is_at_least(12, 5)) file.descriptor_unit = 16;
  return is_wave32 ? file : RegisterFile{file.size / 2, file.granule / 2, file.descriptor_unit / 2};
}

uint64_t wave_slots_in_simd(const AmdGeneration& gpu) {
  if (gpu.major < 10) return has_unified_registers(gpu) ? 8 : 10;
  return gpu.is_at_least(10, 3) ? 16 : 20;
}

// A block is given a multiple of this.
uint64_t lds_granule(const AmdGeneration& gpu) {
  if (gpu.major == 9 && gpu.minor == 5) return 1280;
  if (gpu.is_at_least(12, 5)) return 2048;
  return gpu.is_at_least(10, 3) ? 1024 : 512;
}

uint64_t waves_in_simd(const ComputeUnits& units, const KernelDescriptor& kernel, bool is_wave32) {
  const RegisterFile file = vector_registers(units.generation, is_wave32);
  const uint64_t vectors = ((kernel.resources_1 & 0x3F) + 1) * file.descriptor_unit;
  const uint64_t waves =
      std::min({uint64_t{units.waves / units.simds}, wave_slots_in_simd(units.generation),
                file.size / file.granule / divide_up(vectors, file.granule)});
  // From gfx10, every wave has scalar registers of its own.
  if (units.generation.major >= 10) return waves;
  const uint64_t scalars = (((kernel.resources_1 >> 6) & 0xF) + 1) * uint64_t{8};
  return std::min(waves, 800 / (divide_up(scalars, 16) * 16));
}

}  // namespace

uint64_t resident_blocks(const ComputeUnits& units, const KernelDescriptor& kernel,
                         uint32_t block_threads, uint64_t lds_bytes) {
  const bool is_wave32 = (kernel.properties & (1U << 10)) != 0;
  // From gfx10, a kernel may treat each pair of compute units as one.
  const uint64_t joined =
      units.generation.major >= 10 && (kernel.resources_1 & (1U << 29)) != 0 ? 2 : 1;
  const uint64_t block_waves = divide_up(block_threads, is_wave32 ? 32 : 64);
  uint64_t blocks = joined * units.simds * waves_in_simd(units, kernel, is_wave32) / block_waves;
  if (block_waves > 1) blocks = std::min(blocks, joined * kBarriersInComputeUnit);
  const bool uses_scratch = (kernel.resources_2 & 1) != 0;
  if (uses_scratch) blocks = std::min(blocks, joined * kScratchSlotsInComputeUnit / block_waves);
  if (lds_bytes != 0) {
    const uint64_t granule = lds_granule(units.generation);
    blocks = std::min(blocks, joined * units.lds_bytes / granule / divide_up(lds_bytes, granule));
  }
  return blocks * (units.count / joined);
}

}  // namespace gpubin::internal::plugin::amdgpu
