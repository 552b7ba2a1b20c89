#include "files.h"

#include <set>

#include "arrays.h"
#include "commands/check/fixes.h"
#include "waiting.h"

namespace gpubin::python {
namespace {

struct BundleInFile {
  File file;
  size_t index;

  auto info() const { return file.bundle(index); }
};

struct ImageInFile {
  File file;
  size_t bundle;
  size_t index;

  auto label() const { return file.label(bundle, index); }
  Image open(ImageDepth depth = ImageDepth::Whole) const {
    return without_gil([&] { return file.image(bundle, index, depth); });
  }
};

struct KernelInImage {
  Image image;
  size_t index;

  auto info() const { return image.kernel(index); }
  template <class T>
  std::optional<T> resource(T gpubin_kernel_info::* member) const {
    return info().has_resources != 0 ? std::optional(info().*member) : std::nullopt;
  }
};

std::vector<ImageInFile> images_of(const BundleInFile& bundle) {
  return listed(bundle.info().image_count,
                [&](size_t index) { return ImageInFile{bundle.file, bundle.index, index}; });
}

std::vector<BundleInFile> bundles_of(const File& file) {
  return listed(file.info().bundle_count, [&](size_t index) { return BundleInFile{file, index}; });
}

Strings targets_of(const File& file) {
  Strings targets;
  std::set<std::string> seen;
  for (const BundleInFile& bundle : bundles_of(file)) {
    for (const ImageInFile& image : images_of(bundle)) {
      if (seen.insert(image.label().target).second) targets.emplace_back(image.label().target);
    }
  }
  return targets;
}

FileSelection select_for(const File& file, const std::variant<Device, std::string>& target,
                         bool native_only, const std::optional<std::string>& cuda_driver,
                         const std::optional<std::string>& rocm) {
  const SelectOptions options{.native_only = native_only,
                              .rocm = rocm.value_or(""),
                              .cuda_driver = cuda_driver.value_or("")};
  const auto select = [&](const auto& which) { return Selection(file, which, options); };
  return {file, without_gil([&] { return std::visit(select, target); })};
}

void bind_file_options(nb::module_& module) {
  nb::class_<FileOptions>(module, "FileOptions", "How to read files. A limit of 0 is its default.")
      .def(
          "__init__",
          [](FileOptions* self, bool scan, uint64_t image_size, uint64_t bundle_size,
             uint64_t images, uint64_t bundles, uint64_t depth) {
            new (self) FileOptions{nullptr, scan, image_size, bundle_size, images, bundles, depth};
          },
          nb::kw_only(), "scan"_a = false, "max_image_size"_a = 0, "max_bundle_size"_a = 0,
          "max_images"_a = 0, "max_bundles"_a = 0, "max_depth"_a = 0);
}

void bind_images(nb::module_& module) {
  const auto resource = [](auto member) {
    return [member](const KernelInImage& kernel) { return kernel.resource(member); };
  };
  nb::class_<KernelInImage>(module, "KernelInfo", "What an image records of a kernel, or None.")
      .def_prop_ro("name", [](const KernelInImage& kernel) { return decoded(kernel.info().name); })
      .def_prop_ro(
          "demangled_name",
          [](const KernelInImage& kernel) { return decoded(kernel.info().demangled_name); })
      .def_prop_ro("parameter_sizes",
                   [](const KernelInImage& kernel) -> std::optional<std::vector<size_t>> {
                     const size_t count = kernel.info().parameter_count;
                     if (count == GPUBIN_UNKNOWN_COUNT) return std::nullopt;
                     return listed(count, [&](size_t index) {
                       return kernel.image.parameter(kernel.index, index).size;
                     });
                   })
      .def_prop_ro("registers", resource(&gpubin_kernel_info::registers))
      .def_prop_ro("shared_bytes", resource(&gpubin_kernel_info::shared_bytes))
      .def_prop_ro("scratch_bytes", resource(&gpubin_kernel_info::scratch_bytes))
      .def("__repr__", [](const KernelInImage& kernel) {
        return fmt::format("<KernelInfo {}>", app::printable(kernel.info().demangled_name));
      });

  nb::class_<ImageInFile>(module, "Image", "Code for one target. Only its methods unpack it.")
      .def_prop_ro("target", [](const ImageInFile& image) { return decoded(image.label().target); })
      .def_prop_ro("size", [](const ImageInFile& image) { return image.label().size; })
      .def_prop_ro("compression",
                   [](const ImageInFile& image) { return image.label().compression; })
      .def("kernels",
           [](const ImageInFile& stored) {
             const Image image = stored.open();
             return listed(image.info().kernel_count,
                           [&](size_t index) { return KernelInImage{image, index}; });
           })
      .def(
          "variables",
          [](const ImageInFile& stored) {
            const Image image = stored.open();
            return listed(image.info().variable_count,
                          [&](size_t index) { return decoded(image.variable(index).name); });
          },
          "Returns their names.")
      .def(
          "read",
          [](const ImageInFile& stored) {
            const Image image = stored.open(ImageDepth::BytesOnly);
            return nb::bytes(image.info().data, image.info().size);
          },
          "Returns the image, unpacked.")
      .def("__repr__", [](const ImageInFile& image) {
        return fmt::format("<Image {} in bundle {}>", image.label().target, image.bundle);
      });

  nb::class_<BundleInFile>(module, "Bundle", "Images that are alternatives to each other.")
      .def_prop_ro("format", [](const BundleInFile& bundle) { return bundle.info().format; })
      .def_prop_ro(
          "member", [](const BundleInFile& bundle) { return decoded(bundle.info().member); },
          "The archive member that holds it, or empty.")
      .def_prop_ro("images", &images_of)
      .def_prop_ro(
          "error",
          [](const BundleInFile& bundle) -> std::optional<Exception> {
            const auto info = bundle.info();
            if (info.status == GPUBIN_OK) return std::nullopt;
            return exception_for(Error(info.status, info.message));
          },
          "Why it cannot be read, if it cannot.")
      .def("__repr__", [](const BundleInFile& bundle) {
        return fmt::format("<Bundle {}: {} with {}>", bundle.index, bundle.info().format,
                           app::counted(bundle.info().image_count, "image"));
      });
}

void bind_selection(nb::module_& module) {
  using app::Fix;
  nb::class_<Fix>(module, "Fix", "Something that the user can do.")
      .def_ro("code", &Fix::code)
      .def_prop_ro("text", text_in(&Fix::text))
      .def_prop_ro("details",
                   [](const Fix& fix) {
                     nb::typed<nb::dict, nb::str, nb::str> details;
                     for (const auto& [name, value] : fix.details)
                       details[decoded(name)] = decoded(value);
                     return details;
                   })
      .def("__str__", text_in(&Fix::text))
      .def("__repr__", [](const Fix& fix) { return fmt::format("<Fix {}>", fix.code); });

  const auto info = [](auto getter) {
    return [getter](const FileSelection& made) { return getter(made.selection.info()); };
  };
  const auto explanation = info([](const auto& all) { return decoded(all.explanation); });
  const auto is_full = info([](const auto& all) { return all.coverage == GPUBIN_COVERAGE_FULL; });
  nb::class_<FileSelection>(module, "Selection",
                            "What gpubin would load for one target. It is true if all of it runs.")
      .def_prop_ro("target", info([](const auto& all) { return decoded(all.target); }))
      .def_prop_ro("coverage", info([](const auto& all) { return app::to_string(all.coverage); }))
      .def_prop_ro("fit", info([](const auto& all) { return app::to_string(all.fit); }))
      .def_prop_ro("fixes",
                   [](const FileSelection& made) { return app::advice_of(made.selection).fixes; })
      .def_prop_ro(
          "images",
          [](const FileSelection& made) {
            return listed(made.file.info().bundle_count, [&](size_t bundle) {
              std::optional<ImageInFile> best;
              if (made.selection.choice(bundle).runnable_images > 0)
                best = {made.file, bundle, made.selection.candidate(bundle, 0).image};
              return best;
            });
          },
          "The best image of each bundle, or None for a bundle that has none.")
      .def("__bool__", is_full)
      .def("__str__", explanation)
      .def("__repr__", explanation);
}

}  // namespace

File file_of(const FileOrPath& source) {
  if (const File* file = std::get_if<File>(&source)) return *file;
  return without_gil([&] { return File::open(std::get<Path>(source)); });
}

void bind_files(nb::module_& module) {
  bind_file_options(module);
  bind_images(module);
  bind_selection(module);
  nb::class_<File>(module, "File", "The GPU code in a program, library, object, archive or bundle.")
      .def(
          "__init__",
          [](File* self, const Path& path, const std::optional<FileOptions>& reading) {
            new (self) File(File::open(path, reading.value_or(FileOptions())));
          },
          "path"_a, nb::kw_only(), "reading"_a = nb::none(), nb::call_guard<GilReleased>())
      .def_static(
          "from_bytes",
          [](nb::handle data, const std::optional<FileOptions>& reading) {
            const ArrayView view = host_view_of(data, "the data");
            return File::copy(view.data, view.bytes, reading.value_or(FileOptions()));
          },
          "data"_a, nb::kw_only(), "reading"_a = nb::none(), "Opens a copy of `data`.")
      .def_prop_ro("name", [](const File& file) { return decoded(file.info().name); })
      .def_prop_ro("bundles", &bundles_of)
      .def_prop_ro("targets", &targets_of, "Every target that at least one bundle has.")
      .def("select", &select_for, "target"_a, nb::kw_only(), "native_only"_a = false,
           "cuda_driver"_a = nb::none(), "rocm"_a = nb::none(),
           "Selects for a Device, or for a target such as \"H100\". Print the result to see why.")
      .def("__repr__", [](const File& file) {
        return fmt::format("<File {} with {}>", app::printable(file.info().name),
                           app::counted(file.info().bundle_count, "bundle"));
      });
}

}  // namespace gpubin::python
