// The extension module. python/gpubin/__init__.py says which of its names are public.
#include "conversions.h"

namespace gpubin::python {

Exception exception_for(const Error& error) {
  const nb::object make = nb::module_::import_("gpubin.errors").attr("_error_for");
  return Exception(make(app::error_code(error.status()), decoded(error.what())));
}

}  // namespace gpubin::python

NB_MODULE(_gpubin, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gpubin::python;
  // An array that an unfinished launch still holds at exit is not a fault of the module's.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const gpubin::Error& error) {
      const nb::object exception = exception_for(error);
      PyErr_SetObject(exception.type().ptr(), exception.ptr());
    }
  });
  module.def("version", &gpubin_version);
  bind_devices(module);
  bind_files(module);
  bind_reports(module);
  bind_buffers(module);
  bind_programs(module);
}
