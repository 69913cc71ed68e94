#include "collectors/ioreport/ioreport.h"

#include "collectors/ioreport/accelerator.h"

namespace gputally::ioreport {
namespace {

// For the AMD and Intel GPUs of older Macs, and a virtual machine's.
class StatisticsProbe : public Probe {
 public:
  explicit StatisticsProbe(Accelerator accelerator) : accelerator_(std::move(accelerator)) {}

  void read(Depth /*depth*/, Reading& out) override { report_statistics(accelerator_, out); }

 private:
  Accelerator accelerator_;
};

std::unique_ptr<Probe> make_main_probe(const Accelerator& accelerator) {
  if (accelerator.vendor == Vendor::apple) return make_apple_gpu_probe(accelerator);
  return std::make_unique<StatisticsProbe>(accelerator);
}

class MacSource : public Source {
 public:
  MacSource(Path root, WorkloadSettings workloads)
      : root_(std::move(root)), workloads_(std::move(workloads)) {}

  Discovery discover(Search& /*search*/) override {
    try {
      if (!system_) system_ = std::make_shared<const System>(root_);
    } catch (const std::runtime_error& error) {
      return {.fault = {{Quantity::all, "IOKit", Cause::no_library, error.what()}},
              .is_spent = true};
    }
    Discovery found;
    for (const Listed& listed : list_accelerators(system_)) {
      const Accelerator& gpu = listed.accelerator;
      const auto instance = std::to_string(gpu.id);
      found.devices.push_back({listed.identity, instance, [gpu] { return make_main_probe(gpu); }});
      found.devices.push_back(
          {{.gpu = listed.identity.gpu},
           instance,
           [gpu, workloads = workloads_] { return make_background_probe(gpu, workloads); },
           Lane::background,
           "sensors and processes"});
    }
    if (found.devices.empty())
      found.fault = {Quantity::all, "IOAccelerator", Cause::unsupported, "this Mac shows no GPU"};
    return found;
  }

 private:
  Path root_;
  WorkloadSettings workloads_;
  std::shared_ptr<const System> system_;
};

}  // namespace

// IOReport is private, and its samples are calls into the kernel that have no time limit.
Collector collector(Flags& flags) {
  const auto root = std::make_shared<Path>("/");
  flags.path("ioreport.root", "The folder under which Apple's libraries are", *root);
  return {.name = "ioreport",
          .description = "Apple GPUs, and others in a Mac",
          .make =
              [=](const Context& context) {
                return std::make_unique<MacSource>(*root, context.workloads);
              },
          .is_on_by_default = is_macos,
          .needs_helper = true};
}

}  // namespace gputally::ioreport
