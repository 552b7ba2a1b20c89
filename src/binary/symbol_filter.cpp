#include "binary/symbol_filter.h"

#include <llvm/Support/DJB.h>

#include "binary/elf.h"

namespace gpubin::internal {
namespace {

// Enough for 40,000 symbols, as lld sizes a filter. It bounds what is copied for each image.
constexpr uint32_t kMaxFilterWords = 8192;

struct GnuHashHeader {
  uint32_t buckets;
  uint32_t first_symbol;
  uint32_t filter_words;
  uint32_t shift;
};

// Elf::open() would touch the image's mapping in several places, and read every section's name.
Result<Bytes> find_gnu_hash_table(Bytes image, HeaderReader& headers) {
  const Bytes front = headers.first(image, sizeof(elf::Elf64_Ehdr));
  if (!front.starts_with(kElfMagic)) return Bytes();
  const elf::Elf64_Ehdr header = TRY(read_elf_header(front));
  if (header.getFileClass() != elf::ELFCLASS64) return Bytes();
  const Bytes table = TRY(image.slice_array(header.e_shoff, header.e_shnum, sizeof(elf::Elf64_Shdr),
                                            "the section table"));
  for (Bytes rest = headers.first(table, table.size()); !rest.empty();
       rest = rest.after(sizeof(elf::Elf64_Shdr))) {
    const auto section = TRY(rest.read<elf::Elf64_Shdr>(0, "a section"));
    if (section.sh_type == elf::SHT_GNU_HASH)
      return image.slice(section.sh_offset, section.sh_size, "the hash table");
  }
  return Bytes();
}

}  // namespace

SymbolFilter::Hash SymbolFilter::hash_of(std::string_view symbol) {
  return Hash{llvm::djbHash(symbol)};
}

SymbolFilter SymbolFilter::read(Bytes image, HeaderReader& headers) {
  const Bytes table = find_gnu_hash_table(image, headers).value_or(Bytes());
  if (table.empty()) return {};
  const auto header =
      headers.first(table, sizeof(GnuHashHeader)).read<GnuHashHeader>(0, "the hash table");
  if (!header || header->filter_words == 0 || header->filter_words > kMaxFilterWords ||
      header->shift >= 32) {
    return {};
  }
  const Result<Bytes> words =
      table.slice_array(sizeof *header, header->filter_words, sizeof(uint64_t), "the filter");
  if (!words) return {};

  SymbolFilter filter;
  filter.shift_ = header->shift;
  filter.words_.resize(header->filter_words);
  std::memcpy(filter.words_.data(), headers.first(*words, words->size()).data(), words->size());
  return filter;
}

bool SymbolFilter::may_export(Hash symbol) const {
  if (words_.empty()) return true;
  const auto hash = static_cast<uint32_t>(symbol);
  const uint64_t bits = (uint64_t{1} << (hash % 64)) | (uint64_t{1} << ((hash >> shift_) % 64));
  return (words_[hash / 64 % words_.size()] & bits) == bits;
}

}  // namespace gpubin::internal
