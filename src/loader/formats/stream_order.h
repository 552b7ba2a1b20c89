// A stream can be read only from its start, so each step back in it costs another pass.
#pragma once

#include <vector>

#include "base/bytes.h"

namespace gpubin::internal {

// Sorts the images of one compressed stream, so that reading them in turn takes one pass. Two may
// be the very same bytes, but they may not overlap otherwise. An Item has a position and a size.
template <class Item>
Result<> put_in_stream_order(std::vector<Item>& items, Bytes stream) {
  std::ranges::stable_sort(items, {}, &Item::position);
  const Item* last = nullptr;
  for (const Item& item : items) {
    if (item.size == 0) continue;
    if (last && item.position - last->position < last->size &&
        (item.position != last->position || item.size != last->size)) {
      return stream.damaged("two of the stream's images overlap");
    }
    last = &item;
  }
  return {};
}

}  // namespace gpubin::internal
