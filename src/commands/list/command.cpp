#include "commands/common/command.h"
#include "commands/list/list.h"

namespace gpubin::app {
namespace {

class ListCommand final : public Command {
 public:
  void define(Flags& flags) override {
    flags.add_inputs(options_.inputs);
    flags.add("--images", &options_.images, "Show each image of each bundle");
    flags.add("--kernels", &options_.kernels, "Show each image's kernels and variables too");
    flags.add("--gpus", &options_.gpus,
              "Show which GPUs it runs on, and the oldest driver or ROCm that it needs");
    add_report_flags(flags);
    flags.add_reading(options_.inputs.reading);
    flags.notes = R"(Examples:
  gpubin list /usr/lib/x86_64-linux-gnu/librocrand.so.1
  gpubin list --gpus libsolver.so
  gpubin list --kernels kernels.fatbin
  gpubin list torch.whl --exclude "libnccl*"
  gpubin list --json app | jq -r '.files[].bundles[].images[].target')";
  }

  Outcome run() override {
    options_.json = json;
    return list(options_);
  }

 private:
  ListOptions options_;
};

}  // namespace

CommandEntry list_command() {
  return entry_for<ListCommand>("list",
                                "Show which targets a file holds code for, and where it runs");
}

}  // namespace gpubin::app
