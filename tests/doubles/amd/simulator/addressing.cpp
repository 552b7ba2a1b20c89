#include "simulator/addressing.h"

#include <algorithm>

namespace simulator {
namespace {

uint64_t lane_address(const Request& request) {
  return request.wave.read(request.address, request.lane) + static_cast<uint64_t>(request.offset);
}

// Global and scratch instructions end in a scalar part of the address, which may be "off".
uint64_t whole_address(const Request& request) {
  return request.wave.read(request.instruction.operands.back()) + lane_address(request);
}

Piece in_memory(const Request& request, uint64_t address, size_t size) {
  return {request.wave.memory.reach(address, size, request.access), size};
}

Piece in_lds(const Request& request, uint64_t offset) {
  const bool is_in_range = offset + request.size <= request.wave.lds.size();
  return {is_in_range ? &request.wave.lds[offset] : nullptr, request.size};
}

// In scratch memory, the lanes' copies of each word lie side by side. A stack that overflows would,
// on hardware, spoil the next wave's or fault. Here it always faults.
Piece in_scratch(const Request& request, uint64_t base, uint64_t offset) {
  const uint64_t word = (offset / 4 * request.wave.lanes) + request.lane;
  const uint64_t address = base + (4 * word) + (offset % 4);
  if (address - request.wave.scratch_begin >= request.wave.scratch_size)
    throw Ending{Ending::Kind::PageNotPresent, address};
  return in_memory(request, address, std::min(request.size, 4 - (offset % 4)));
}

}  // namespace

Piece locate_global(const Request& request) {
  return in_memory(request, whole_address(request), request.size);
}

Piece locate_flat(const Request& request) {
  const uint64_t address = lane_address(request);
  if (address - kSharedAperture < kApertureSize) return in_lds(request, address - kSharedAperture);
  if (address - kPrivateAperture < kApertureSize)
    return in_scratch(request, request.wave.pair(kFlatScratch), address - kPrivateAperture);
  return in_memory(request, address, request.size);
}

Piece locate_in_scratch(const Request& request) {
  return in_scratch(request, request.wave.pair(kFlatScratch),
                    whole_address(request) & low_bits(32));
}

Piece locate_in_lds(const Request& request) {
  return in_lds(request, lane_address(request) & low_bits(32));
}

// Four scalar registers describe the buffer. It is either plain bytes, or laid out as scratch is.
Piece locate_in_buffer(const Request& request) {
  const Wave& wave = request.wave;
  const unsigned descriptor = request.instruction.operands[2].first;
  const uint64_t base = wave.pair(descriptor) & low_bits(48);
  const uint64_t stride_and_swizzle = wave.pair(descriptor) >> 48;
  const uint32_t size = wave.scalars[descriptor + 2];
  const auto scalar_offset = static_cast<uint32_t>(wave.read(request.instruction.operands[3]));

  const uint64_t offset = lane_address(request) & low_bits(32);
  if (stride_and_swizzle != 0) {
    // Bits 21 to 23 of the last word ask for 64 lanes, each at its own index.
    if (wave.processor.has(Processor::ArchitectedScratch) || !has_bit(stride_and_swizzle, 15) ||
        ((wave.scalars[descriptor + 3] >> 21) & 7) != 7) {
      not_simulated(request.instruction);
    }
    return in_scratch(request, base + scalar_offset, offset);
  }
  if (offset + scalar_offset + request.size > size) return {nullptr, request.size};
  return in_memory(request, base + scalar_offset + offset, request.size);
}

}  // namespace simulator
