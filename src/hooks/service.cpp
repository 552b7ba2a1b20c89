// The service: it finds the GPUs, asks src/parts for a plan, prints the plan's messages, and
// keeps the code that the runtime is given.
#include "hooks/service.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <mutex>
#include <set>

#include "base/errors.h"
#include "machines/present_gpus.h"
#include "parts/image_bundle.h"
#include "parts/plan.h"

namespace gpubin::hooks {
namespace {

constexpr std::array kBackends = {app::kAmdBackend, app::kNvidiaBackend};

void print(std::string_view message) {
  std::fprintf(stderr, "gpubin: %.*s\n", static_cast<int>(message.size()), message.data());
}

bool is_offloading_disabled() {
  const char* policy = std::getenv("OMP_TARGET_OFFLOAD");
  return policy && internal::lower_case(policy) == "disabled";
}

// OpenMP ignores the GPUs of a vendor that it has no code for, so they matter only if the machine
// has no others.
std::vector<Device> gpus_for_openmp(const File& library) {
  const auto has_images = [&](std::string_view backend) {
    return app::has_images_for(library, backend);
  };
  if (is_offloading_disabled() || std::ranges::none_of(kBackends, has_images)) return {};
  std::vector<Device> gpus;
  for (const bool expected : {true, false}) {
    for (const std::string_view backend : kBackends) {
      if (has_images(backend) == expected)
        std::ranges::copy(devices_of(backend), std::back_inserter(gpus));
    }
    if (!gpus.empty()) break;
  }
  return gpus;
}

struct Libraries {
  std::vector<File> files;
  std::vector<size_t> positions;  // Of each in the request.
};

// The runtime may well understand what gpubin does not, so only damage is worth a message.
Libraries open_libraries(const Request& request) {
  Libraries libraries;
  for (size_t position = 0; position < request.libraries.size(); ++position) {
    try {
      const void* address = request.libraries[position];
      libraries.files.push_back(request.runtime == Runtime::Hip ? File::at_address(address)
                                                                : File::registered(address));
      libraries.positions.push_back(position);
    } catch (const Error& error) {
      if (error.status() == GPUBIN_ERROR_DAMAGED) print(error.what());
    }
  }
  return libraries;
}

std::vector<std::string> folders_of(const Request& request) {
  const char* path = secure_getenv(app::kImagePathVariable);
  std::vector<std::string> folders = internal::split(path ? path : "", ":");
  folders.insert(folders.end(), request.folders.begin(), request.folders.end());
  return folders;
}

// What lasts from one request to the next. Nothing in it keeps a library loaded.
class Service {
 public:
  std::span<const Replacement> serve(const Request& request, const Libraries& libraries,
                                     std::span<const Device> gpus) {
    const std::scoped_lock lock(mutex_);
    const app::Plan plan = app::make_plan(libraries.files, gpus, folders_of(request), served_);
    served_.insert(served_.end(), plan.served.begin(), plan.served.end());
    tell(plan);

    std::vector<Replacement>& replacements = replacements_.emplace_back();
    for (const app::Replacement& planned : plan.replacements)
      replacements.push_back(keep(planned, libraries, request.runtime));
    return replacements;
  }

 private:
  void print_once(const std::string& message) {
    if (!message.empty() && printed_.insert(message).second) print(message);
  }

  void tell(const app::Plan& plan) {
    for (const std::string& message : plan.messages) print_once(message);
    unfit_gpus_.insert(unfit_gpus_.end(), plan.unfit_gpus.begin(), plan.unfit_gpus.end());
    for (const Device gpu : plan.unfit_gpus)
      print_once(app::advice_on_hiding(gpu.info().backend, unfit_gpus_));
  }

  Replacement keep(const app::Replacement& planned, const Libraries& libraries, Runtime runtime) {
    const File& library = libraries.files[planned.library];
    std::set<std::string>& strings = strings_[{library.info().name, planned.offset}];
    const auto lasting = [&](std::string text) -> const std::string& {
      return *strings.insert(std::move(text)).first;
    };
    std::vector<std::string_view>& images = images_.emplace_back();
    if (runtime == Runtime::Hip) {
      images.emplace_back(lasting(app::bundle_of(planned.images)));
    } else {
      for (const Image& image : planned.images)
        images.emplace_back(lasting(std::string(app::bytes_of(image))));
    }
    std::vector<Rename>& renames = renames_.emplace_back();
    for (const auto& [from, to] : planned.renames)
      renames.push_back({lasting(from).c_str(), lasting(to).c_str()});
    return {libraries.positions[planned.library], planned.offset, images, renames};
  }

  std::mutex mutex_;
  app::BundleIdentities served_;
  std::vector<Device> unfit_gpus_;
  std::set<std::string> printed_;
  // A library that is opened again shares its earlier copies. Two bundles never share one, because
  // HIP knows a bundle by its address.
  std::map<std::pair<std::string, uint64_t>, std::set<std::string>> strings_;
  std::list<std::vector<std::string_view>> images_;
  std::list<std::vector<Rename>> renames_;
  std::list<std::vector<Replacement>> replacements_;
};

// Opening a library and starting a backend take the dynamic linker's lock, which a thread that
// waits for the service may hold. So both come before the service's own lock.
std::span<const Replacement> serve(const Request& request) {
  const Libraries libraries = open_libraries(request);
  if (libraries.files.empty()) return {};
  const std::vector<Device> gpus = request.runtime == Runtime::Hip
                                       ? devices_of(app::kAmdBackend)
                                       : gpus_for_openmp(libraries.files.front());
  // The runtime itself says that there is no GPU.
  if (gpus.empty()) return {};
  static auto* const service = new Service;
  return service->serve(request, libraries, gpus);
}

}  // namespace
}  // namespace gpubin::hooks

void gpubin_hooks_serve(const gpubin::hooks::Request* request,
                        std::span<const gpubin::hooks::Replacement>* out_replacements) noexcept {
  try {
    *out_replacements = gpubin::hooks::serve(*request);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpubin: cannot check this program's GPU code: %s\n", error.what());
  }
}
