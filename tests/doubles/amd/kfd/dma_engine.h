// One queue of the DMA engine, on which ROCr copies between the host and a GPU. The packets are
// those of ROCr's sdma_registers.h, for gfx9 and later.
#pragma once

#include "kfd/engine.h"

namespace kfd_double {

class DmaEngine final : public Engine {
 public:
  DmaEngine(const Gpu& gpu, const kfd_ioctl_create_queue_args& args, uint64_t& doorbell);

 protected:
  bool process_next() override;

 private:
  bool execute(uint32_t header);

  // These take the next words of the packet.
  uint32_t word();
  uint64_t two_words();
  void skip(uint32_t words) { read_ += uint64_t{4} * words; }

  template <class T>
  T& target(uint64_t address) {
    return *reinterpret_cast<T*>(memory().reach(address, sizeof(T), simulator::Access::Write));
  }
  void copy(uint64_t to, uint64_t from, uint64_t size);

  void copy_linear();
  void copy_box(uint32_t header);
  void fill(uint32_t header);
  bool wait_for_word(uint32_t header);
  void add(uint32_t header);

  uint64_t ring_address_;
  uint64_t ring_bytes_;
  // These four count bytes, and never wrap around.
  uint64_t& read_index_;
  uint64_t& write_index_;
  uint64_t read_ = 0;
  uint64_t written_ = 0;
};

}  // namespace kfd_double
