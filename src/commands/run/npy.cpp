#include "commands/run/npy.h"

#include <fmt/ranges.h>

#include <span>

#include "base/bytes.h"
#include "base/errors.h"
#include "base/number.h"

namespace gpubin::app {
namespace {

using internal::consume;
using internal::trimmed;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxNpyDimensions = 64;  // As in NumPy.

struct Parts {
  std::string_view header;
  std::string_view data;
};

Parts split_file(std::string_view contents) {
  constexpr std::string_view kWhat = "the .npy header";
  const internal::Bytes bytes(contents.data(), contents.size());
  const auto version = or_throw(bytes.read<uint8_t>(kMagic.size(), kWhat));
  if (version < 1 || version > 3)
    throw invalid_argument(".npy version {} is unknown; gpubin reads 1 to 3", version);
  const size_t start = version == 1 ? 10 : 12;
  const size_t size = version == 1 ? or_throw(bytes.read<uint16_t>(8, kWhat))
                                   : or_throw(bytes.read<uint32_t>(8, kWhat));
  const std::string_view header = or_throw(bytes.slice(start, size, kWhat)).text();
  return {header, contents.substr(start + size)};
}

// Returns the header from the key's value on.
std::string_view value_of(std::string_view header, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const size_t at = header.find(fmt::format("{0}{1}{0}", quote, key));
    if (at == std::string_view::npos) continue;
    std::string_view rest = trimmed(header.substr(at + key.size() + 2));
    if (consume(rest, ":")) return trimmed(rest);
  }
  throw invalid_argument("the .npy header has no '{}'", key);
}

std::vector<size_t> shape_in(std::string_view header) {
  std::string_view text = value_of(header, "shape");
  if (!consume(text, "(") || text.find(')') == std::string_view::npos)
    throw invalid_argument("the shape in the .npy header is not a tuple");
  std::vector<size_t> shape;
  for (const std::string& word : internal::split(text.substr(0, text.find(')')), ", ")) {
    const std::optional<size_t> extent = internal::parse_number<size_t>(word);
    if (!extent) throw invalid_argument("the .npy shape has the extent {:?}", word.substr(0, 40));
    shape.push_back(*extent);
  }
  if (shape.size() > kMaxNpyDimensions)
    throw invalid_argument("the .npy shape has more than {} dimensions", kMaxNpyDimensions);
  return shape;
}

struct StoredType {
  const ElementType* type;
  bool big_endian;
  bool complex;
};

StoredType type_in(std::string_view header) {
  constexpr std::string_view kRawHint = "for its bytes, write raw@ in place of @";
  std::string_view code = value_of(header, "descr");
  if (!consume(code, "'") && !consume(code, "\""))
    throw invalid_argument("the .npy file holds records, not numbers; {}", kRawHint);
  code = code.substr(0, code.find_first_of("'\""));
  const bool big_endian = code.starts_with('>');
  code.remove_prefix(std::min(code.find_first_not_of("<>|="), code.size()));
  const bool complex = code == "c8" || code == "c16";
  if (complex) code = code == "c8" ? "f4" : "f8";
  const ElementType* type = find_numpy_type(code == "b1" ? "u1" : code);
  if (!type)
    throw invalid_argument("gpubin has no type for NumPy's {:?}; {}", code.substr(0, 40), kRawHint);
  return {type, big_endian, complex};
}

void check_size(std::span<const size_t> shape, size_t item_size, size_t stored) {
  size_t needed = item_size;
  bool overflows = false;
  for (const size_t extent : shape) overflows |= __builtin_mul_overflow(needed, extent, &needed);
  if (!overflows && needed == stored) return;
  throw invalid_argument("the .npy file has {} bytes of data, which does not fit its shape ({})",
                         stored, fmt::join(shape, ", "));
}

ByteVector to_row_major(std::span<const std::byte> data, std::vector<size_t> shape,
                        size_t item_size) {
  std::erase(shape, 1);
  ByteVector result;
  result.reserve(data.size());
  for (size_t row_major = 0; result.size() < data.size(); ++row_major) {
    // The last axis is the lowest digit of one index, and the highest of the other.
    size_t column_major = 0;
    for (size_t axis = shape.size(), rest = row_major; axis-- > 0; rest /= shape[axis])
      column_major = (column_major * shape[axis]) + (rest % shape[axis]);
    const auto item = data.subspan(column_major * item_size, item_size);
    result.insert(result.end(), item.begin(), item.end());
  }
  return result;
}

}  // namespace

bool is_npy(std::string_view contents) { return contents.starts_with(kMagic); }

bool is_npz(std::string_view contents) {
  return contents.starts_with("PK\3\4") &&
         contents.substr(0, 512).find(".npy") != std::string_view::npos;
}

Array read_npy(std::string_view contents) {
  const auto [header, data] = split_file(contents);
  const auto [type, big_endian, complex] = type_in(header);
  Array array{type, {}, shape_in(header)};
  const size_t item_size = type->size * (complex ? 2 : 1);
  check_size(array.shape, item_size, data.size());

  const auto bytes = std::as_bytes(std::span(data));
  array.bytes = value_of(header, "fortran_order").starts_with("True")
                    ? to_row_major(bytes, array.shape, item_size)
                    : ByteVector(bytes.begin(), bytes.end());
  for (size_t start = 0; big_endian && start < array.bytes.size(); start += type->size)
    std::ranges::reverse(std::span(array.bytes).subspan(start, type->size));
  if (complex) array.shape.push_back(2);
  return array;
}

std::string_view npy_data(std::string_view contents) { return split_file(contents).data; }

std::string npy_header(const Array& array) {
  constexpr size_t kPrefixSize = 10;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 array.type->size == 1 ? '|' : '<', array.type->numpy_code,
                                 fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
  text.resize(internal::align_up(kPrefixSize + text.size() + 1, 64) - kPrefixSize, ' ');
  text.back() = '\n';
  return std::string(kMagic) +
         std::string{1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8U)} +
         text;
}

}  // namespace gpubin::app
