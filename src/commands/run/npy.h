// NumPy's .npy file:
//
//   "\x93NUMPY", u8 major, u8 minor, header length, header, data
//
// The length is a u16 in version 1, and a u32 in versions 2 and 3. The header is a Python literal,
// such as {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }.
#pragma once

#include "commands/run/element_type.h"

namespace gpubin::app {

bool is_npy(std::string_view contents);
// Whether it is a zip of .npy files, as numpy.savez() writes.
bool is_npz(std::string_view contents);

// Gives the array in this machine's byte order and in row-major order, however it is stored. A
// boolean becomes a u8, and a complex number becomes two real ones.
Array read_npy(std::string_view contents);

// Gives what follows the header, as it is stored and whatever its type.
std::string_view npy_data(std::string_view contents);

// Gives what comes before the array's bytes in its file.
std::string npy_header(const Array& array);

}  // namespace gpubin::app
