#include "simulator/wave_launcher.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace simulator {
namespace {

namespace amdhsa = llvm::amdhsa;

// A kernel with preloaded arguments begins with code that loads them, for older firmware.
constexpr uint64_t kPreloadPrologueBytes = 256;

uint32_t field(uint32_t word, int32_t mask) {
  const auto bits = static_cast<uint32_t>(mask);
  return (word & bits) >> std::countr_zero(bits);
}

}  // namespace

WaveLauncher::WaveLauncher(const Dispatch& dispatch, Machine& machine)
    : dispatch_(dispatch), machine_(machine), memory_(machine.address_space()) {
  std::memcpy(&kernel_, memory_.reach(dispatch.packet.kernel_object, sizeof kernel_, Access::Read),
              sizeof kernel_);
  if (has(Processor::Wave32) && field(kernel_.kernel_code_properties,
                                      amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) != 0) {
    lanes_ = 32;
  }
  if (!has(Processor::PreloadsArguments)) kernel_.kernarg_preload = 0;
  static const bool is_lax = std::getenv("KFD_DOUBLE_LAX_ARGUMENTS") != nullptr;
  if (has(Processor::ExecutableArguments) && !is_lax && kernel_.kernarg_size != 0)
    memory_.reach(reinterpret_cast<uint64_t>(dispatch.packet.kernarg_address), 1, Access::Execute);
  find_scratch();
}

uint32_t WaveLauncher::rsrc2(int32_t mask) const { return field(kernel_.compute_pgm_rsrc2, mask); }

// A queue's scratch memory is a number of waves, each of a number of units. Where a GPU has several
// shader engines the number may be that of one, which is where a workgroup runs.
void WaveLauncher::find_scratch() {
  const hsa_kernel_dispatch_packet_t& packet = dispatch_.packet;
  const uint32_t waves = dispatch_.queue.compute_tmpring_size & 0xFFF;
  wave_scratch_bytes_ =
      uint64_t{dispatch_.queue.compute_tmpring_size >> 12} * dispatch_.processor.scratch_unit;
  if (packet.private_segment_size == 0) return;
  if (wave_scratch_bytes_ < uint64_t{lanes_} * packet.private_segment_size ||
      waves <
          waves_in({packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z})) {
    using enum Ending::Kind;
    throw Ending{lanes_ == 32 ? NeedsScratchFor32Lanes : NeedsScratchFor64Lanes};
  }
}

Wave WaveLauncher::start(const WavePlace& place, std::span<char> lds) const {
  Wave wave{dispatch_.processor, machine_, memory_, lds, lanes_};
  wave.pc =
      dispatch_.packet.kernel_object + static_cast<uint64_t>(kernel_.kernel_code_entry_byte_offset);
  wave.mode =
      (kernel_.compute_pgm_rsrc1 >> amdhsa::COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT) & 0xFF;
  if ((wave.mode & 0xF) != 0) not_simulated("a kernel that does not round to nearest");
  wave.scratch_size = wave_scratch_bytes_;
  wave.scratch_begin =
      dispatch_.queue.scratch_backing_memory_location + (place.scratch_slot * wave.scratch_size);
  wave.scalars.fill(kJunk);
  set_user_registers(wave);
  set_system_registers(wave, place);
  set_lanes(wave, place);
  return wave;
}

// The command processor sets these, in this order, if the descriptor asks for them.
void WaveLauncher::set_user_registers(Wave& wave) const {
  const amd_queue_t& queue = dispatch_.queue;
  const auto kernargs = reinterpret_cast<uint64_t>(dispatch_.packet.kernarg_address);
  auto* next = reinterpret_cast<char*>(wave.scalars.data());
  const auto give = [&](int32_t property, const auto& value) {
    if (field(kernel_.kernel_code_properties, property) == 0) return;
    std::memcpy(next, &value, sizeof value);
    next += sizeof value;
  };
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER,
       queue.scratch_resource_descriptor);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, dispatch_.packet_address);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, dispatch_.queue_address);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, kernargs);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, dispatch_.id);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT,
       queue.scratch_backing_memory_location);
  give(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE,
       divide_up(dispatch_.packet.private_segment_size, 4) * 4);

  const size_t words = field(kernel_.kernarg_preload, amdhsa::KERNARG_PRELOAD_SPEC_LENGTH);
  if (words == 0) return;
  const uint64_t skipped = field(kernel_.kernarg_preload, amdhsa::KERNARG_PRELOAD_SPEC_OFFSET);
  if (words > 16) throw Ending{Ending::Kind::IllegalInstruction};
  std::memcpy(next, memory_.reach(kernargs + (4 * skipped), 4 * words, Access::Read), 4 * words);
  wave.pc += kPreloadPrologueBytes;
}

// These follow, and differ from wave to wave.
void WaveLauncher::set_system_registers(Wave& wave, const WavePlace& place) const {
  size_t next = (kernel_.compute_pgm_rsrc2 >> 1) & 0x1F;  // The count of user registers.
  const auto give = [&](int32_t enable, uint32_t value) {
    if (rsrc2(enable) != 0) wave.scalars[next++] = value;
  };
  const auto [x, y, z] = place.group_id;
  if (has(Processor::IdsInTrapRegisters)) {
    wave.scalars[kTrapRegisters + 7] = (y & 0xFFFF) | (z << 16);
    wave.scalars[kTrapRegisters + 8] = place.index << 25;
    wave.scalars[kTrapRegisters + 9] = x;
  } else {
    give(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, x);
    give(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, y);
    give(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, z);
    give(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO,
         (place.index == 0 ? 1U << 31 : 0) | waves_in(place.group_size));
  }
  if (!has(Processor::ArchitectedScratch)) {
    give(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT,
         static_cast<uint32_t>(place.scratch_slot * wave.scratch_size));
  } else if (rsrc2(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT) != 0) {
    wave.set_pair(kFlatScratch, wave.scratch_begin);
  }
}

void WaveLauncher::set_lanes(Wave& wave, const WavePlace& place) const {
  VectorRegister junk;
  junk.fill(kJunk);
  const size_t units =
      field(kernel_.compute_pgm_rsrc1, amdhsa::COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) +
      1;
  wave.vectors.assign(units * dispatch_.processor.register_unit * (kMaxLanes / lanes_), junk);
  if (has(Processor::Accumulators)) {
    wave.first_accumulator =
        4 * (field(kernel_.compute_pgm_rsrc3, amdhsa::COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) + 1);
  }

  const Extent& size = place.group_size;
  const uint32_t first_item = place.index * lanes_;
  wave.set_pair(kExec, low_bits(std::min((size[0] * size[1] * size[2]) - first_item, lanes_)));
  const uint32_t last_axis = rsrc2(amdhsa::COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  for (const unsigned lane : wave.active_lanes()) {
    uint32_t item = first_item + lane;
    for (size_t axis = 0; axis <= std::min(last_axis, 2U); ++axis) {
      if (axis > 0 && has(Processor::PackedItemIds)) {
        wave.vectors[0][lane] |= item % size[axis] << (10 * axis);
      } else {
        wave.vectors[axis][lane] = item % size[axis];
      }
      item /= size[axis];
    }
  }
}

}  // namespace simulator
