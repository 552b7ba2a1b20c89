#include "contents/kernel_bytes.h"

#include <unordered_map>

#include "base/errors.h"
#include "binary/elf.h"

namespace gpubin::app {
namespace {

using BytesByName = std::unordered_map<std::string_view, uint64_t>;

// A cubin has several sections for each kernel, such as .text.NAME and .nv.info.NAME.
BytesByName in_cubin(const internal::Elf& file) {
  BytesByName sizes;
  for (const internal::ElfSection& section : file.sections())
    sizes[section.name.substr(section.name.rfind('.') + 1)] += section.data.size();
  return sizes;
}

BytesByName in_symbols(const internal::Elf& file) {
  BytesByName sizes;
  for (const std::string_view table : {".dynsym", ".symtab"}) {
    for (const internal::ElfSymbol& symbol : or_throw(file.symbols(table))) {
      if (symbol.section) sizes[symbol.name] = std::min(symbol.size, symbol.section->data.size());
    }
  }
  return sizes;
}

// Compilers end a function with a brace at the start of a line, but also a call's block. So a
// kernel is taken to reach the last such brace before the next function.
BytesByName in_ptx(std::string_view text) {
  constexpr std::string_view kEntry = ".entry ";
  BytesByName sizes;
  for (size_t start = internal::find_text(text, kEntry); start != std::string_view::npos;) {
    const size_t next = internal::find_text(text, kEntry, start + 1);
    std::string_view body = text.substr(start, next - start);
    body = body.substr(0, internal::find_text(body, ".func "));
    body = body.substr(0, internal::find_text(body, ".section"));
    if (const size_t brace = body.rfind('}'); brace != std::string_view::npos) {
      const std::string_view rest = internal::trimmed(body.substr(kEntry.size()));
      sizes[rest.substr(0, rest.find_first_of("( \t\r\n{"))] = brace + 1;
    }
    start = next;
  }
  return sizes;
}

BytesByName by_name(const gpubin_image_info& image) {
  const internal::Bytes bytes(image.data, image.size);
  if (image.kind_id == GPUBIN_KIND_PTX) return in_ptx(bytes.text());
  const internal::Elf file = or_throw(internal::Elf::open(bytes));
  return image.kind_id == GPUBIN_KIND_CUBIN ? in_cubin(file) : in_symbols(file);
}

}  // namespace

std::vector<uint64_t> kernel_bytes(const Image& image) {
  const gpubin_image_info info = image.info();
  std::vector<uint64_t> sizes(info.kernel_count);
  if (sizes.empty()) return sizes;
  BytesByName known = by_name(info);
  // Symbols may overlap, but the kernels cannot have more bytes than their image.
  uint64_t left = info.size;
  for (size_t index = 0; index < sizes.size(); ++index)
    left -= sizes[index] = std::min(known[image.kernel(index).name], left);
  return sizes;
}

}  // namespace gpubin::app
