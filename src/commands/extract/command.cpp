#include <nlohmann/json.hpp>

#include "commands/common/command.h"
#include "commands/common/console.h"
#include "commands/extract/report.h"

namespace gpubin::app {
namespace {

class ExtractCommand final : public Command {
 public:
  void define(Flags& flags) override {
    flags.add("FILE", &path_, "A program, library, object, archive, bundle or image").is_required =
        true;
    flags.add("-o,--output DIR", &request_.folder, "The folder, which is made if need be")
        .is_required = true;
    flags.add("--target LIST", &request_.targets,
              "Write only the images chosen for these GPUs; may be repeated");
    flags.add("--image TARGET", &request_.labels,
              "Write the images that list shows with this target; may be repeated");
    flags.add("--force", &request_.replace_existing, "Replace files that exist");
    add_report_flags(flags);
    flags.add_reading(reading_);
    flags.notes = R"(Examples:
  gpubin extract libsolver.so -o images
  gpubin extract libsolver.so --target gfx90a --target 9.0 -o images

A name is made of the file's, the bundle's number and the target: libsolver-3-gfx90a_xnack-.hsaco.)";
  }

  Outcome run() override {
    const File file = File::open(path_, reading_);
    const ExtractReport report = extract(file, request_, print_note);
    suggest_scanning(file);
    fmt::print("{}", json ? json_text(to_json(path_, report)) + '\n' : text_of(report));
    print_remarks(remarks_on(report));
    return report.outcome;
  }

 private:
  std::string path_;
  FileOptions reading_;
  ExtractRequest request_;
};

}  // namespace

CommandEntry extract_command() {
  return entry_for<ExtractCommand>("extract", "Write a file's images, unpacked, to a folder");
}

}  // namespace gpubin::app
