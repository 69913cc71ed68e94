#include "collectors/batch/batch.h"

#include <fmt/format.h>

#include "collectors/batch/gres.h"
#include "collectors/batch/jobs.h"
#include "host/text.h"

namespace gputally::batch {
namespace {

struct Settings {
  Path gres_conf;  // empty for the usual places
  std::string order = "auto";
};

GpuOrder order_by_flag(const std::string& order, const Roots& roots) {
  GpuOrder found;
  if (order == "pci") {
    found.devices = list_addresses(roots.procfs / "driver/nvidia/gpus");
    if (found.devices.empty())
      found.devices = list_addresses(roots.sysfs / "bus/pci/drivers/amdgpu");
    return found;
  }
  for (unsigned minor = 0; minor < 255; ++minor)
    found.devices.push_back(fmt::format("nvidia{}", minor));
  return found;
}

GpuOrder read_order(const Settings& settings, const Roots& roots) {
  if (settings.order != "auto") return order_by_flag(settings.order, roots);
  Path file = settings.gres_conf;
  if (file.empty())
    file = is_present("/run/slurm/conf/gres.conf") ? "/run/slurm/conf/gres.conf"
                                                   : "/etc/slurm/gres.conf";
  GpuOrder order;
  try {
    order = parse_gres(read_text_file(file), read_text(roots.procfs / "sys/kernel/hostname"),
                       list_addresses(roots.procfs / "driver/nvidia/gpus"));
    if (!order.doubt.empty()) order.doubt = file.string() + ": " + order.doubt;
  } catch (const std::runtime_error& error) {
    order.doubt = error.what();
  }
  if (!order.doubt.empty())
    order.doubt = fmt::format(
        "the order of GPUs is not known ({}); set --slurm.gres-conf or --slurm.gpu-order",
        order.doubt);
  return order;
}

Holding holding_of(const Job& job, const std::string& id, const GpuOrder& order) {
  Holding holding = job.holding;
  holding.id = id;
  const auto index = parse_integer<std::size_t>(id);
  if (!index) {
    holding.device = id;
  } else if (holding.scheduler != "slurm") {
    holding.doubt = "PBS's GPUs are known only by the UUIDs that its cgroup hook gives";
  } else if (*index < order.devices.size()) {
    holding.device = order.devices[*index];
    holding.is_by_position = true;
  } else {
    holding.doubt = order.doubt.empty() ? "an index is past the last GPU" : order.doubt;
  }
  return holding;
}

class JobsProbe : public Probe {
 public:
  JobsProbe(std::shared_ptr<Jobs> jobs, Settings settings, Roots roots)
      : jobs_(std::move(jobs)), settings_(std::move(settings)), roots_(std::move(roots)) {}

  void read(Depth /*depth*/, Reading& out) override {
    jobs_->search(out.time);
    if (const auto& refusal = jobs_->refusal()) out.missing(*refusal);
    if (!jobs_->all().empty() && out.time >= order_due_) {
      order_ = read_order(settings_, roots_);
      order_due_ = after(out.time, Seconds{60});
    }
    auto& holdings = out.holdings.emplace();
    for (const auto& [name, job] : jobs_->all()) {
      for (const auto& id : job.ids) holdings.push_back(holding_of(job, id, order_));
    }
  }

 private:
  std::shared_ptr<Jobs> jobs_;
  Settings settings_;
  Roots roots_;
  GpuOrder order_;
  Instant order_due_ = Instant::min();
};

// Until a scheduler shows itself, only discovery searches. From then on, only the probe does.
class BatchSource : public Source {
 public:
  BatchSource(const Context& context, Settings settings)
      : jobs_(std::make_shared<Jobs>(context)),
        settings_(std::move(settings)),
        roots_(context.roots) {}

  Discovery discover(Search& /*search*/) override {
    constexpr unsigned discoveries_per_search = 3;
    if (!has_scheduler_ && discoveries_++ % discoveries_per_search == 0) {
      jobs_->search(Clock::now());
      has_scheduler_ = jobs_->has_scheduler();
    }
    if (!has_scheduler_)
      return {.fault = Missing{
                  Quantity::all, "batch jobs", Cause::unsupported,
                  "no daemon of Slurm or PBS can be seen",
                  "none is needed without them; in a container, use the host's PID namespace"}};
    return {
        {{.open = [jobs = jobs_, settings = settings_,
                   roots = roots_] { return std::make_unique<JobsProbe>(jobs, settings, roots); },
          .lane = Lane::background,
          .subject = "batch jobs"}}};
  }

 private:
  std::shared_ptr<Jobs> jobs_;
  Settings settings_;
  Roots roots_;
  unsigned discoveries_ = 0;
  bool has_scheduler_ = false;
};

}  // namespace

Collector collector(Flags& flags) {
  auto settings = std::make_shared<Settings>();
  flags.path("slurm.gres-conf", "Slurm's gres.conf, if it is not in /run/slurm/conf or /etc/slurm",
             settings->gres_conf);
  flags.add({"slurm.gpu-order", "ORDER",
             "How Slurm numbers GPUs: auto (as gres.conf says), pci or minor", settings->order,
             [settings](const std::string& text) {
               const auto order = to_lower(trim(text));
               if (order != "auto" && order != "pci" && order != "minor")
                 throw std::invalid_argument(quote(text) + " is not auto, pci or minor");
               settings->order = order;
             }});
  return {.name = "batch",
          .description = "Which Slurm or PBS job holds which GPU",
          .make = [settings](const Context& context) {
            return std::make_unique<BatchSource>(context, *settings);
          }};
}

}  // namespace gputally::batch
