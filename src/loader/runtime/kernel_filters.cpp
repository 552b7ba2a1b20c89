#include "loader/runtime/kernel_filters.h"

#include "loader/targets/vendor.h"

namespace gpubin::internal {

KernelFilters::Search::Search(KernelFilters& filters, std::string_view kernel) : filters_(filters) {
  if (const auto& suffix = filters.platform_.target.vendor->traits.kernel_symbol_suffix)
    hash_ = SymbolFilter::hash_of(std::string(kernel).append(*suffix));
}

bool KernelFilters::Search::may_find_in(size_t bundle) {
  if (!hash_) return true;
  const SymbolFilter::Hash hash = *hash_;
  std::optional<std::vector<SymbolFilter>>& kept = filters_.bundles_[bundle];
  if (!kept) kept = filters_.read(filters_.file_.bundles()[bundle], headers());
  return std::ranges::any_of(
      *kept, [hash](const SymbolFilter& filter) { return filter.may_export(hash); });
}

HeaderReader& KernelFilters::Search::headers() {
  if (headers_) return *headers_;
  const FileLocation& location = filters_.file_.index().location;
  descriptor_ = location.reopen();
  return headers_.emplace(descriptor_ ? descriptor_->get() : -1, location.mapping());
}

std::vector<SymbolFilter> KernelFilters::read(const Bundle& bundle, HeaderReader& headers) {
  std::vector<SymbolFilter> filters;
  for (const Entry& entry : bundle.entries) {
    if (!could_be_chosen(entry.label.target)) continue;
    filters.push_back(entry.compression == Compression::None
                          ? SymbolFilter::read(entry.stored, headers)
                          : SymbolFilter());
  }
  return filters;
}

// Selection may refuse an image whose target fits, but it takes none whose target does not.
bool KernelFilters::could_be_chosen(const Target& label) {
  const auto [known, is_new] = labels_.try_emplace(label);
  if (is_new) {
    known->second =
        same_vendor(label, platform_.target) && label.vendor->judge({label}, platform_, {}).runs();
  }
  return known->second;
}

}  // namespace gpubin::internal
