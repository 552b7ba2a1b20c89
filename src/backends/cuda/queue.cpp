#include <cmath>
#include <thread>

#include "backends/common/deadline.h"
#include "backends/cuda/backend.h"

namespace gpubin::internal::plugin::cuda {
namespace {

constexpr std::chrono::nanoseconds kLongestNap = std::chrono::milliseconds(1);

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(Context& context, CUstream borrowed = nullptr)
      : context(context), stream(borrowed), owned_(context) {}

  // Non-blocking, so that it neither waits for the application's default stream nor holds it up.
  Result<> open() {
    TRY(context.run(
        [&] { return CU_IN(context, cuStreamCreate, &owned_.handle, CU_STREAM_NON_BLOCKING); }));
    stream = owned_.handle;
    return {};
  }

  Result<std::unique_ptr<Event>> create_event() override;

  // Only the caller can begin a capture, and so only on its own stream.
  Result<bool> is_capturing() const {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (!owned_.handle) TRY(CU_IN(context, cuStreamIsCapturing, stream, &status));
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }

  Context& context;
  CUstream stream;
  CUevent last_recorded = nullptr;

 private:
  Owned<CUstream, &Driver::cuStreamDestroy> owned_;
};

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(CudaQueue& queue)
      : queue_(queue),
        context_(queue.context),
        own_(context_),
        before_(context_),
        after_(context_) {}

  Result<> open() {
    return context_.run(
        [&] { return CU_IN(context_, cuEventCreate, &own_.handle, CU_EVENT_DISABLE_TIMING); });
  }

  Result<> launch(const gpubin_backend_launch& launch) override {
    const bool is_timed = (launch.flags & GPUBIN_BACKEND_LAUNCH_TIMED) != 0;
    return enqueue(is_timed ? after_ : own_, [&](bool is_captured) -> Result<> {
      if (is_captured && (is_timed || (launch.flags & GPUBIN_BACKEND_LAUNCH_ONCE) != 0)) {
        return fail(GPUBIN_ERROR_UNSUPPORTED, "the stream is being captured, and {}",
                    is_timed ? "a launch in a graph cannot be timed"
                             : "a team reduction needs fresh memory for each run");
      }
      if (is_timed) TRY(start_clock());
      return start_kernel(context_, queue_.stream, launch);
    });
  }

  Result<> copy(const gpubin_backend_copy& copy) override {
    return enqueue(own_, [&](bool /*is_captured*/) -> Result<> {
      if (copy.size == 0) return {};
      return copy.from ? CU_IN(context_, cuMemcpyHtoDAsync, copy.address, copy.from, copy.size,
                               queue_.stream)
                       : CU_IN(context_, cuMemcpyDtoHAsync, copy.to, copy.address, copy.size,
                               queue_.stream);
    });
  }

  Result<uint64_t> time_ns() override {
    float milliseconds = 0;
    TRY(context_.run([&] {
      return context_.check(driver().elapsed_time(&milliseconds, before_.handle, after_.handle),
                            "cuEventElapsedTime");
    }));
    return static_cast<uint64_t>(std::llround(milliseconds * 1e6));
  }

  Result<bool> wait(uint64_t timeout_ns) override {
    TRY(context_.health());
    if (!awaited_) return true;
    return context_.run([&]() -> Result<bool> {
      if (timeout_ns != GPUBIN_FOREVER && !TRY(poll(deadline_after(timeout_ns)))) return false;
      // Even if the launch has ended, since only a synchronizing call flushes what it has printed.
      TRY(CU_IN(context_, cuEventSynchronize, awaited_));
      return true;
    });
  }

 private:
  using OwnedEvent = Owned<CUevent, &Driver::cuEventDestroy>;

  // `start` puts the work on the stream, and `end` is then recorded behind it.
  template <class Start>
  Result<> enqueue(const OwnedEvent& end, Start start) {
    return context_.run([&]() -> Result<> {
      const bool is_captured = TRY(queue_.is_capturing());
      TRY(start(is_captured));
      // Captured work does not run now, and an event recorded after it could never be waited for.
      // So it counts as ended once the work before it has.
      if (!is_captured) TRY(record(end.handle));
      awaited_ = queue_.last_recorded;
      return {};
    });
  }

  // Events that keep time are slower, so only timed launches have them.
  Result<> start_clock() {
    for (OwnedEvent* event : {&before_, &after_}) {
      if (!event->handle) TRY(CU_IN(context_, cuEventCreate, &event->handle, CU_EVENT_DEFAULT));
    }
    return CU_IN(context_, cuEventRecord, before_.handle, queue_.stream);
  }

  Result<> record(CUevent event) {
    Result<> recorded = CU_IN(context_, cuEventRecord, event, queue_.stream);
    // A quick kernel may already have faulted. That is for its wait to report, under its own name.
    if (recorded || !context_.health()) {
      queue_.last_recorded = event;
      return {};
    }
    // With no event the loader cannot tell when the kernel ends, and will free what it uses.
    driver().cuStreamSynchronize(queue_.stream);
    return recorded;
  }

  // The driver has no wait with a timeout.
  Result<bool> poll(Clock::time_point deadline) const {
    for (std::chrono::nanoseconds nap(1000);; nap = std::min(2 * nap, kLongestNap)) {
      const CUresult result = driver().cuEventQuery(awaited_);
      if (result != CUDA_ERROR_NOT_READY)
        return context_.check(result, "cuEventQuery").map([] { return true; });
      const Clock::time_point now = Clock::now();
      if (now >= deadline) return false;
      std::this_thread::sleep_until(std::min(now + nap, deadline));
    }
  }

  CudaQueue& queue_;
  Context& context_;
  OwnedEvent own_;
  OwnedEvent before_;
  OwnedEvent after_;
  CUevent awaited_ = nullptr;
};

Result<std::unique_ptr<Event>> CudaQueue::create_event() { return make<CudaEvent>(*this); }

}  // namespace

Result<std::unique_ptr<Queue>> create_queue(Context& context) { return make<CudaQueue>(context); }

std::unique_ptr<Queue> wrap_queue(Context& context, CUstream stream) {
  return std::make_unique<CudaQueue>(context, stream);
}

}  // namespace gpubin::internal::plugin::cuda
