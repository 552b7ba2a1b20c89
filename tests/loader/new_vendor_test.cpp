// Adds a made-up vendor from this one file, and runs the loader's unchanged code on its images.
#include "loader/selection/explanation.h"
#include "loader/targets/described_device.h"
#include "loader/vendors/amd/amd.h"
#include "loader/vendors/host/host.h"

#include "base/text.h"
#include "support/containers.h"
#include "support/files.h"

namespace gpubin::internal {
namespace {

constexpr std::array kAcmeGpus = {KnownGpu{"acme1", "Anvil"}, KnownGpu{"acme2", "Rocket"},
                                  KnownGpu{"acme3", "Magnet"}};
constexpr Wording kNewerAcme{"newer_gpu", "needs {needed} or later"};

// An image is the text "ACME TARGET KERNEL". It runs on its own GPU and on every later one.
class AcmeVendor final : public Vendor {
 public:
  using Vendor::Vendor;

  bool begins_target(std::string_view text) const override { return text.starts_with("acme"); }

  Verdict judge(const Identity& image, const Platform& platform,
                const Packaging& /*packaging*/) const override {
    if (image.target > platform.target)
      return wrong_target({&kNewerAcme, {{"needed", image.target.name}}});
    return {.fit = image.target == platform.target ? GPUBIN_FIT_NATIVE : GPUBIN_FIT_GENERIC};
  }

  Fix rebuild_for(const Platform& platform, const Packaging& /*packaging*/) const override {
    return rebuild_with("--acme=" + platform.target.name);
  }

  Result<Identity> identify_other(Bytes bytes) const override {
    if (!bytes.starts_with("ACME ")) return unknown_image();
    return Identity{{this, split(bytes.text(), " ").at(1)}, ImageKind::CodeObject};
  }

  Result<Contents> read_contents(Bytes bytes, ImageKind /*kind*/) const override {
    return Contents{{{.name = split(bytes.text(), " ").at(2)}}, {}};
  }
};

constinit const AcmeVendor kAcme({.device_noun = "an Acme GPU", .gpus = kAcmeGpus});

}  // namespace

// The linker takes this in place of vendors/table.cpp.
std::span<const Vendor* const> vendors() {
  static constexpr auto kVendors = std::to_array<const Vendor*>({&kAmd, &kAcme, &kHost});
  return kVendors;
}

namespace {

std::shared_ptr<const File> open_bytes(const std::string& bytes) {
  return File::open(Blob::copy({bytes.data(), bytes.size()}), "app").value();
}

std::shared_ptr<const File> open_bundle() {
  return open_bytes(test::clang_bundle({{"hip-spirv64-x-y--acme2", "ACME acme2 scale"},
                                        {"hip-spirv64-x-y--acme3", "ACME acme3 scale"}}));
}

Selection select_for(const File& file, std::string_view device) {
  return select(file, {describe_device(device).value()});
}

TEST(NewVendor, HasItsImagesListed) {
  for (const auto& file : {open_bundle(), open_bytes("ACME acme2 scale")}) {
    const Entry& entry = file->bundles().at(0).entries.at(0);
    EXPECT_EQ(entry.label.target.vendor, &kAcme);
    EXPECT_EQ(to_string(entry.label.target), "acme2");
    Unpacker unpacker;
    EXPECT_EQ(file->read_image(entry, unpacker).value().contents.kernels.at(0).name, "scale");
  }
}

TEST(NewVendor, HasItsImagesRankedByItsOwnRules) {
  const Selection selection = select_for(*open_bundle(), "Magnet");
  EXPECT_EQ(selection.coverage(), GPUBIN_COVERAGE_FULL);
  EXPECT_EQ(selection.choices.at(0).runnable, 2U);
  EXPECT_EQ(selection.choices.at(0).candidates.front().image, 1U);
}

TEST(NewVendor, HasItsRefusalsExplainedInItsOwnWords) {
  const auto file = open_bundle();
  EXPECT_EQ(explain(*file, select_for(*file, "Anvil")).text,
            "app will not run on acme1 (0 of 1 bundle)\n"
            "  acme2   needs acme2 or later\n"
            "  acme3   needs acme3 or later\n"
            "To fix it, rebuild with --acme=acme1.");
  EXPECT_THAT(explain(*file, select_for(*file, "gfx906")).text,
              testing::HasSubstr("built for an Acme GPU"));
}

}  // namespace
}  // namespace gpubin::internal
