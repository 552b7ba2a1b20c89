// A product's name is a model between brands and editions: "NVIDIA GeForce" "RTX 4070" "Ti Laptop
// GPU". The tables have the models. A lookup tries the whole name, and then drops the words around
// the model one at a time. The longest name in a table therefore wins, which is how an edition with
// another processor gets its own entry: the RTX 3050 A is not an RTX 3050.
//
// Only known words are dropped, so that "A100 H100" is not taken for one GPU.
#include "loader/targets/products.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

#include "base/text.h"
#include "loader/targets/vendor.h"

namespace gpubin::internal {
namespace {

constexpr size_t kLongestName = 200;
constexpr size_t npos = std::string_view::npos;
constexpr std::string_view kSeparators = " \t\r\n-_()";
constexpr std::string_view kDigits = "0123456789";

// The words that a vendor puts around a model, from the sources that its gpus.h names. No edition
// may be a word that begins a name.
struct Words {
  std::string_view target_prefix;
  std::string_view brands;
  std::string_view editions;
  std::string_view chip_suffixes;  // As in GA102GL and Navi 21 Pro-XLA.
};

constexpr std::array kWords = {
    Words{"sm_", "agx corporation dgx drive geforce grid hgx igx jetson nvidia quadro tegra tesla",
          "ac active blackwell boost cnx collectors dc design developer dgxs edition embedded fhhl "
          "gddr6x generation gpu h hbm2 hbm2e hbm3 hbm3e jhh kit laptop lc ls mac max maxq me mig "
          "mobile nvgpu nvl nvl16 nvl72 nx oem pcie q se server sff shared special super sxm sxm2 "
          "sxm3 sxm4 sxm5 sxm6 ti v2 with workstation",
          "b bgl bm gl glm m"},
    Words{"gfx",
          "[amd/ati] advanced ai amd devices, embedded firepro inc. instinct micro pro radeon",
          "2048sp 50th anniversary dual duo edition gme gpu graphics gre hf le lp mxgpu oam oem "
          "pcie series slot vf xt xtb xtx",
          "gl mgl pro wks xga xl xla xm xta xtxa"},
    Words{},
};

const Words& words_for(std::string_view target) {
  return *std::ranges::find_if(
      kWords, [&](const Words& words) { return target.starts_with(words.target_prefix); });
}

// Whether `list` has `name`, which is in lower case. Blanks and dashes do not count.
bool contains(std::string_view list, char delimiter, std::string_view name) {
  const auto counts = [](char c) { return c != ' ' && c != '-'; };
  for (llvm::StringRef rest = list; !rest.empty();) {
    const auto [entry, others] = rest.split(delimiter);
    rest = others;
    size_t matched = 0;
    const bool alike = std::ranges::all_of(entry, [&](char c) {
      if (!counts(c)) return true;
      ++matched;
      return matched <= name.size() && name[matched - 1] == llvm::toLower(c);
    });
    if (alike && matched == name.size()) return true;
  }
  return false;
}

std::string without_separators(std::string_view name) {
  std::string key(name);
  std::erase_if(key, [](char c) { return kSeparators.find(c) != npos; });
  return key;
}

std::string_view stripped(std::string_view text) { return llvm::StringRef(text).trim(kSeparators); }

// The name without its first word; empty if that is not a brand.
std::string_view without_brand(std::string_view name, const Words& words) {
  const size_t end = name.find_first_of(kSeparators);
  if (end == npos || !contains(words.brands, ' ', name.substr(0, end))) return {};
  return stripped(name.substr(end));
}

std::string_view without_brands(std::string_view name, const Words& words) {
  while (!without_brand(name, words).empty()) name = without_brand(name, words);
  return name;
}

// A size of memory (80GB, 144G) or a MIG profile (1g.5gb, 1c.3g.20gb+me).
bool is_size(std::string_view word) {
  const size_t digits = word.find_first_not_of(kDigits);
  if (digits == 0 || digits == npos) return false;
  const std::string_view unit = word.substr(digits);
  return unit == "gb" || unit == "g" || unit.starts_with("g.") || unit.starts_with("c.");
}

// What follows a dash in a vGPU type (A100-3-20C, T4-2B4) or a board's variant (H20-3e, P106-100).
bool is_variant(std::string_view word) {
  const size_t digits = std::min(word.find_first_not_of(kDigits), word.size());
  return digits >= 1 && digits <= 3 && word.size() <= digits + 3;
}

// The name without its last word; empty if that may be part of the model.
std::string_view without_edition(std::string_view name, const Words& words, bool is_chip) {
  const auto is_edition = [&](std::string_view word) {
    return contains(words.editions, ' ', word);
  };
  const auto is_chip_suffix = [&](std::string_view word) {
    return is_chip && contains(words.chip_suffixes, ' ', word);
  };
  const size_t start = name.find_last_of(kSeparators) + 1;
  const std::string_view word = name.substr(start);
  if (start > 0) {
    const std::string_view front = stripped(name.substr(0, start));
    if (word == "gb") return stripped(llvm::StringRef(front).rtrim(kDigits));
    const bool joined = name[start - 1] == '-' || name[start - 1] == '_';
    if (is_edition(word) || is_chip_suffix(word) || is_size(word) || (joined && is_variant(word)))
      return front;
  }
  // The blank may be missing, as in 4060Ti. A single letter makes another model, as in RTX 6000D.
  const size_t number_end = word.find_last_of(kDigits) + 1;
  const std::string_view ending = word.substr(number_end);
  if (number_end > 0 && ((ending.size() > 1 && is_edition(ending)) || is_chip_suffix(ending)))
    return name.substr(0, start + number_end);
  return {};
}

struct Match {
  std::vector<const KnownGpu*> gpus;
  bool has_cpu = false;
};

Match match_exactly(std::string_view name, std::span<const KnownGpu> gpus) {
  const std::string key = without_separators(name);
  Match match;
  for (const KnownGpu& gpu : gpus) {
    if (!contains(gpu.products, ',', key) && !contains(gpu.other_names, ',', key)) continue;
    match.gpus.push_back(&gpu);
    match.has_cpu = *gpu.cpu != '\0' && (*gpu.with_cpu == '\0' || contains(gpu.with_cpu, ',', key));
  }
  return match;
}

Match match_model(std::string_view name, std::span<const KnownGpu> gpus, bool is_chip = false) {
  const Words& words = words_for(gpus[0].target);
  for (name = stripped(name); !name.empty(); name = without_edition(name, words, is_chip)) {
    for (std::string_view rest = name; !rest.empty(); rest = without_brand(rest, words)) {
      if (Match match = match_exactly(rest, gpus); !match.gpus.empty()) return match;
    }
  }
  return {};
}

// Products that share a device ID share a name: "MI250X/MI250", "RX 7700 XT / 7800 XT". They must
// all be the same GPU.
Match match_alternatives(std::string_view name, std::span<const KnownGpu> gpus) {
  const size_t slash = name.find('/');
  const std::string_view first = name.substr(0, slash);
  Match match = match_model(first, gpus);
  if (slash == npos) return match;
  const std::string series(first.substr(0, first.find_first_of(kDigits)));
  for (const llvm::StringRef part : llvm::split(name.substr(slash + 1), '/')) {
    const std::string other(stripped(part));
    const Match next =
        match_model(other.find_first_of(kDigits) == 0 ? series + other : other, gpus);
    if (next.gpus != match.gpus) return {};
    match.has_cpu = match.has_cpu && next.has_cpu;
  }
  return match;
}

// lspci prints a chip, and then its products in brackets: "GH100 [GH200 120GB / 480GB]". The chip
// decides where it can, because boards of different chips may be sold under one name.
Match match_chip(std::string_view chip, std::string_view products, std::span<const KnownGpu> gpus) {
  const Match of_chip = match_model(chip.substr(0, chip.find('/')), gpus, /*is_chip=*/true);
  const Match of_product = match_model(products.substr(0, products.find('/')), gpus);
  const bool agree =
      of_product.gpus.size() == 1 && std::ranges::count(of_chip.gpus, of_product.gpus[0]) > 0;
  return agree ? of_product : of_chip;
}

// An APU may have its CPU's name: "Ryzen AI 9 HX PRO 370 w/ Radeon 890M".
Match match_ryzen(std::string_view name, std::span<const KnownGpu> gpus) {
  auto [cpu, graphics] = llvm::StringRef(name).split(" w/ ");
  cpu.consume_back(" with radeon vega gfx");
  Match match = match_model(graphics, gpus);
  if (match.gpus.size() == 1 || (match.gpus.empty() && !graphics.empty())) return match;
  std::string model = cpu.str();
  if (const size_t at = model.find(" pro "); at != npos) model.erase(at, 4);
  const Match of_cpu = match_model(model, gpus);
  return of_cpu.gpus.empty() ? match : of_cpu;
}

Match match_name(std::string_view name, std::span<const KnownGpu> gpus) {
  const std::string_view unbranded = without_brands(name, words_for(gpus[0].target));
  if (unbranded.starts_with("ryzen")) return match_ryzen(unbranded, gpus);
  const size_t open = unbranded.find('[');
  if (open != npos && unbranded.find(']', open) == unbranded.size() - 1) {
    const std::string_view products = unbranded.substr(open + 1, unbranded.size() - open - 2);
    return match_chip(unbranded.substr(0, open), products, gpus);
  }
  // lspci prints only the chip where it knows of no product.
  if (name.starts_with("nvidia corporation ") || name.find("[amd/ati] ") != npos)
    return match_chip(unbranded, "", gpus);
  return match_alternatives(name, gpus);
}

// Removes trademark signs, and what lspci puts after a name: "[10de:2204] (rev a1)".
std::string tidied(std::string_view text) {
  std::string name = lower_case(trimmed(text));
  for (const std::string_view sign : {"(tm)", "\u2122"}) {
    for (size_t at = 0; (at = name.find(sign, at)) != npos;) name.replace(at, sign.size(), " ");
  }
  if (const size_t at = name.rfind(" (rev "); at != npos && name.size() == at + 9) name.resize(at);
  if (const size_t at = name.rfind(" [");
      at != npos && name.size() == at + 12 && name[at + 6] == ':')
    name.resize(at);
  return name;
}

Match match_product(std::string_view text) {
  // Most names are targets, and those need no search.
  if (text.size() > kLongestName || begins_gpu_name(text)) return {};
  const std::string name = tidied(text);
  for (const Vendor* vendor : vendors()) {
    if (vendor->traits.gpus.empty()) continue;
    if (Match match = match_name(name, vendor->traits.gpus); !match.gpus.empty()) return match;
  }
  return {};
}

// "AMD Radeon RX 7900 XTX" gives rx7900.
std::string model_of(std::string_view text, const Words& words) {
  const std::string name = lower_case(text);
  std::string_view model = without_brands(stripped(name), words);
  while (!without_edition(model, words, false).empty())
    model = without_edition(model, words, false);
  return without_separators(model);
}

// People often leave out a product's series, and write "4090" or "7900 XTX".
std::string product_with_number(std::string_view text) {
  const std::string typed = lower_case(stripped(text));
  if (typed.size() < 4 || !llvm::isDigit(typed.front())) return "";
  for (const KnownGpu* gpu : known_gpus()) {
    const Words& words = words_for(gpu->target);
    for (const std::string& product : split(gpu->products, ",")) {
      const size_t blank = product.find(' ', 1);
      if (blank != npos && model_of(product.substr(blank), words) == model_of(typed, words))
        return fmt::format("{} ({})", trimmed(product), gpu->target);
    }
  }
  return "";
}

}  // namespace

std::vector<const KnownGpu*> known_gpus() {
  std::vector<const KnownGpu*> gpus;
  for (const Vendor* vendor : vendors()) {
    for (const KnownGpu& gpu : vendor->traits.gpus) gpus.push_back(&gpu);
  }
  return gpus;
}

const KnownGpu* find_gpu(std::string_view target_name) {
  for (const Vendor* vendor : vendors()) {
    for (const KnownGpu& gpu : vendor->traits.gpus) {
      if (gpu.target == target_name) return &gpu;
    }
  }
  return nullptr;
}

std::vector<const KnownGpu*> gpus_of_product(std::string_view name) {
  return match_product(name).gpus;
}

std::pair<std::string_view, std::string_view> split_features(std::string_view text) {
  // A colon between brackets is part of a PCI ID.
  const size_t colon = std::min(text.find(':', text.rfind(']') + 1), text.size());
  return {text.substr(0, colon), text.substr(colon)};
}

std::string_view cpu_of_product(std::string_view name) {
  const Match match = match_product(split_features(name).first);
  return match.gpus.size() == 1 && match.has_cpu ? match.gpus[0]->cpu : "";
}

std::string nearest_gpu_name(std::string_view text) {
  text = split_features(text).first.substr(0, 64);
  std::string nearest = product_with_number(text);
  if (!nearest.empty()) return nearest;
  // In edits; of names that tie, the one that starts most alike.
  std::pair<size_t, ptrdiff_t> least(2, 1);
  const auto is_nearer = [&](const std::string& typed, const std::string& known) {
    const std::pair<size_t, ptrdiff_t> distance(
        std::ranges::is_permutation(typed, known) ? 0 : llvm::StringRef(typed).edit_distance(known),
        typed.begin() - std::ranges::mismatch(typed, known).in1);
    if (distance >= least || distance.first * 2 >= typed.size()) return false;
    least = distance;
    return true;
  };
  const std::string as_target = without_separators(lower_case(text));
  for (const KnownGpu* gpu : known_gpus()) {
    if (is_nearer(as_target, without_separators(gpu->target))) nearest = gpu->target;
    const Words& words = words_for(gpu->target);
    const std::string model = model_of(text, words);
    for (const std::string& product : split(gpu->products, ",")) {
      if (is_nearer(model, model_of(product, words)))
        nearest = fmt::format("{} ({})", trimmed(product), gpu->target);
    }
  }
  return nearest;
}

}  // namespace gpubin::internal
