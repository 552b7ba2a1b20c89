// One CPU and the GPUs that were asked for. Nearly every value here is one without which ROCr or
// HIP aborts, hangs or divides by zero.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <regex>
#include <sstream>

#include "kfd/driver.h"

namespace kfd_double {
namespace {

using Properties = std::vector<std::pair<const char*, uint64_t>>;
using Files = std::map<std::string, std::string>;

// A gfx942 is an MI300X, with the figures that its driver reports. The others are cut down to four
// compute units.
Board board_of(uint32_t version) {
  if (version == 90402) {
    return {.compute_units = 304,
            .simds_per_unit = 4,
            .waves_per_simd = 8,
            .dies = 8,
            .shader_engines = 32,
            .units_per_engine = 10,
            .memory_bytes = uint64_t{192} << 30,
            .has_large_bar = true};
  }
  if (version >= 100300) return {.compute_units = 4, .simds_per_unit = 2, .waves_per_simd = 16};
  return {.compute_units = 4, .simds_per_unit = 4, .waves_per_simd = version == 90010 ? 8U : 10U};
}

// The last two characters of a processor's name are hexadecimal digits: gfx90a is 9.0.10.
Gpu parse_gpu(uint32_t index, const std::string& text) {
  const std::regex form(R"(gfx(\d{1,2})([0-9a-f])([0-9a-f])(:(sramecc|xnack)[+-])*)");
  std::smatch match;
  if (!std::regex_match(text, match, form))
    violation('"' + text + "\" is not a GPU such as gfx906 or gfx90a:sramecc+:xnack-");
  const auto number = [&](size_t part, int base) {
    return static_cast<uint32_t>(std::stoul(match[part], nullptr, base));
  };
  const auto has = [&](const char* feature) { return text.find(feature) != std::string::npos; };
  const std::string name = text.substr(0, text.find(':'));
  const uint32_t version = (number(1, 10) * 10000) + (number(2, 16) * 100) + number(3, 16);
  return {index,
          name,
          version,
          has(":sramecc+"),
          has(":xnack+"),
          board_of(version),
          simulator::find_processor(name)};
}

std::string text_of(const Properties& properties) {
  std::string text;
  for (const auto& [name, value] : properties)
    text.append(name).append(" ").append(std::to_string(value)).append("\n");
  return text;
}

void add_link(Files& files, uint32_t from, uint32_t index, uint32_t to) {
  constexpr uint64_t kPciExpress = 2;
  constexpr uint64_t kEnabled = 1;
  constexpr uint64_t kWithoutAtomics = 3 << 2;
  const uint64_t flags = kEnabled | (std::getenv("KFD_DOUBLE_NO_ATOMICS") ? kWithoutAtomics : 0);
  files["nodes/" + std::to_string(from) + "/io_links/" + std::to_string(index) + "/properties"] =
      text_of({{"type", kPciExpress},
               {"node_from", from},
               {"node_to", to},
               {"weight", 20},
               {"flags", flags}});
}

// A link leads from the CPU to each GPU whose memory it can reach.
void add_cpu(Files& files) {
  uint32_t links = 0;
  for (const Gpu& gpu : gpus()) {
    if (gpu.board.has_large_bar) add_link(files, 0, links++, gpu.index + 1);
  }
  files["nodes/0/gpu_id"] = "0\n";
  files["nodes/0/properties"] =
      text_of({{"cpu_cores_count", 1}, {"mem_banks_count", 1}, {"io_links_count", links}});
  files["nodes/0/mem_banks/0/properties"] =
      text_of({{"heap_type", 0}, {"size_in_bytes", uint64_t{8} << 30}, {"width", 64}});
}

void add_gpu(Files& files, const Gpu& gpu) {
  constexpr uint64_t kAqlDoorbells = 2 << 12;
  constexpr uint64_t kSramecc = 1 << 26;
  constexpr uint64_t kPublicFrameBuffer = 1;
  constexpr uint64_t kPrivateFrameBuffer = 2;
  constexpr uint64_t kComputeUnitDataCache = 9;
  const Board& board = gpu.board;
  const uint32_t node = gpu.index + 1;
  const std::string folder = "nodes/" + std::to_string(node);
  files[folder + "/gpu_id"] = std::to_string(gpu.id()) + "\n";
  files[folder + "/properties"] = text_of({
      {"gfx_target_version", gpu.version},
      {"capability", kAqlDoorbells | (gpu.sramecc ? kSramecc : 0)},
      {"simd_count", board.compute_units * board.simds_per_unit},
      {"simd_per_cu", board.simds_per_unit},
      {"cu_per_simd_array", board.units_per_engine},
      {"array_count", board.shader_engines},
      {"simd_arrays_per_engine", 1},
      {"num_xcc", board.dies},
      {"max_waves_per_simd", board.waves_per_simd},
      {"max_slots_scratch_cu", 32},
      {"wave_front_size", gpu.generation() >= 10 ? 32 : 64},
      {"lds_size_in_kb", 64},
      {"local_mem_size", board.memory_bytes},
      {"num_cp_queues", 24},
      {"num_gws", 64},
      {"num_sdma_engines", 2},
      {"max_engine_clk_fcompute", 1000},
      {"mem_banks_count", 1},
      {"caches_count", 1},
      {"io_links_count", 1},
      {"vendor_id", 0x1002},
      {"device_id", 0x7FFF},
      {"location_id", node << 8},
      {"unique_id", node},
      {"drm_render_minor", kFirstRenderMinor + gpu.index},
  });
  files[folder + "/mem_banks/0/properties"] =
      text_of({{"heap_type", board.has_large_bar ? kPublicFrameBuffer : kPrivateFrameBuffer},
               {"size_in_bytes", board.memory_bytes},
               {"width", 64}});
  files[folder + "/caches/0/properties"] = text_of(
      {{"level", 1}, {"size", 16}, {"cache_line_size", 64}, {"type", kComputeUnitDataCache}});
  add_link(files, node, 0, 0);
}

uint64_t now_ns() {
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint64_t>(time.count());
}

}  // namespace

void violation(std::string_view rule) {
  std::fprintf(stderr, "KFD double: %s\n", std::string(rule).c_str());
  std::abort();
}

const std::vector<Gpu>& gpus() {
  static const auto* const list = [] {
    auto* found = new std::vector<Gpu>;
    const char* wanted = std::getenv("KFD_DOUBLE_GPUS");
    std::istringstream names(wanted ? wanted : "");
    for (std::string name; std::getline(names, name, ',');)
      found->push_back(parse_gpu(static_cast<uint32_t>(found->size()), name));
    return found;
  }();
  return *list;
}

const Gpu& gpu_with_id(uint32_t id) { return gpus().at(id - gpus().front().id()); }

uint64_t gpu_clock() { return now_ns() / (1'000'000 / kClockKilohertz); }

std::optional<std::string> topology_file(const std::string& path) {
  Files files = {{"generation_id", "1\n"}, {"system_properties", text_of({{"platform_id", 0}})}};
  add_cpu(files);
  for (const Gpu& gpu : gpus()) add_gpu(files, gpu);
  const auto found = files.find(path);
  return found == files.end() ? std::nullopt : std::optional(found->second);
}

int get_apertures(kfd_ioctl_get_process_apertures_new_args& args) {
  using simulator::kApertureSize, simulator::kPrivateAperture, simulator::kSharedAperture;
  auto* apertures = pointer_to<kfd_process_device_apertures>(args.kfd_process_device_apertures_ptr);
  args.num_of_nodes = std::min(args.num_of_nodes, static_cast<uint32_t>(gpus().size()));
  for (uint32_t i = 0; i < args.num_of_nodes; ++i) {
    apertures[i] = {.lds_base = kSharedAperture,
                    .lds_limit = kSharedAperture + kApertureSize - 1,
                    .scratch_base = kPrivateAperture,
                    .scratch_limit = kPrivateAperture + kApertureSize - 1,
                    .gpuvm_base = 16 << 20,
                    .gpuvm_limit = (uint64_t{1} << 47) - 1,
                    .gpu_id = gpus()[i].id(),
                    .pad = 0};
  }
  return 0;
}

int get_clock_counters(kfd_ioctl_get_clock_counters_args& args) {
  args.gpu_clock_counter = gpu_clock();
  args.cpu_clock_counter = args.system_clock_counter = now_ns();
  args.system_clock_freq = std::nano::den;
  return 0;
}

// A negative value only asks.
int set_xnack_mode(kfd_ioctl_set_xnack_mode_args& args) {
  static std::atomic<bool> enabled = std::ranges::any_of(gpus(), &Gpu::xnack);
  if (args.xnack_enabled > 0 && std::getenv("KFD_DOUBLE_NORETRY")) return EPERM;
  if (args.xnack_enabled >= 0) enabled = args.xnack_enabled > 0;
  args.xnack_enabled = enabled ? 1 : 0;
  return 0;
}

}  // namespace kfd_double
