// Works out which entries of a container image's layers are still there in the finished image.
//
// An entry replaces whatever lower layers have at its path, except that two folders are merged. The
// entry DIR/.wh.NAME, a whiteout, deletes DIR/NAME from the lower layers, and DIR/.wh..wh..opq
// deletes all that they have in DIR. Neither affects its own layer. The source is layer.md of the
// OCI Image Format Specification.
//
// The layers are taken from the top down, so that a file's fate is known before it is unpacked.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace gpubin::app {

// Returns the path from the image's root, without "." or ".." and without a slash at either end.
std::string path_in_image(std::string_view name);

class LayerStack {
 public:
  // Records an entry of the current layer, and returns whether the finished image has it. `path` is
  // as path_in_image() returns it.
  bool add(const std::string& path, bool is_folder);

  // Ends the current layer, and begins the layer below it.
  void descend();

 private:
  bool is_hidden(std::string_view path) const;

  // What the higher layers do: the paths that they occupy or delete, and the paths below which they
  // hide everything.
  std::set<std::string, std::less<>> taken_;
  std::set<std::string, std::less<>> sealed_;
  // The same for the current layer.
  std::set<std::string, std::less<>> newly_taken_;
  std::set<std::string, std::less<>> newly_sealed_;
};

}  // namespace gpubin::app
