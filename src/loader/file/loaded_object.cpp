#include "loader/file/loaded_object.h"

#include <dlfcn.h>
#include <link.h>

#include <fstream>
#include <map>

#include "base/maps_line.h"

namespace gpubin::internal {
namespace {

// From the end of each mapping to its file. The linker's own names may be relative.
std::map<uint64_t, std::string> mapped_files() {
  std::map<uint64_t, std::string> files;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (const auto mapping = parse_maps_line(line)) files[mapping->end] = mapping->path;
  }
  return files;
}

// The linker holds a lock during the walk, so nothing is opened until it is over.
std::vector<LoadedObject> walk() {
  struct State {
    std::vector<LoadedObject> objects;
    bool out_of_memory = false;
  } state;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* context) {
        auto& [objects, out_of_memory] = *static_cast<State*>(context);
        try {
          const auto* segments = reinterpret_cast<const llvm::ELF::Elf64_Phdr*>(info->dlpi_phdr);
          objects.push_back({info->dlpi_name,
                             objects.empty(),
                             info->dlpi_addr,
                             {segments, info->dlpi_phnum},
                             nullptr});
        } catch (const std::bad_alloc&) {
          out_of_memory = true;
        }
        return out_of_memory ? 1 : 0;
      },
      &state);
  if (state.out_of_memory) throw std::bad_alloc();
  return std::move(state.objects);
}

// False if it has been unloaded since the walk, or is in a namespace of its own.
bool keep(LoadedObject& object) {
  void* handle = dlopen(object.is_program ? nullptr : object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) return false;
  object.keeper = std::shared_ptr<void>(handle, dlclose);
  const link_map* map = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 &&
         map->l_addr == object.base;
}

// Keeping an object runs its constructors, if they have not yet begun.
std::vector<LoadedObject> keep_each(std::vector<LoadedObject> objects) {
  std::vector<LoadedObject> kept;
  for (LoadedObject& object : objects) {
    if (keep(object)) kept.push_back(std::move(object));
  }
  const std::map<uint64_t, std::string> files = mapped_files();
  for (LoadedObject& object : kept) {
    const auto first =
        std::ranges::find(object.segments, uint32_t{PT_LOAD}, &llvm::ELF::Elf64_Phdr::p_type);
    const auto file = first == object.segments.end()
                          ? files.end()
                          : files.upper_bound(object.base + first->p_vaddr);
    if (file != files.end() && !file->second.empty()) object.path = file->second;
  }
  return kept;
}

}  // namespace

Bytes LoadedObject::memory_at(uint64_t address) const {
  for (const auto& segment : segments) {
    const uint64_t start = base + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_R) == 0 ||
        address - start >= segment.p_memsz)
      continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the linker gives numbers
    return Bytes(reinterpret_cast<const void*>(start), segment.p_memsz, segment.p_offset)
        .after(address - start);
  }
  return {};
}

std::vector<LoadedObject> loaded_objects() { return keep_each(walk()); }

Result<LoadedObject> object_at(const void* address) {
  std::vector<LoadedObject> objects = walk();
  std::erase_if(objects, [&](const LoadedObject& object) {
    return object.memory_at(reinterpret_cast<uint64_t>(address)).empty();
  });
  objects = keep_each(std::move(objects));
  if (!objects.empty()) return std::move(objects.front());
  return fail(GPUBIN_ERROR_INVALID_ARGUMENT, "address {} is in no loaded program or library",
              address);
}

}  // namespace gpubin::internal
