#include "loader/file/gcc_offload.h"

#include "base/text.h"
#include "loader/file/undeclared.h"
#include "loader/vendors/amd/amd.h"
#include "loader/vendors/nvidia/nvidia.h"
#include "loader/vendors/nvidia/ptx.h"

namespace gpubin::internal {
namespace {

constexpr std::string_view kPtxStart = "// BEGIN PREAMBLE\n";
// It is in the name of each region, of OpenACC too.
constexpr std::string_view kRegionMark = "_omp_fn";

bool holds(Bytes bytes, std::string_view text) {
  return find_text(bytes.text(), text) != std::string_view::npos;
}

// The targets are chosen only when it is linked.
std::optional<Bundle> read_unlinked(const HostFile& host) {
  const auto section = std::ranges::find_if(host.sections, [](const HostSection& s) {
    return s.name.starts_with(".gnu.offload_lto_.decls");
  });
  if (section == host.sections.end()) return std::nullopt;
  const Entry entry{.label = {unknown_target("gcc-offload"), ImageKind::Unknown, 0, true},
                    .stored = section->data,
                    .size = section->data.size()};
  return Bundle{.format = {GPUBIN_FORMAT_GCC_OFFLOAD},
                .extent = section->data,
                .entries = {entry},
                .section = std::string(section->name)};
}

// The tables are there with -foffload=disable too, but then nothing registers an image.
bool registers_images(const HostFile& host) {
  const bool has_table = std::ranges::any_of(host.sections, [](const HostSection& section) {
    return (section.name == ".gnu.offload_funcs" || section.name == ".gnu.offload_vars") &&
           !section.data.empty();
  });
  if (!host.linked || !has_table) return false;
  const HostSection* names = host.section(".dynstr");
  // With a static libgomp, there is no name to go by.
  return !names || !holds(names->data, "GOMP_") || holds(names->data, "GOMP_offload_register");
}

std::vector<Bundle> find_ptx_modules(const HostSection& section) {
  std::vector<Bundle> modules;
  const std::string_view text = section.data.text();
  for (size_t at = 0; (at = find_text(text, kPtxStart, at)) != std::string_view::npos;) {
    const Bytes module = section.data.first(text.find('\0', at)).after(at);
    at += module.size();
    if (!is_ptx(module)) continue;
    const auto entries = identify_ptx(module).map([&](const Identity& label) {
      return std::vector{Entry{.label = label, .stored = module, .size = module.size()}};
    });
    modules.emplace_back(make_bundle({GPUBIN_FORMAT_GCC_OFFLOAD}, module, entries)).section =
        section.name;
  }
  return modules;
}

// The modules run together or not at all, so one image stands for them. It is the one that needs
// the newest GPU, which in a tie is the program's own.
std::optional<Bundle> read_nvptx(const HostFile& host) {
  const auto rank = [](const Bundle& module) {
    return std::pair(NvidiaTarget::of(module.entries.front().label.target).sm,
                     holds(module.extent, kRegionMark));
  };
  std::optional<Bundle> best;
  std::pair<uint32_t, bool> best_rank;
  unsigned version = 0;
  for (const HostSection& section : host.sections) {
    if (!section.is_data) continue;
    for (Bundle& module : find_ptx_modules(section)) {
      if (module.error) return std::move(module);
      version = std::max(version, module.entries.front().label.version);
      if (const auto own = rank(module); !best || own > best_rank) {
        best_rank = own;
        best = std::move(module);
      }
    }
  }
  if (best) best->entries.front().label.version = version;
  return best;
}

}  // namespace

Result<std::vector<Bundle>> read_gcc_offload(const HostFile& host, const Limits& limits) {
  if (std::optional<Bundle> unlinked = host.linked ? std::nullopt : read_unlinked(host))
    return std::vector{*std::move(unlinked)};
  if (!registers_images(host)) return std::vector<Bundle>();
  std::vector<Bundle> images =
      TRY(find_marked_images(host.sections, {kRegionMark, ".offload_var_table"}, limits));
  std::erase_if(images, [](const Bundle& image) {
    return !image.error && !is_amd(image.entries.front().label.target);
  });
  if (std::optional<Bundle> nvptx = read_nvptx(host))
    images.insert(images.begin(), *std::move(nvptx));
  return join_alternatives(std::move(images), GPUBIN_FORMAT_GCC_OFFLOAD, limits);
}

}  // namespace gpubin::internal
