#include "collectors/wddm/wddm.h"

#include <fmt/format.h>

#include "collectors/wddm/adl.h"
#include "collectors/wddm/d3dkmt.h"
#include "collectors/wddm/reconnecting.h"
#include "collectors/wddm/usage.h"

namespace gputally::wddm {
namespace {

// It holds the adapter only while it reads, so as not to stand in the way of a driver update.
class SensorProbe : public Probe {
 public:
  SensorProbe(std::shared_ptr<const Kernel> kernel, Luid luid)
      : kernel_(std::move(kernel)), luid_(luid) {}

  void read(Depth depth, Reading& out) override {
    const Adapter adapter(*kernel_, luid_);
    if (depth == Depth::full) adapter.inspect(out);
  }

 private:
  std::shared_ptr<const Kernel> kernel_;
  Luid luid_;
};

// PDH walks every process, which is too slow for a scrape to wait on.
class UsageProbe : public Probe {
 public:
  UsageProbe(const Path& libraries, Luid luid, bool with_processes)
      : luid_(luid),
        query_("busy time and memory use",
               [library = (libraries / "pdh.dll").string(), with_processes] {
                 return std::make_unique<Query>(library, with_processes);
               }),
        usage_(with_processes) {}

  void read(Depth /*depth*/, Reading& out) override {
    query_.use(out, [&](Query& query) { usage_.report(query.collect(luid_), out); });
  }

 private:
  Luid luid_;
  Reconnecting<Query> query_;
  Usage usage_;
};

class WddmSource : public Source {
 public:
  WddmSource(Path libraries, bool with_processes)
      : libraries_(std::move(libraries)), with_processes_(with_processes) {}

  Discovery discover(Search& /*search*/) override {
    if (!kernel_) kernel_ = std::make_shared<Kernel>((libraries_ / "gdi32.dll").string());
    Discovery found;
    std::map<Luid, Identity> identities;
    unsigned without_address = 0;
    for (const Luid luid : kernel_->adapters()) {
      auto identity = identify(luid, found);
      if (!identity) continue;
      identities[luid] = *identity;
      if (identity->gpu.empty()) identity->gpu = fmt::format("wddm-{}", without_address++);
      add_devices(luid, *identity, found.devices);
    }
    identities_ = std::move(identities);
    return found;
  }

 private:
  // Asked once, so that a failing query cannot rename a GPU.
  std::optional<Identity> identify(Luid luid, Discovery& found) {
    if (identities_.contains(luid)) return identities_.at(luid);
    try {
      const Adapter adapter(*kernel_, luid);
      if (adapter.is_gpu()) return adapter.identity();
    } catch (const std::runtime_error& error) {
      found.fault = {Quantity::all, "an adapter", Cause::failed, error.what()};
    }
    return std::nullopt;
  }

  void add_devices(Luid luid, const Identity& identity, std::vector<Device>& devices) const {
    const auto instance = fmt::format("{:x} {:x}", luid.high, luid.low);
    devices.push_back({identity, instance, [kernel = kernel_, luid] {
                         return std::make_unique<SensorProbe>(kernel, luid);
                       }});
    devices.push_back({{.gpu = identity.gpu},
                       instance,
                       [libraries = libraries_, luid, with_processes = with_processes_] {
                         return std::make_unique<UsageProbe>(libraries, luid, with_processes);
                       },
                       Lane::background,
                       "busy time and memory use"});
  }

  Path libraries_;
  bool with_processes_;
  std::shared_ptr<const Kernel> kernel_;
  std::map<Luid, Identity> identities_;
};

}  // namespace

std::vector<Collector> collectors(Flags& flags) {
  const auto libraries = std::make_shared<Path>();  // empty for the system's own
  flags.path("wddm.libraries", "A folder to take gdi32.dll, pdh.dll and atiadlxx.dll from",
             *libraries);
  const auto adl = [=] { return *libraries / "atiadlxx.dll"; };
  return {{.name = "wddm",
           .description = "Any vendor's GPU on Windows",
           .make =
               [=](const Context& context) {
                 return std::make_unique<WddmSource>(*libraries, context.workloads.enabled);
               },
           .is_on_by_default = is_windows},
          {.name = "adl",
           .description = "AMD's power and sensors on Windows",
           .make = [=](const Context& /*context*/) { return make_adl_source(adl()); },
           .is_on_by_default = is_windows,
           .needs_helper = true,
           .signs =
               [=](const Context& /*context*/) {
                 return is_present(locate_library(adl())) ? "library" : "";
               }}};
}

}  // namespace gputally::wddm
