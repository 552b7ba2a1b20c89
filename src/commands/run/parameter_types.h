// An image records the sizes of a kernel's parameters, but not their types. A mangled C++ name
// does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "commands/run/element_type.h"

namespace gpubin::app {

struct ParameterType {
  std::string text;  // As in "float const*".
  bool is_pointer = false;
  // The type of the value, or of what the pointer points to. It is null unless that is a number.
  const ElementType* number = nullptr;
  bool is_bool = false;  // Then `number` is a byte.
};

// The result is empty if the name is not mangled, or if the kernel has no parameter.
std::vector<ParameterType> parameter_types_of(std::string_view kernel_name);

// Whether the two types differ at most in having a sign.
bool is_same_kind_of_number(const ElementType& a, const ElementType& b);

}  // namespace gpubin::app
