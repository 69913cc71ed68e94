#include "collectors/wddm/wddm.h"

#include <fmt/core.h>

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
  UsageProbe(const Path& libraries, Luid luid, const Roots& roots,
             const WorkloadSettings& workloads)
      : luid_(luid),
        query_("busy time and memory use",
               [library = (libraries / "pdh.dll").string(), with_processes = workloads.enabled] {
                 return std::make_unique<Query>(library, with_processes);
               }),
        usage_(workloads.enabled ? std::optional(ProcessNamer(roots, workloads)) : std::nullopt) {}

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
  WddmSource(Path libraries, Roots roots, WorkloadSettings workloads)
      : libraries_(std::move(libraries)), roots_(std::move(roots)), workloads_(workloads) {}

  Discovery discover() override {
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
      found.fault = {"an adapter", Cause::failed, error.what()};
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
                       [libraries = libraries_, luid, roots = roots_, workloads = workloads_] {
                         return std::make_unique<UsageProbe>(libraries, luid, roots, workloads);
                       },
                       Lane::background});
  }

  Path libraries_;
  Roots roots_;
  WorkloadSettings workloads_;
  std::shared_ptr<const Kernel> kernel_;
  std::map<Luid, Identity> identities_;
};

}  // namespace

std::unique_ptr<Source> make_source(const Path& libraries, const Roots& roots,
                                    const WorkloadSettings& workloads) {
  return std::make_unique<WddmSource>(libraries, roots, workloads);
}

}  // namespace gputally::wddm
