// Finds the images that the side files in some folders offer to a GPU.
#pragma once

#include <gpubin/gpubin.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "parts/signature.h"

namespace gpubin::app {

// The environment variable that lists the folders, with colons between them.
inline constexpr const char* kImagePathVariable = "GPUBIN_IMAGE_PATH";

// Where a bundle lies in a linked file. Another build of that file has it in the same place.
struct BundlePlace {
  std::string soname;
  size_t bundle_count;
  size_t bundle;

  static BundlePlace of(const File& file, size_t bundle);
  // The only bundle of a file that has no soname could belong to anything.
  bool is_distinctive() const { return !soname.empty() || bundle_count > 1; }
  bool operator==(const BundlePlace&) const = default;
};

// The image that one bundle of a side file would give to a GPU. It is unpacked when first needed.
class SideImage {
 public:
  SideImage(File file, size_t bundle, size_t index);

  // The file's printable path, and the bundle's number if the file has several.
  const std::string& name() const { return name_; }
  const std::string& target() const { return target_; }
  const BundlePlace& place() const { return place_; }

  // Unpacks and checks the image. The next three functions may be called only after this one.
  bool read();
  const Image& image() const { return contents_->image; }
  const Signature& signature() const { return contents_->signature; }
  // Why read() failed. It is empty if it has not.
  const std::string& error() const { return error_; }

 private:
  struct Contents {
    explicit Contents(const Image& opened) : image(opened), signature(opened) {}
    Image image;
    Signature signature;
  };

  File file_;
  size_t index_;
  BundlePlace place_;
  std::string name_;
  std::string target_;
  std::unique_ptr<const Contents> contents_;
  std::string error_;
};

// Each of these is a whole message.
struct SideFileMessages {
  std::vector<std::string> refusals;  // What is wrong with a side file.
  std::vector<std::string> remarks;   // What is worth saying only if some code is missing.
};

// Opens each file that lies directly in one of the folders and holds GPU code. The `libraries`
// may lie there too, and are passed over.
std::vector<File> open_side_files(std::span<const std::string> folders,
                                  std::span<const File> libraries, SideFileMessages& messages);

std::vector<SideImage> side_images_for(Device gpu, std::span<const File> side_files,
                                       SideFileMessages& messages);

}  // namespace gpubin::app
