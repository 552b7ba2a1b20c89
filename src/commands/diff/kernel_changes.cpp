#include "commands/diff/kernel_changes.h"

#include "contents/kernel_name.h"

namespace gpubin::app {
namespace {

using NamedKernel = KernelProfiles::value_type;
using KernelPair = Change<const NamedKernel*>;

// A C++ kernel's name changes with its parameters. So if exactly one overload went and exactly one
// came, they are taken for the same kernel.
std::vector<KernelPair> pair_kernels(const KernelProfiles& before, const KernelProfiles& after,
                                     DiffReport& report) {
  std::vector<KernelPair> pairs;
  std::map<std::string_view, Change<std::vector<const NamedKernel*>>> overloads;
  for (const NamedKernel& kernel : before) {
    if (const auto same = after.find(kernel.first); same != after.end()) {
      pairs.push_back({&kernel, &*same});
    } else {
      overloads[without_parameters(kernel.first)].before.push_back(&kernel);
    }
  }
  for (const NamedKernel& kernel : after) {
    if (!before.contains(kernel.first))
      overloads[without_parameters(kernel.first)].after.push_back(&kernel);
  }
  for (const auto& [name, kernels] : overloads) {
    if (kernels.before.size() == 1 && kernels.after.size() == 1) {
      pairs.push_back({kernels.before.front(), kernels.after.front()});
      continue;
    }
    for (const NamedKernel* kernel : kernels.before) report.lost_kernels.push_back(kernel->first);
    for (const NamedKernel* kernel : kernels.after) report.gained_kernels.push_back(kernel->first);
  }
  return pairs;
}

std::optional<ArgumentChange> compare_arguments(const KernelPair& pair) {
  const auto& before = pair.before->second.parameter_sizes;
  const auto& after = pair.after->second.parameter_sizes;
  const bool same_sizes =
      before.empty() || after.empty() || std::ranges::find_first_of(before, after) != before.end();
  if (same_sizes && pair.before->first == pair.after->first) return std::nullopt;
  ArgumentChange change{{pair.before->first, pair.after->first}, {}};
  if (!before.empty() && !after.empty()) change.sizes = {*before.begin(), *after.begin()};
  return change;
}

int64_t rise(const Change<uint64_t>& amount) {
  return static_cast<int64_t>(amount.after - amount.before);
}

std::vector<ResourceChange> compare_resource(std::span<const KernelPair> pairs,
                                             uint64_t KernelBuild::* figure) {
  std::vector<ResourceChange> changes;
  for (const auto& [before, after] : pairs) {
    ResourceChange greatest;
    for (const auto& [target, build] : before->second.builds) {
      const auto same = after->second.builds.find(target);
      if (same == after->second.builds.end()) continue;
      const Change<uint64_t> amount{build.*figure, same->second.*figure};
      if (std::abs(rise(amount)) > std::abs(rise(greatest.amount)))
        greatest = {after->first, target, amount};
    }
    if (rise(greatest.amount) != 0) changes.push_back(std::move(greatest));
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const ResourceChange& change) { return rise(change.amount); });
  return changes;
}

// Adds to `sum` the GPUs that are in `all`, but not in `except`.
void add_difference(GpuSet& sum, GpuSet all, const GpuSet& except) { sum |= all.reset(except); }

void add_reach(const KernelProfile& before, const KernelProfile& after, KernelReach& reach) {
  add_difference(reach.lost, before.runs_on, after.runs_on);
  add_difference(reach.gained, after.runs_on, before.runs_on);
  add_difference(reach.now_jit, GpuSet(before.precompiled_for) &= after.runs_on,
                 after.precompiled_for);
  add_difference(reach.no_longer_jit, GpuSet(after.precompiled_for) &= before.runs_on,
                 before.precompiled_for);
}

}  // namespace

KernelReach compare_kernels(const KernelProfiles& before, const KernelProfiles& after,
                            DiffReport& report) {
  report.kernel_count = {before.size(), after.size()};
  const std::vector<KernelPair> pairs = pair_kernels(before, after, report);
  KernelReach reach;
  for (const KernelPair& pair : pairs) {
    add_reach(pair.before->second, pair.after->second, reach);
    if (auto change = compare_arguments(pair)) report.arguments.push_back(*std::move(change));
  }
  report.registers = compare_resource(pairs, &KernelBuild::registers);
  report.scratch_bytes = compare_resource(pairs, &KernelBuild::scratch_bytes);
  report.shared_bytes = compare_resource(pairs, &KernelBuild::shared_bytes);
  report.code_bytes = compare_resource(pairs, &KernelBuild::code_bytes);
  return reach;
}

}  // namespace gpubin::app
