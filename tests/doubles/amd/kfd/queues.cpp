// The driver's list of queues, and their doorbells.
#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>

#include "kfd/dma_engine.h"
#include "kfd/packet_processor.h"

namespace kfd_double {
namespace {

// ROCr finds a gfx8 doorbell at 4 times its queue's ID. All doorbells here have 8 bytes, so IDs are
// even.
constexpr uint32_t kIdStep = 2;
constexpr uint32_t kIdLimit = 1024;

// Each GPU's doorbells lie in the device file, far beyond every allocation. ROCr 5.2 needs their
// offset to be a multiple of 2^32.
uint64_t doorbells_offset(const Gpu& gpu) {
  return (uint64_t{1} << 55) + (uint64_t{gpu.index} << 32);
}

struct Queues {
  std::mutex mutex;
  std::map<uint32_t, std::unique_ptr<Engine>> by_id;
  std::map<uint32_t, uint64_t*> doorbells;  // By GPU.
  std::atomic<uint64_t> evicted = 0;        // A bit for each GPU.
};

Queues& queues() {
  static auto* const state = new Queues;
  return *state;
}

}  // namespace

int create_queue(kfd_ioctl_create_queue_args& args) {
  const Gpu& gpu = gpu_with_id(args.gpu_id);
  const bool is_dma = args.queue_type == KFD_IOC_QUEUE_TYPE_SDMA && gpu.generation() > 8;
  // If it is refused a DMA queue, ROCr copies with kernels of its own.
  if (args.queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL && !is_dma) return EINVAL;
  const std::scoped_lock lock(queues().mutex);
  uint32_t id = 0;
  while (queues().by_id.contains(id)) id += kIdStep;
  if (id >= kIdLimit) return ENOMEM;

  uint64_t*& doorbells = queues().doorbells[gpu.id()];
  if (!doorbells)
    doorbells = reinterpret_cast<uint64_t*>(map_device_file(doorbells_offset(gpu), kPageSize));
  const uint32_t index = id / kIdStep;
  args.queue_id = id;
  args.doorbell_offset =
      doorbells_offset(gpu) + (gpu.generation() > 8 ? index * sizeof *doorbells : 0);
  std::unique_ptr<Engine>& engine = queues().by_id[id];
  if (is_dma) {
    engine = std::make_unique<DmaEngine>(gpu, args, doorbells[index]);
  } else {
    engine = std::make_unique<PacketProcessor>(gpu, args, doorbells[index]);
  }
  engine->start();
  return 0;
}

int destroy_queue(kfd_ioctl_destroy_queue_args& args) {
  const std::scoped_lock lock(queues().mutex);
  const auto destroyed = queues().by_id.extract(args.queue_id);
  if (!destroyed) return EINVAL;
  destroyed.mapped()->stop();
  return 0;
}

int give_wave_sync(kfd_ioctl_alloc_queue_gws_args& args) {
  const std::scoped_lock lock(queues().mutex);
  const auto found = queues().by_id.find(args.queue_id);
  if (found == queues().by_id.end()) return EINVAL;
  auto* processor = dynamic_cast<PacketProcessor*>(found->second.get());
  if (!processor) return EINVAL;
  processor->give_wave_sync();
  args.first_gws = 0;
  return 0;
}

void evict_queues(const Gpu& gpu) { queues().evicted |= uint64_t{1} << gpu.index; }
bool is_evicted(const Gpu& gpu) { return ((queues().evicted >> gpu.index) & 1) != 0; }

void reset_gpu(size_t gpu) {
  evict_queues(gpus().at(gpu));
  kfd_event_data data{};
  data.hw_exception_data = {KFD_HW_EXCEPTION_WHOLE_GPU_RESET, KFD_HW_EXCEPTION_GPU_HANG, 1,
                            gpus()[gpu].id()};
  raise_exception(KFD_IOC_EVENT_HW_EXCEPTION, data);
}

}  // namespace kfd_double
