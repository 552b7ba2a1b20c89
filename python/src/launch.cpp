#include "launch.h"

#include "buffers.h"
#include "contents/kernel_name.h"
#include "hip_stream.h"
#include "numbers.h"
#include "waiting.h"

namespace gpubin::python {
namespace {

gpubin_argument by_address(const Memory& memory, size_t offset = 0) {
  return {memory.get(), offset, nullptr, 0, 0};
}

gpubin_argument by_value(const void* value, size_t size) { return {nullptr, 0, value, size, 0}; }

bool takes_a_value(const Parameter& parameter) {
  return parameter.type ? !parameter.type->is_pointer
                        : parameter.size.value_or(sizeof(void*)) != sizeof(void*);
}

void check_array_type(const Element& element, const Parameter& parameter) {
  if (!parameter.type) return;
  const app::ParameterType& type = *parameter.type;
  if (!type.is_pointer) throw invalid_argument("it takes {}, and not an array", type.text);
  if (type.number && !element.may_stand_for(*type.number))
    throw invalid_argument("it takes {}, but the array is of {}", type.text, element.name());
}

void check_scalar_type(const Element& element, const Parameter& parameter) {
  const app::ElementType* given = element.number();
  if (!parameter.type) return;
  const app::ParameterType& type = *parameter.type;
  if (!given) {
    // A struct may wrap a pointer or a number, and a bool is a byte.
    if (element.code() == nb::dlpack::dtype_code::Complex && (type.is_pointer || type.number))
      throw invalid_argument("it takes {}, and not a complex number", type.text);
    return;
  }
  const bool is_right = type.is_pointer
                            ? given->is_integer()
                            : !type.number || app::is_same_kind_of_number(*given, *type.number);
  if (!is_right) throw invalid_argument("it takes {}, and not {}", type.text, given->name);
}

// An array that the kernel gets a copy of.
struct CopiedArray {
  size_t argument;
  ArrayView view;
  std::optional<Memory> copy{};
  size_t offset = 0;
};

class Launch {
 public:
  Launch(const TypedKernel& kernel, LaunchQueue* queue, size_t count)
      : kernel_(kernel), device_(*kernel.device), queue_(queue) {
    arguments_.reserve(count);
    if (queue && queue->stream()) order_ = {queue->stream(), true};
  }

  void add(nb::handle object, const Parameter& parameter) {
    if (DeviceArray* buffer = nullptr; nb::try_cast(object, buffer, /*convert=*/false) && buffer) {
      check_array_type(buffer->element, parameter);
      buffers_.push_back(buffer);
      arguments_.push_back(by_address(buffer->memory));
    } else if (std::optional<ArrayView> view =
                   is_plain(object) ? std::nullopt : view_of(object, order_)) {
      const bool is_value = view->is_scalar ||
                            (view->shape.empty() && view->is_on_host() && takes_a_value(parameter));
      is_value ? add_scalar(*std::move(view), parameter) : add_array(*std::move(view), parameter);
    } else if (object.is_none() || PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr())) {
      const app::ByteVector& bytes = numbers_.emplace_back(bytes_of_number(object, parameter));
      arguments_.push_back(by_value(bytes.data(), bytes.size()));
    } else {
      throw invalid_argument(
          "a {} cannot be passed; pass an array, a Buffer, a NumPy scalar or a value of ctypes",
          nb::inst_name(object).c_str());
    }
  }

  Event run(const LaunchConfig& config) {
    LaunchQueue& queue = queue_after_arrays();
    for (const DeviceArray* buffer : buffers_) {
      // Between queues of their own, callers order the launches themselves.
      if (buffer->last_queue != &queue && !(queue_ && buffer->last_queue_was_given))
        buffer->wait_for_last_use();
      must_wait_ |= buffer->is_exported;
    }
    if (!copied_.empty()) copy_to_device();
    Event event = queue.launch(kernel_.kernel, config, arguments_);
    for (DeviceArray* buffer : buffers_) {
      buffer->last_use = event;
      buffer->last_queue = &queue;
      buffer->last_queue_was_given = queue_ != nullptr;
    }
    if (must_wait_) wait(event);
    if (!copied_.empty()) copy_back();
    return event;
  }

 private:
  static bool is_plain(nb::handle object) {
    return object.is_none() || PyLong_CheckExact(object.ptr()) || PyFloat_CheckExact(object.ptr());
  }

  void add_scalar(ArrayView view, const Parameter& parameter) {
    check_scalar_type(view.element, parameter);
    arguments_.push_back(by_value(view.data, view.bytes));
    held_.push_back(std::move(view.owner));
  }

  void add_array(ArrayView view, const Parameter& parameter) {
    check_array_type(view.element, parameter);
    const bool is_managed =
        device_.is_cuda() && view.device.type == nb::device::cuda_managed::value;
    const bool is_here = view.device == device_.dlpack() || is_managed;
    if (!is_here && !view.is_on_host()) {
      throw invalid_argument("the array is on {}, but the kernel is on {}", name_of(view.device),
                             device_.description());
    }
    must_wait_ |= view.is_on_host() || view.is_read_only;
    has_device_arrays_ |= !view.is_on_host();
    if (is_here && !view.is_read_only) {
      arguments_.push_back(by_address(in_place_.emplace_back(wrap(view))));
    } else {
      copied_.push_back({arguments_.size(), std::move(view)});
      arguments_.emplace_back();
    }
  }

  Memory wrap(const ArrayView& view) const {
    return Memory::wrap(device_.device(), view.bytes == 0 ? nullptr : view.data, view.bytes,
                        view.owner);
  }

  // Returns a queue whose next launch comes after the work on the device arrays.
  LaunchQueue& queue_after_arrays() {
    if (has_device_arrays_ && device_.is_cuda()) {
      if (queue_ && !queue_->stream()) {
        throw invalid_argument(
            "a queue of gpubin's own has no order with the work on device arrays; leave out the "
            "queue, or make it with Queue(device, stream=...)");
      }
      must_wait_ |= !order_.is_callers;
      return queue_ ? *queue_ : device_.queue_on(order_.stream.value_or(0));
    }
    if (has_device_arrays_) {
      finish_hip_stream(device_.dlpack().id, order_.stream.value_or(0));
      must_wait_ = true;
    }
    return queue_ ? *queue_ : device_.default_queue();
  }

  // Arrays that overlap share a copy, so that the kernel sees them overlap too. A read-only array
  // shares none, so that nothing written through it can come back.
  void copy_to_device() {
    finish(Queue::default_of(device_.device()));
    std::ranges::sort(copied_, {}, [](const CopiedArray& array) {
      return std::pair(array.view.is_read_only, std::bit_cast<uintptr_t>(array.view.data));
    });
    for (auto first = copied_.begin(), last = first; first != copied_.end(); first = last) {
      const std::byte* const start = first->view.data;
      const std::byte* end = start + first->view.bytes;
      for (++last; last != copied_.end() && !last->view.is_read_only && last->view.data < end;
           ++last)
        end = std::max<const std::byte*>(end, last->view.data + last->view.bytes);
      const Memory copy = copy_of(first->view, static_cast<size_t>(end - start));
      for (CopiedArray& array : std::span(first, last)) {
        array.copy = copy;
        array.offset = static_cast<size_t>(array.view.data - start);
        arguments_[array.argument] = by_address(copy, array.offset);
      }
    }
  }

  Memory copy_of(const ArrayView& view, size_t bytes) {
    app::ByteVector on_host(view.is_on_host() ? 0 : bytes);
    if (!view.is_on_host()) {
      const Queue queue = queue_after_arrays().queue();
      const Memory source = wrap(view);
      without_gil([&] { queue.read(source, on_host.data(), bytes).wait(); });
    }
    return without_gil([&] {
      Memory copy(device_.device(), bytes);
      copy.write(view.is_on_host() ? view.data : on_host.data(), bytes);
      return copy;
    });
  }

  void copy_back() const {
    without_gil([&] {
      for (const auto& [argument, view, copy, offset] : copied_) {
        if (copy && !view.is_read_only) copy->read(view.data, view.bytes, offset);
      }
    });
  }

  const TypedKernel& kernel_;
  DeviceState& device_;
  LaunchQueue* queue_;
  StreamOrder order_;
  bool has_device_arrays_ = false;
  bool must_wait_ = false;

  std::vector<gpubin_argument> arguments_;
  // What they point to.
  std::vector<DeviceArray*> buffers_;
  std::vector<Memory> in_place_;
  std::vector<CopiedArray> copied_;
  std::vector<app::ByteVector> numbers_;
  std::vector<std::shared_ptr<const void>> held_;
};

}  // namespace

TypedKernel::TypedKernel(Kernel found, DeviceState& owner)
    : kernel(std::move(found)), device(&owner), name(app::readable_name(kernel.name())) {
  std::vector<app::ParameterType> types = app::parameter_types_of(kernel.name());
  const size_t recorded = kernel.parameter_count();
  if (recorded == GPUBIN_UNKNOWN_COUNT && types.empty()) return;
  parameters =
      listed(recorded == GPUBIN_UNKNOWN_COUNT ? types.size() : recorded, [&](size_t index) {
        Parameter parameter;
        if (recorded != GPUBIN_UNKNOWN_COUNT) parameter.size = kernel.parameter(index).size;
        // A compiler may leave out an empty struct, and then the two lists do not match.
        if (recorded == GPUBIN_UNKNOWN_COUNT || recorded == types.size())
          parameter.type = types[index];
        return parameter;
      });
}

Event launch(const TypedKernel& kernel, const nb::args& arguments, const LaunchConfig& config,
             LaunchQueue* queue) {
  const size_t count = arguments.size();
  if (kernel.parameters && kernel.parameters->size() != count) {
    throw invalid_argument("kernel {:?} takes {}, not {}", kernel.name,
                           app::counted(kernel.parameters->size(), "argument"), count);
  }
  Launch launch(kernel, queue, count);
  for (size_t index = 0; index < count; ++index) {
    try {
      static const Parameter kUnknown;
      launch.add(arguments[index], kernel.parameters ? (*kernel.parameters)[index] : kUnknown);
    } catch (const Error& error) {
      throw Error(error.status(), fmt::format("argument {} of kernel {:?}: {}", index + 1,
                                              kernel.name, error.what()));
    }
  }
  return launch.run(config);
}

}  // namespace gpubin::python
