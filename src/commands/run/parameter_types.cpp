#include "commands/run/parameter_types.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "contents/kernel_name.h"

namespace gpubin::app {
namespace {

const ElementType* number_called(std::string_view name) {
  constexpr auto kNumbers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"bool", "u8"},
      {"char", "i8"},
      {"signed char", "i8"},
      {"unsigned char", "u8"},
      {"short", "i16"},
      {"unsigned short", "u16"},
      {"int", "i32"},
      {"unsigned int", "u32"},
      {"long", "i64"},
      {"unsigned long", "u64"},
      {"long long", "i64"},
      {"unsigned long long", "u64"},
      {"_Float16", "f16"},
      {"__half", "f16"},
      {"__nv_bfloat16", "bf16"},
      {"__hip_bfloat16", "bf16"},
      {"float", "f32"},
      {"double", "f64"},
  });
  const auto* found = std::ranges::find(kNumbers, name, [](const auto& row) { return row.first; });
  return found == kNumbers.end() ? nullptr : find_element_type(found->second);
}

std::string_view without_qualifiers(std::string_view type) {
  for (const std::string_view qualifier : {" restrict", " volatile", " const"}) {
    if (type.ends_with(qualifier)) type.remove_suffix(qualifier.size());
  }
  return type;
}

ParameterType parse_parameter_type(std::string_view text) {
  std::string_view type = without_qualifiers(text);
  // A reference is passed as an address too.
  const bool is_pointer = type.ends_with('*') || type.ends_with('&');
  if (is_pointer) type = without_qualifiers(type.substr(0, type.size() - 1));
  return {std::string(text), is_pointer, number_called(type), type == "bool"};
}

}  // namespace

std::vector<ParameterType> parameter_types_of(std::string_view kernel_name) {
  const std::string whole = readable_name(kernel_name);
  if (whole == kernel_name) return {};
  const std::string_view list = std::string_view(whole).substr(without_parameters(whole).size());
  if (list.size() <= 2) return {};

  std::vector<ParameterType> types;
  int depth = 0;
  for (size_t start = 1, at = 1; at < list.size(); ++at) {
    if (std::string_view("<([{").find(list[at]) != std::string_view::npos) ++depth;
    if (std::string_view(">)]}").find(list[at]) != std::string_view::npos) --depth;
    if ((depth == 0 && list[at] == ',') || at + 1 == list.size()) {
      types.push_back(parse_parameter_type(internal::trimmed(list.substr(start, at - start))));
      start = at + 1;
    }
  }
  // An operator such as > in a template's argument has misled the count.
  if (depth != -1) return {};
  return types;
}

bool is_same_kind_of_number(const ElementType& a, const ElementType& b) {
  return &a == &b || (a.size == b.size && a.is_integer() && b.is_integer());
}

}  // namespace gpubin::app
