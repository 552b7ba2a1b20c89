// Loading and launching by direct calls to ROCr, with no checks: the floor for the amdgpu backend.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bench {

inline void check(hsa_status_t status) {
  if (status != HSA_STATUS_SUCCESS && status != HSA_STATUS_INFO_BREAK)
    throw std::runtime_error("HSA status " + std::to_string(status));
}

class DirectModule {
 public:
  DirectModule(hsa_agent_t gpu, std::string_view image, const std::string& kernel_name) {
    check(hsa_code_object_reader_create_from_memory(image.data(), image.size(), &reader_));
    check(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                    nullptr, &executable_));
    check(hsa_executable_load_agent_code_object(executable_, gpu, reader_, nullptr, nullptr));
    check(hsa_executable_freeze(executable_, nullptr));
    hsa_executable_symbol_t symbol{};
    check(hsa_executable_get_symbol_by_name(executable_, (kernel_name + ".kd").c_str(), &gpu,
                                            &symbol));
    check(
        hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel));
  }
  DirectModule(const DirectModule&) = delete;
  DirectModule& operator=(const DirectModule&) = delete;
  ~DirectModule() {
    hsa_executable_destroy(executable_);
    hsa_code_object_reader_destroy(reader_);
  }

  uint64_t kernel = 0;

 private:
  hsa_code_object_reader_t reader_{};
  hsa_executable_t executable_{};
};

// It lasts for the rest of the process.
class DirectQueue {
 public:
  explicit DirectQueue(hsa_agent_t gpu) {
    check(hsa_queue_create(gpu, kSlots, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, UINT32_MAX,
                           UINT32_MAX, &queue_));
    for (hsa_signal_t& signal : signals_) check(hsa_signal_create(0, 0, nullptr, &signal));
    hsa_region_t kernargs{};
    const auto take_kernargs = [](hsa_region_t region, void* out) {
      uint32_t flags = 0;
      hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
      *static_cast<hsa_region_t*>(out) = region;
      return (flags & HSA_REGION_GLOBAL_FLAG_KERNARG) != 0 ? HSA_STATUS_INFO_BREAK
                                                           : HSA_STATUS_SUCCESS;
    };
    check(hsa_agent_iterate_regions(gpu, take_kernargs, &kernargs));
    check(hsa_memory_allocate(kernargs, kTurns * kArgumentBytes, &arguments_));
    check(hsa_amd_agents_allow_access(1, &gpu, nullptr, arguments_));
  }

  void launch_and_wait(uint64_t kernel, uint32_t value) {
    launch(kernel, value, 0, true);
    wait(0);
  }

  // With a signal on each launch, one could tell which have ended, as a user of gpubin can.
  enum class Signals : uint8_t { OnLast, OnEach };
  void launch_many_and_wait(uint64_t kernel, uint32_t value, size_t count, Signals signals) {
    for (size_t i = 0, room = 0; i < count; ++i, --room) {
      while (room == 0) {
        room = kSlots - (hsa_queue_load_write_index_relaxed(queue_) -
                         hsa_queue_load_read_index_scacquire(queue_));
      }
      launch(kernel, value, i % kTurns, signals == Signals::OnEach || i + 1 == count);
    }
    wait((count - 1) % kTurns);
  }

 private:
  static constexpr size_t kSlots = 256;
  // Packets run in order, so a signal and an argument block are free again after this many.
  static constexpr size_t kTurns = 2 * kSlots;
  static constexpr size_t kArgumentBytes = 64;

  void launch(uint64_t kernel, uint32_t value, size_t turn, bool is_signalled) {
    void* arguments = static_cast<char*>(arguments_) + (turn * kArgumentBytes);
    std::memcpy(arguments, &value, sizeof value);
    if (is_signalled) hsa_signal_store_relaxed(signals_[turn], 1);
    const uint64_t index = hsa_queue_add_write_index_relaxed(queue_, 1);
    auto& packet = static_cast<hsa_kernel_dispatch_packet_t*>(queue_->base_address)[index % kSlots];
    packet.setup = packet.workgroup_size_x = packet.workgroup_size_y = packet.workgroup_size_z = 1;
    packet.grid_size_x = packet.grid_size_y = packet.grid_size_z = 1;
    packet.kernel_object = kernel;
    packet.kernarg_address = arguments;
    packet.completion_signal = is_signalled ? signals_[turn] : hsa_signal_t{};
    // A dispatch, with a barrier and fences of system scope.
    std::atomic_ref(packet.header).store(0x1502, std::memory_order_release);
    hsa_signal_store_screlease(queue_->doorbell_signal, static_cast<hsa_signal_value_t>(index));
  }

  void wait(size_t turn) {
    while (hsa_signal_wait_scacquire(signals_[turn], HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                     HSA_WAIT_STATE_ACTIVE) > 0) {
    }
  }

  hsa_queue_t* queue_ = nullptr;
  std::array<hsa_signal_t, kTurns> signals_{};
  void* arguments_ = nullptr;
};

}  // namespace bench
