#include "cli/list/image_report.h"

#include <nlohmann/json.hpp>

#include "cli/list/json_writer.h"

namespace gpubin::cli {
namespace {

void add_kernel_text(std::string& text, const Image& image, size_t index, gpubin_image_kind kind) {
  const gpubin_kernel_info kernel = image.kernel(index);
  text.append("      kernel ").append(printable(kernel.demangled_name)).append("\n        ");
  if (kernel.parameter_count == GPUBIN_UNKNOWN_COUNT) {
    text += "arguments not recorded";
  } else if (kernel.parameter_count == 0) {
    text += "no arguments";
  } else {
    for (size_t i = 0; i < kernel.parameter_count; ++i) {
      text += i == 0 ? "argument bytes " : ", ";
      text += fmt::format_int(image.parameter(index, i).size).c_str();
    }
  }
  if (kernel.has_resources == 0) {
    text += '\n';
  } else if (kind == GPUBIN_KIND_CODE_OBJECT) {
    text += fmt::format("; {} VGPRs, {} SGPRs, {} B LDS, {} B scratch\n", kernel.registers,
                        kernel.scalar_registers, kernel.shared_bytes, kernel.scratch_bytes);
  } else {
    text += fmt::format("; {} registers, {} B shared, {} B scratch\n", kernel.registers,
                        kernel.shared_bytes, kernel.scratch_bytes);
  }
}

void add_contents_text(std::string& text, const Image& image) {
  const gpubin_image_info info = image.info();
  for (size_t index = 0; index < info.kernel_count; ++index)
    add_kernel_text(text, image, index, info.kind_id);
  for (size_t index = 0; index < info.variable_count; ++index) {
    const gpubin_variable_info variable = image.variable(index);
    text += fmt::format("      variable {}: {}\n", printable(variable.demangled_name),
                        counted(variable.size, "byte"));
  }
}

void write_parameter(JsonWriter& json, const gpubin_parameter_info& parameter) {
  json.begin_object();
  json.key("offset").number(parameter.offset);
  json.key("size").number(parameter.size);
  if (*parameter.name != '\0') json.key("name").string(parameter.name);
  if (*parameter.kind != '\0') json.key("kind").string(parameter.kind);
  json.end();
}

void write_kernel(JsonWriter& json, const Image& image, size_t index) {
  const gpubin_kernel_info kernel = image.kernel(index);
  json.begin_object();
  json.key("name").string(kernel.name);
  json.key("demangled_name").string(kernel.demangled_name);
  if (kernel.has_resources != 0) {
    json.key("registers").number(kernel.registers);
    json.key("scalar_registers").number(kernel.scalar_registers);
    json.key("shared_bytes").number(kernel.shared_bytes);
    json.key("scratch_bytes").number(kernel.scratch_bytes);
  }
  if (kernel.parameter_count == GPUBIN_UNKNOWN_COUNT) {
    json.key("parameters").value(nullptr);
  } else {
    json.key("parameters").begin_array();
    for (size_t i = 0; i < kernel.parameter_count; ++i)
      write_parameter(json, image.parameter(index, i));
    json.end();
  }
  json.end();
}

void write_contents(JsonWriter& json, const Image& image) {
  const gpubin_image_info info = image.info();
  json.key("variables").begin_array();
  for (size_t index = 0; index < info.variable_count; ++index) {
    const gpubin_variable_info variable = image.variable(index);
    json.begin_object();
    json.key("name").string(variable.name);
    json.key("demangled_name").string(variable.demangled_name);
    json.key("size").number(variable.size);
    json.end();
  }
  json.end();
  json.key("kernels").begin_array();
  for (size_t index = 0; index < info.kernel_count; ++index) write_kernel(json, image, index);
  json.end();
}

void write_opened_image(JsonWriter& json, const Image& image,
                        const inspect::ImageDetails& details) {
  const gpubin_image_info info = image.info();
  json.key("stored_size").number(details.label.stored_size);
  json.key("kind").string(info.kind);
  json.key("version").string(info.version);
  json.key("built_for").string(info.target);
  Json dwos;
  for (const inspect::Dwo& dwo : details.dwos)
    dwos.push_back({{"path", dwo.path}, {"state", to_string(dwo.state)}});
  if (!dwos.empty()) json.key("split_dwarf").value(dwos);
}

}  // namespace

const char* to_string(gpubin_need need) {
  if (need == GPUBIN_NEED_NOTHING) return "";
  return need == GPUBIN_NEED_LINKING ? "linking" : "compiling";
}

std::string image_text(const inspect::ImageDetails& details) {
  const gpubin_image_label& label = details.label;
  const std::string kind = details.image ? fmt::format("{} {}", details.image->info().kind,
                                                       details.image->info().version)
                                         : "cannot be read";
  std::string text =
      fmt::format("    {:22} {:14} {:>9} ", label.target, kind, human_size(label.size));
  if (label.compression_id != GPUBIN_COMPRESSION_NONE)
    text += fmt::format("from {} ", label.compression);
  text += fmt::format("at {:#x}", label.offset);
  if (*label.path != '\0') text += " of " + printable(label.path);
  if (details.image && std::string_view(details.image->info().target) != label.target)
    text += fmt::format("; built for {}", details.image->info().target);
  if (details.need() != GPUBIN_NEED_NOTHING)
    text += fmt::format("; needs {}", to_string(details.need()));
  text += '\n';
  for (const inspect::Dwo& dwo : details.dwos)
    text += fmt::format("      split DWARF {}: {}\n", printable(dwo.path), to_string(dwo.state));
  if (details.image) add_contents_text(text, *details.image);
  return text;
}

std::string image_json(const inspect::ImageDetails& details, bool with_kernels, size_t depth) {
  const gpubin_image_label& label = details.label;
  JsonWriter json(depth);
  json.begin_object();
  json.key("target").string(label.target);
  json.key("size").number(label.size);
  json.key("offset").number(label.offset);
  json.key("compression").string(label.compression);
  if (*label.id != '\0') json.key("id").string(label.id);
  if (*label.path != '\0') json.key("path").string(label.path);
  if (details.need() != GPUBIN_NEED_NOTHING) json.key("needs").string(to_string(details.need()));
  if (details.error) json.error(*details.error);
  if (details.image) write_opened_image(json, *details.image, details);
  if (details.image && with_kernels) write_contents(json, *details.image);
  json.end();
  return json.take();
}

}  // namespace gpubin::cli
