#include "rewrite/splice.h"

#include "base/errors.h"

namespace gpubin::app {

void append(Pieces& pieces, const Pieces& more) {
  pieces.insert(pieces.end(), more.begin(), more.end());
}

void append_zeros(Pieces& pieces, uint64_t count) {
  static const internal::Blob kZeros = internal::blob_of(std::string(1 << 16, '\0'));
  for (; count > 0; count -= pieces.back().bytes.size())
    pieces.push_back(view_of(kZeros.bytes.first(count)));
}

void Splice::replace(uint64_t offset, uint64_t size, Pieces replacement) {
  or_throw(original_.slice(offset, size, "a part that must change"));
  edits_.emplace(offset, Edit{size, std::move(replacement)});
}

Pieces Splice::result() const {
  Pieces pieces;
  uint64_t done = 0;
  for (const auto& [offset, edit] : edits_) {
    if (offset < done)
      or_throw<void>(original_.after(offset).damaged("two parts of the file overlap"));
    pieces.push_back(view_of(original_.after(done).first(offset - done)));
    append(pieces, edit.replacement);
    done = offset + edit.size;
  }
  pieces.push_back(view_of(original_.after(done)));
  return pieces;
}

}  // namespace gpubin::app
