// Python's own numbers have no size, so a parameter must say what one becomes.
#pragma once

#include "launch.h"

namespace gpubin::python {

// Returns the bytes of None, an int or a float. Throws if there is any doubt of the parameter's
// type, or if the number does not fit it.
app::ByteVector bytes_of_number(nb::handle number, const Parameter& parameter);

}  // namespace gpubin::python
