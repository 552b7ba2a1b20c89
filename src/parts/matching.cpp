#include "parts/matching.h"

#include <algorithm>
#include <set>

#include "base/errors.h"
#include "parts/image_bundle.h"

namespace gpubin::app {
namespace {

using SideImages = std::vector<const SideImage*>;

// Any of a bundle's images shows what the host code expects. Throws if none can be looked into.
BundleIdentity identify(const File& library, size_t bundle) {
  std::string cause = "none of its own images is machine code";
  const Unpacker unpacker(library);
  for (size_t index = 0; index < library.bundle(bundle).image_count; ++index) {
    try {
      const Image image = unpacker.image(bundle, index);
      const gpubin_image_kind kind = image.info().kind_id;
      if (kind != GPUBIN_KIND_CODE_OBJECT && kind != GPUBIN_KIND_CUBIN) continue;
      return {printable(library.info().name), BundlePlace::of(library, bundle), Signature(image),
              std::hash<std::string_view>()(bytes_of(image))};
    } catch (const Error& error) {
      cause = error.what();
    }
  }
  throw Error(GPUBIN_ERROR_UNSUPPORTED, fmt::format("no side file can be compared with {}: {}",
                                                    printable(library.info().name), cause));
}

SideImages without_copies(const SideImages& images) {
  SideImages versions;
  for (const SideImage* image : images) {
    const auto is_copy = [&](const SideImage* other) {
      return bytes_of(other->image()) == bytes_of(image->image());
    };
    if (std::ranges::none_of(versions, is_copy)) versions.push_back(image);
  }
  return versions;
}

// Whether the code of either bundle would do for the other. It holds for a bundle and itself.
bool are_interchangeable(const BundleIdentity& a, const BundleIdentity& b) {
  return a.signature.matches(b.signature) &&
         (a.code_hash == b.code_hash || (a.library == b.library && a.signature.is_external()));
}

std::string name_of(const BundleIdentity& bundle) {
  return bundle.place.bundle_count == 1
             ? bundle.library
             : fmt::format("{} (bundle {})", bundle.library, bundle.place.bundle);
}

class Matcher {
 public:
  Matcher(Device gpu, std::span<SideImage> side_images, BundleIdentities served_earlier,
          SideFileMessages& messages)
      : gpu_(gpu),
        side_images_(side_images),
        known_bundles_(std::move(served_earlier)),
        messages_(messages) {}

  // Compares a bundle with the side images. `match` must stay where it is until decide().
  void compare(const File& library, size_t bundle, BundleMatch& match) {
    const SideImages better = better_images(library, bundle, match);
    if (better.empty()) return;
    try {
      match.identity = std::make_shared<const BundleIdentity>(identify(library, bundle));
    } catch (const Error& error) {
      messages_.remarks.emplace_back(error.what());
      return;
    }
    known_bundles_.push_back(match.identity);
    Comparison& comparison = comparisons_.emplace_back(Comparison{&match});
    for (const SideImage* side : better) {
      const bool matches = match.identity->signature.matches(side->signature());
      (matches ? comparison.matching : comparison.differing).push_back(side);
    }
  }

  // A bundle that needs no side image may still be the one that a side image was built from.
  void take_note_of(const File& library, size_t bundle) {
    try {
      known_bundles_.push_back(std::make_shared<const BundleIdentity>(identify(library, bundle)));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): no side image can match it either
    }
  }

  void decide() {
    for (Comparison& comparison : comparisons_) {
      if (comparison.matching.empty()) {
        refuse_stale_images(*comparison.match, std::move(comparison.differing));
      } else {
        comparison.match->side = choose(*comparison.match->identity, best_of(comparison.matching));
      }
    }
  }

 private:
  struct Comparison {
    BundleMatch* match;
    SideImages matching{};
    SideImages differing{};
  };

  // A ranking depends on the two targets alone, so the images of each pair are looked at once.
  template <class OpenHolder>
  bool ranks_before(const SideImage& side, const std::string& holder, OpenHolder open_holder) {
    const auto [known, added] = rankings_.try_emplace({side.target(), holder});
    if (!added) return known->second;
    // An image that the runtime has yet to compile ranks after any that is ready.
    const Image held = open_holder();
    known->second = held.info().need != GPUBIN_NEED_NOTHING || outranks(side.image(), held, gpu_);
    return known->second;
  }

  SideImages better_images(const File& library, size_t bundle, const BundleMatch& match) {
    // Falling back from a damaged bundle would hide the damage.
    if (library.bundle(bundle).status != GPUBIN_OK) return {};
    const std::string own = match.embedded ? library.label(bundle, *match.embedded).target : "";
    const bool own_is_ready =
        match.embedded && library.label(bundle, *match.embedded).need == GPUBIN_NEED_NOTHING;
    const auto open_own = [&] {
      return library.image(bundle, match.embedded.value_or(0), ImageDepth::BytesOnly);
    };
    SideImages better;
    for (SideImage& side : side_images_) {
      if (own_is_ready) {
        const auto known = rankings_.find({side.target(), own});
        if (side.target() == own || (known != rankings_.end() && !known->second)) continue;
      }
      if (side.read() && (!own_is_ready || ranks_before(side, own, open_own)))
        better.push_back(&side);
    }
    return better;
  }

  SideImages best_of(const SideImages& images) {
    SideImages best;
    std::ranges::copy_if(images, std::back_inserter(best), [&](const SideImage* image) {
      return std::ranges::none_of(images, [&](const SideImage* other) {
        return other->target() != image->target() &&
               ranks_before(*other, image->target(), [&] { return image->image(); });
      });
    });
    return best;
  }

  // Finds a bundle that has the same signature and other code. Static kernels of one name in two
  // source files give such a pair.
  const BundleIdentity* find_twin(const BundleIdentity& bundle, bool in_same_place) const {
    for (const auto& other : known_bundles_) {
      if (other->signature.matches(bundle.signature) && !are_interchangeable(*other, bundle) &&
          (!in_same_place || other->place == bundle.place))
        return other.get();
    }
    return nullptr;
  }

  // How many different images a build could have for bundles that are interchangeable with this
  // one.
  size_t count_versions(const BundleIdentity& bundle) const {
    std::set<size_t> versions;
    for (const auto& other : known_bundles_) {
      if (are_interchangeable(*other, bundle)) versions.insert(other->code_hash);
    }
    return versions.size();
  }

  const SideImage* choose(const BundleIdentity& bundle, const SideImages& images) {
    const SideImage* first = images.front();
    const SideImages versions = without_copies(images);
    const BundleIdentity* twin = find_twin(bundle, /*in_same_place=*/false);
    if (bundle.signature.empty() || (!twin && versions.size() <= count_versions(bundle)))
      return first;

    if (!twin) {
      messages_.refusals.push_back(fmt::format(
          "refused the side files {} and {} as ambiguous: both match {}, and their code differs",
          first->name(), versions.back()->name(), name_of(bundle)));
      return nullptr;
    }

    const bool place_decides =
        bundle.place.is_distinctive() && !find_twin(bundle, /*in_same_place=*/true);
    SideImages in_place;
    std::ranges::copy_if(images, std::back_inserter(in_place),
                         [&](const SideImage* image) { return image->place() == bundle.place; });
    if (place_decides && without_copies(in_place).size() == 1) return in_place.front();
    const std::string own_name = name_of(bundle);
    const std::string twin_name = name_of(*twin);
    const auto [one, another] = std::minmax(own_name, twin_name);
    messages_.refusals.push_back(fmt::format(
        "refused the side file {} as ambiguous: it matches both {} and {}, which have different "
        "code for {}{}",
        first->name(), one, another, bundle.signature.example(),
        place_decides ? ". One whole build of the program or library would tell them apart" : ""));
    return nullptr;
  }

  // The folders may hold images for other libraries too, so only those that come nearest are taken
  // to be stale.
  void refuse_stale_images(const BundleMatch& match, SideImages images) {
    const BundleIdentity& bundle = *match.identity;
    std::erase_if(images, [&](const SideImage* image) {
      return std::ranges::any_of(known_bundles_, [&](const auto& other) {
        return other->signature.matches(image->signature());
      });
    });
    if (images.empty() || bundle.signature.empty()) return;
    const auto resemblance = [&](const SideImage* image) {
      return bundle.signature.resemblance(image->signature());
    };
    const size_t nearest = resemblance(std::ranges::max(images, {}, resemblance));
    if (nearest == 0 && match.embedded) return;
    for (const SideImage* image : images) {
      if (resemblance(image) != nearest) continue;
      (nearest == 0 ? messages_.remarks : messages_.refusals)
          .push_back(fmt::format("refused the side file {} for {}: {}", image->name(),
                                 name_of(bundle), bundle.signature.difference(image->signature())));
    }
  }

  Device gpu_;
  std::span<SideImage> side_images_;
  BundleIdentities known_bundles_;
  SideFileMessages& messages_;
  std::vector<Comparison> comparisons_;
  std::map<std::pair<std::string, std::string>, bool> rankings_;
};

}  // namespace

std::vector<std::vector<BundleMatch>> match_side_images(Device gpu, std::span<const File> libraries,
                                                        std::span<const Selection> selections,
                                                        std::span<SideImage> side_images,
                                                        const BundleIdentities& served_earlier,
                                                        SideFileMessages& messages) {
  Matcher matcher(gpu, side_images, served_earlier, messages);
  std::vector<std::vector<BundleMatch>> matches(libraries.size());
  for (size_t library = 0; library < libraries.size(); ++library) {
    matches[library].resize(libraries[library].info().bundle_count);
    for (size_t bundle = 0; bundle < matches[library].size(); ++bundle) {
      BundleMatch& match = matches[library][bundle];
      if (selections[library].choice(bundle).runnable_images > 0)
        match.embedded = selections[library].candidate(bundle, 0).image;
      matcher.compare(libraries[library], bundle, match);
    }
    const auto was_compared = [](const BundleMatch& match) { return match.identity != nullptr; };
    if (std::ranges::none_of(matches[library], was_compared)) continue;
    for (size_t bundle = 0; bundle < matches[library].size(); ++bundle) {
      if (!was_compared(matches[library][bundle])) matcher.take_note_of(libraries[library], bundle);
    }
  }
  matcher.decide();
  for (const SideImage& side : side_images) {
    if (!side.error().empty()) messages.refusals.push_back(side.error());
  }
  return matches;
}

}  // namespace gpubin::app
