#include "kfd/dma_engine.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <sstream>

namespace kfd_double {
namespace {

using simulator::Access;

// The low half of a packet's first word.
enum class Operation : uint16_t {
  Nothing = 0,
  CopyLinear = 1,
  CopyBox = 1 | (4 << 8),
  Store = 5,
  Interrupt = 6,
  WaitForWord = 8,
  Atomic = 10,
  Fill = 11,
  StoreClock = 13 | (2 << 8),
  FlushCaches = 17 | (1 << 8),
};

std::atomic<uint64_t> copied_bytes = 0;

uint32_t bits(uint32_t word, unsigned first, unsigned count) {
  return static_cast<uint32_t>((word >> first) & ((uint64_t{1} << count) - 1));
}

[[noreturn]] void not_simulated(uint32_t header) {
  std::ostringstream text;
  text << "the DMA packet whose header is " << std::showbase << std::hex << header;
  simulator::not_simulated(text.str());
}

}  // namespace

uint64_t bytes_copied_by_dma() { return copied_bytes; }

DmaEngine::DmaEngine(const Gpu& gpu, const kfd_ioctl_create_queue_args& args, uint64_t& doorbell)
    : Engine(gpu, doorbell),
      ring_address_(args.ring_base_address),
      ring_bytes_(args.ring_size),
      read_index_(memory().at<uint64_t>(args.read_pointer_address)),
      write_index_(memory().at<uint64_t>(args.write_pointer_address)) {}

uint32_t DmaEngine::word() {
  if (read_ >= written_) violation("a DMA packet goes past what its queue's writer has released");
  const uint64_t address = ring_address_ + (read_ % ring_bytes_);
  skip(1);
  return *reinterpret_cast<uint32_t*>(memory().reach(address, 4, Access::Execute));
}

uint64_t DmaEngine::two_words() {
  const uint64_t low = word();
  return low | (uint64_t{word()} << 32);
}

bool DmaEngine::process_next() {
  const auto has_packet = [&] {
    if (read_ == written_ && take_ring())
      written_ = std::atomic_ref(write_index_).load(std::memory_order_acquire);
    return read_ < written_;
  };
  if (!poll(has_packet) || !execute(word())) return false;
  std::atomic_ref(read_index_).store(read_, std::memory_order_release);
  return true;
}

bool DmaEngine::execute(uint32_t header) {
  switch (static_cast<Operation>(header)) {
    case Operation::Nothing: skip(bits(header, 16, 14)); break;
    case Operation::CopyLinear: copy_linear(); break;
    case Operation::CopyBox: copy_box(header); break;
    case Operation::Fill: fill(header); break;
    case Operation::WaitForWord: return wait_for_word(header);
    case Operation::Atomic: add(header); break;
    case Operation::StoreClock: target<uint64_t>(two_words()) = gpu_clock(); break;
    case Operation::FlushCaches: skip(4); break;
    case Operation::Store: {
      const std::atomic_ref to(target<uint32_t>(two_words()));
      to.store(word(), std::memory_order_release);
      break;
    }
    case Operation::Interrupt:
      skip(1);
      handle_interrupt();
      break;
    default: not_simulated(header);
  }
  return true;
}

void DmaEngine::copy(uint64_t to, uint64_t from, uint64_t size) {
  copied_bytes += size;
  // It goes by pages, since a range may run from one allocation into the next.
  while (size > 0) {
    const uint64_t piece =
        std::min({size, kPageSize - (to % kPageSize), kPageSize - (from % kPageSize)});
    std::array<char, kPageSize> bytes;  // NOLINT(*-member-init): it is filled at once
    std::memcpy(bytes.data(), memory().reach(from, piece, Access::Read), piece);
    std::memcpy(memory().reach(to, piece, Access::Write), bytes.data(), piece);
    to += piece;
    from += piece;
    size -= piece;
  }
}

// Here and below, a packet has each size less one.
void DmaEngine::copy_linear() {
  const uint64_t size = bits(word(), 0, 30) + 1;
  skip(1);
  const uint64_t from = two_words();
  copy(two_words(), from, size);
}

// Offsets, pitches and the width count elements.
void DmaEngine::copy_box(uint32_t header) {
  struct Side {
    uint64_t start;
    uint64_t row_bytes;
    uint64_t slice_bytes;
  };

  const uint64_t element = uint64_t{1} << bits(header, 29, 3);
  const unsigned pitch_place = gpu().generation() >= 12 ? 16 : 13;
  const auto read_side = [&] {
    const uint64_t base = two_words();
    const uint32_t x_and_y = word();
    const uint32_t z_and_pitch = word();
    const uint64_t row = element * ((z_and_pitch >> pitch_place) + 1);
    const uint64_t slice = element * (uint64_t{word()} + 1);
    return Side{base + (element * bits(x_and_y, 0, 16)) + (row * bits(x_and_y, 16, 16)) +
                    (slice * bits(z_and_pitch, 0, pitch_place)),
                row, slice};
  };
  const Side from = read_side();
  const Side to = read_side();
  const uint32_t width_and_height = word();
  const uint32_t last_slice = bits(word(), 0, 16);
  for (uint64_t z = 0; z <= last_slice; ++z) {
    for (uint64_t y = 0; y <= bits(width_and_height, 16, 16); ++y) {
      const auto row_of = [&](const Side& side) {
        return side.start + (z * side.slice_bytes) + (y * side.row_bytes);
      };
      copy(row_of(to), row_of(from), element * (bits(width_and_height, 0, 16) + 1));
    }
  }
}

void DmaEngine::fill(uint32_t header) {
  constexpr uint32_t kWholeWords = 2;
  if (bits(header, 30, 2) != kWholeWords) not_simulated(header);
  const uint64_t address = two_words();
  const uint32_t value = word();
  const uint64_t words = (bits(word(), 0, 30) / 4) + 1;
  for (uint64_t i = 0; i < words; ++i) target<uint32_t>(address + (4 * i)) = value;
}

bool DmaEngine::wait_for_word(uint32_t header) {
  // With no other bit in its header, this packet flushes the path from the host instead.
  if (bits(header, 16, 16) == 0) {
    skip(5);
    return true;
  }
  constexpr uint32_t kMemoryEquals = 0xB;
  if (bits(header, 28, 4) != kMemoryEquals) not_simulated(header);
  const uint64_t address = two_words();
  const uint32_t value = word();
  const uint32_t mask = word();
  skip(1);
  return poll([&] {
    auto& awaited = *reinterpret_cast<uint32_t*>(memory().reach(address, 4, Access::Read));
    return (std::atomic_ref(awaited).load(std::memory_order_acquire) & mask) == value;
  });
}

void DmaEngine::add(uint32_t header) {
  constexpr uint32_t kAdd64 = 47;
  if (bits(header, 25, 7) != kAdd64) not_simulated(header);
  const std::atomic_ref to(target<uint64_t>(two_words()));
  to.fetch_add(two_words(), std::memory_order_release);
  skip(3);
}

}  // namespace kfd_double
