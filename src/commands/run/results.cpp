#include "commands/run/results.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "commands/run/array_source.h"
#include "commands/run/npy.h"
#include "output/output_file.h"

namespace gpubin::app {
namespace {

// A terminal gets only the two ends of an output that is longer than this.
constexpr size_t kMostOnATerminal = 100;
constexpr size_t kShownAtEachEnd = 8;

std::string joined(const Array& array, size_t begin, size_t end, char separator) {
  std::string text;
  for (size_t index = begin; index < end; ++index) {
    if (index != begin) text += separator;
    text += array.type->print(array.element(index));
  }
  return text;
}

std::string path_in(const std::string& text) { return file_named_by(text).value_or(text); }

void refuse_to_replace_inputs(const RunOptions& options, std::vector<std::string> inputs) {
  inputs.push_back(options.file);
  for (const std::string& source : options.expected) inputs.push_back(path_in(source));
  for (const std::string& output : options.outputs) {
    const std::string path = path_in(output);
    if (std::ranges::any_of(inputs, [&](const std::string& other) {
          return internal::is_same_file(path, other);
        })) {
      throw invalid_argument("cannot write {}: it is an input", printable(path));
    }
  }
}

void save_array(const Array& array, const std::string& destination) {
  auto file =
      or_throw(internal::OutputFile::create(path_in(destination), internal::Existing::Follow));
  const bool is_raw = destination.starts_with("raw@");
  const bool is_npy = !is_raw && internal::lower_case(destination).ends_with(".npy");
  if (is_npy) or_throw(file.write(npy_header(array)));
  if (is_raw || is_npy) {
    or_throw(file.write({reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()}));
  } else {
    or_throw(file.write(joined(array, 0, array.count(), '\n') + '\n'));
  }
  or_throw(file.commit());
}

}  // namespace

Results::Results(const RunOptions& options, const KernelInputs& inputs) : options_(options) {
  for (const HostBuffer& buffer : inputs.buffers) {
    if (buffer.is_output) outputs_.push_back(&buffer.array);
  }
  if (std::max(options.outputs.size(), options.expected.size()) > outputs_.size()) {
    throw invalid_argument(
        "--output and --expect each go with one out or inout buffer, in order; there {} only {}",
        outputs_.size() == 1 ? "is" : "are", outputs_.size());
  }
  if (options.expected.empty() && options.tolerance + options.relative_tolerance > 0)
    throw invalid_argument("a tolerance needs --expect");
  refuse_to_replace_inputs(options, inputs.files);
  for (const std::string& source : options.expected) {
    const Array& output = *outputs_[expected_.size()];
    try {
      const size_t count = expected_.emplace_back(read_array(output.type, source)).count();
      if (count != output.count()) {
        throw invalid_argument("it has {}, but the buffer has {}", counted(count, "number"),
                               output.count());
      }
    } catch (const Error& error) {
      throw invalid_argument("--expect {:?}: {}", source.substr(0, 200), error.what());
    }
  }
}

void Results::save() const {
  for (size_t i = 0; i < options_.outputs.size(); ++i)
    save_array(*outputs_[i], options_.outputs[i]);
}

void Results::print() const {
  for (size_t i = options_.outputs.size(); i < outputs_.size(); ++i) {
    const Array& array = *outputs_[i];
    const size_t count = array.count();
    if (count <= kMostOnATerminal || !is_terminal(stdout)) {
      fmt::print("{}\n", joined(array, 0, count, ' '));
    } else {
      fmt::print("{} ... {} ({} numbers; a pipe or --output gets them all)\n",
                 joined(array, 0, kShownAtEachEnd, ' '),
                 joined(array, count - kShownAtEachEnd, count, ' '), count);
    }
  }
}

// Each number goes through text, so that the float 0.1 is not shown as the nearest double. JSON has
// no numbers for nan and inf, so they stay strings.
Json Results::json() const {
  Json lists = Json::array();
  for (const Array* output : outputs_) {
    Json& list = lists.emplace_back(Json::array());
    for (size_t index = 0; index < output->count(); ++index) {
      const std::string element = output->type->print(output->element(index));
      list.push_back(Json::accept(element) ? Json::parse(element) : Json(element));
    }
  }
  return lists;
}

bool Results::is_as_expected(size_t output) const {
  const ElementType& type = *outputs_[output]->type;
  const size_t count = expected_[output].count();
  size_t wrong = 0;
  std::string first;
  for (size_t i = 0; i < count; ++i) {
    const std::byte* got = outputs_[output]->element(i);
    const std::byte* wanted = expected_[output].element(i);
    const long double a = type.value(got);
    const long double b = type.value(wanted);
    const bool close =
        std::isfinite(b) &&
        std::abs(a - b) <= options_.tolerance + (options_.relative_tolerance * std::abs(b));
    if (a == b || close || (std::isnan(a) && std::isnan(b))) continue;
    if (wrong++ == 0)
      first = fmt::format("element {} is {}, not {}", i, type.print(got), type.print(wanted));
  }
  if (wrong > 0)
    print_message(fmt::format("output {} differs in {} of {}: {}", output + 1, wrong,
                              counted(count, "element"), first));
  return wrong == 0;
}

bool Results::are_as_expected() const {
  bool all = true;
  for (size_t output = 0; output < expected_.size(); ++output) all &= is_as_expected(output);
  return all;
}

}  // namespace gpubin::app
