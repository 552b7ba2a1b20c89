// Lets the search for a kernel pass over the bundles that surely lack it, without choosing among
// their images. Each image's filter is read once, and then kept.
#pragma once

#include <optional>
#include <vector>

#include "binary/symbol_filter.h"
#include "loader/file/file.h"
#include "loader/targets/verdict.h"

namespace gpubin::internal {

class KernelFilters {
 public:
  // Both must outlast it.
  KernelFilters(const File& file, const Platform& platform)
      : file_(file), platform_(platform), bundles_(file.bundles().size()) {}

  // A search for one name. It may hold the file open.
  class Search {
   public:
    Search(KernelFilters& filters, std::string_view kernel);

    // False only if the filters of all the bundle's images that could be chosen rule the kernel
    // out.
    bool may_find_in(size_t bundle);

   private:
    HeaderReader& headers();

    KernelFilters& filters_;
    std::optional<SymbolFilter::Hash> hash_;  // Not set if the vendor's images have no filters.
    std::optional<Descriptor> descriptor_;
    std::optional<HeaderReader> headers_;
  };

 private:
  std::vector<SymbolFilter> read(const Bundle& bundle, HeaderReader& headers);
  bool could_be_chosen(const Target& label);

  const File& file_;
  const Platform& platform_;
  std::map<Target, bool> labels_;  // The answers of could_be_chosen().
  std::vector<std::optional<std::vector<SymbolFilter>>> bundles_;
};

}  // namespace gpubin::internal
