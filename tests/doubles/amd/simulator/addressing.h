// Where each kind of memory instruction finds a lane's bytes.
#pragma once

#include "simulator/wave.h"

namespace simulator {

struct Request {
  Wave& wave;
  const Instruction& instruction;
  const Operand& address;  // The vector registers that hold a lane's address or offset.
  unsigned lane;
  int32_t offset;  // Bytes to add to that.
  size_t size;     // At most 8.
  Access access;
};

// The first bytes of a request. There are fewer than it asks for if the rest lie elsewhere.
struct Piece {
  // Null for an access out of range that the hardware ignores: it reads zero and writes nothing.
  char* bytes;
  size_t size;
};

// A page fault is thrown.
using Locate = Piece (*)(const Request& request);

Piece locate_global(const Request& request);
Piece locate_flat(const Request& request);
Piece locate_in_scratch(const Request& request);
Piece locate_in_lds(const Request& request);
Piece locate_in_buffer(const Request& request);

}  // namespace simulator
