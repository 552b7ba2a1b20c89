#include "launch.h"

#include "arguments.h"
#include "contents/declared_parameters.h"
#include "contents/kernel_name.h"
#include "waiting.h"

namespace gpubin::python {
namespace {

class Submission {
 public:
  // `kernel` is null for a copy or a fill.
  Submission(DeviceState& device, Arguments& arguments, LaunchQueue* given,
             const TypedKernel* kernel)
      : device_(device), arguments_(arguments), given_(given), kernel_(kernel) {
    StreamOrder& order = arguments.order;
    if (order.asked) device.ask_current_stream = order.asked;
    // Work on Buffers alone would otherwise be left out of a graph that is being captured.
    if (const Stream current = given || arguments.has_device_arrays ? 0 : device.current_stream();
        current != 0)
      order = {current, true};
    // An address is in order on a queue that the caller has chosen, as any kernel's would be.
    needs_whole_device_ = order.needs_whole_device || (arguments.has_addresses && !given) ||
                          std::ranges::any_of(arguments.buffers, [&](const DeviceArray* buffer) {
                            return buffer->uses->may_be_used_beside(order, device);
                          });
    must_wait_ = needs_whole_device_ || arguments.has_host_arrays || arguments.has_copies() ||
                 (order.has_stranger && !order.was_given) ||
                 (!given && std::ranges::any_of(arguments.buffers, [](const DeviceArray* buffer) {
                   return buffer->uses->views.use_count() > 1;
                 }));
  }

  Event run(llvm::function_ref<Event(const Queue&)> work) {
    LaunchQueue* const stream = stream_of_arrays();
    if (stream && must_wait_ && stream->is_capturing()) {
      if (arguments_.has_host_arrays || arguments_.has_copies())
        throw invalid_argument(
            "a graph cannot capture a launch on a host array or a read-only one");
      must_wait_ = needs_whole_device_ = false;
    }
    if (needs_whole_device_ || (arguments_.has_device_arrays && !stream)) device_.synchronize();
    if (stream && given_ == stream) return run_on(*stream, work);
    // On AMD, gpubin's own queues survive a kernel's fault, and HIP does not.
    if (stream && !given_ && (!must_wait_ || device_.is_cuda())) {
      try {
        return run_on(*stream, work);
      } catch (const Error& error) {
        // HIP may not have the kernel's image.
        if (error.status() != GPUBIN_ERROR_UNSUPPORTED || device_.is_cuda() ||
            stream->is_capturing())
          throw;
      }
    }
    if (stream) wait(stream->submit([](const Queue& on) { return on.mark(); }));
    must_wait_ |= arguments_.has_device_arrays;
    return run_on(given_ ? *given_ : device_.default_queue(), work);
  }

 private:
  LaunchQueue* stream_of_arrays() const {
    if (arguments_.order.was_given) return given_;
    if (!arguments_.has_device_arrays && !arguments_.order.is_callers) return nullptr;
    return device_.queue_on(arguments_.order.stream.value_or(0));
  }

  Event run_on(LaunchQueue& queue, llvm::function_ref<Event(const Queue&)> work) {
    for (const DeviceArray* buffer : arguments_.buffers)
      buffer->uses->put_before(queue, given_ != nullptr);
    if (kernel_ && (kernel_->has_state || kernel_->variables->is_visible))
      kernel_->variables->put_before(queue, given_ != nullptr);
    if (arguments_.has_copies()) arguments_.copy_to_device(queue.queue());
    Event event = queue.submit(work, arguments_.has_device_arrays);
    for (const DeviceArray* buffer : arguments_.buffers)
      buffer->uses->add(event, queue, given_ != nullptr);
    if (kernel_) kernel_->variables->add(event, queue, given_ != nullptr);
    if (event.was_captured()) device_.has_seen_capture = true;
    if (must_wait_) finish_now(event);
    return event;
  }

  // The caller is told of a failure here, so no later use of the memory is to report it again.
  void finish_now(const Event& event) const {
    try {
      wait(event);
    } catch (const Error&) {
      for (const DeviceArray* buffer : arguments_.buffers) buffer->uses->forget(event);
      if (kernel_) kernel_->variables->forget(event);
      throw;
    }
    if (arguments_.has_copies()) arguments_.copy_back(kernel_->name);
  }

  DeviceState& device_;
  Arguments& arguments_;
  LaunchQueue* given_;
  const TypedKernel* kernel_;
  bool needs_whole_device_;
  bool must_wait_;
};

}  // namespace

TypedKernel::TypedKernel(const File& file, Kernel found, DeviceState& owner,
                         std::shared_ptr<Uses> uses)
    : kernel(std::move(found)),
      device(&owner),
      variables(std::move(uses)),
      name(app::readable_name(kernel.name())),
      parameters(kernel.parameters()),
      has_state(kernel.module().info().has_state != 0),
      declared_count(app::declared_parameter_count(file, kernel)) {}

Event launch(const TypedKernel& kernel, const nb::args& objects, const LaunchConfig& config,
             LaunchQueue* queue) {
  const size_t count = objects.size();
  app::require_declared_count(kernel.kernel, kernel.declared_count, count);
  // A caller may also pass what gpubin would add to a kernel of Triton's.
  const bool has_tensor = std::ranges::count(kernel.parameters, GPUBIN_PASSING_TENSOR,
                                             &gpubin_parameter_info::passing) != 0;
  const size_t known =
      count != kernel.parameters.size() && has_tensor ? 0 : kernel.parameters.size();
  Arguments arguments(*kernel.device, queue, count);
  for (size_t index = 0; index < count; ++index) {
    try {
      static constexpr gpubin_parameter_info kUnknown{};
      arguments.add(objects[index], index < known ? kernel.parameters[index] : kUnknown);
    } catch (const Error& error) {
      // The count is then the likelier cause.
      if ((count < kernel.parameters.size() || index >= kernel.parameters.size()) &&
          kernel.kernel.parameter_count() != GPUBIN_UNKNOWN_COUNT) {
        throw invalid_argument("kernel {:?} takes {}, but was given {}", kernel.name,
                               app::counted(kernel.parameters.size(), "argument"), count);
      }
      throw Error(error.status(), fmt::format("argument {} of kernel {:?}: {}", index + 1,
                                              kernel.name, error.what()));
    }
  }
  return Submission(*kernel.device, arguments, queue, &kernel).run([&](const Queue& on) {
    const std::span<const gpubin_argument> entries = arguments.entries();
    return on.launch_with(kernel.kernel, config, entries.data(), entries.size());
  });
}

Event run_on_buffers(DeviceState& device, LaunchQueue* queue,
                     std::span<const DeviceArray* const> buffers,
                     llvm::function_ref<Event(const Queue&)> work) {
  Arguments arguments(device, queue, 0);
  arguments.buffers.assign(buffers.begin(), buffers.end());
  return Submission(device, arguments, queue, nullptr).run(work);
}

}  // namespace gpubin::python
