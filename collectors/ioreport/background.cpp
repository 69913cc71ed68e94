// What takes too many calls for a scrape to wait on: the SMC's sensors, and the GPU's clients.

#include <algorithm>
#include <numeric>

#include "collectors/ioreport/accelerator.h"
#include "collectors/ioreport/hid.h"
#include "collectors/ioreport/smc.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::ioreport {
namespace {

std::vector<std::string> temperature_keys(Smc& smc, Vendor vendor) {
  if (vendor == Vendor::apple) return smc.keys_starting_with("Tg");
  if (vendor == Vendor::intel) return {"TCGC"};
  for (const char* key : {"TG0D", "TGDD", "TG0P"}) {  // the die before what is near it
    if (smc.read(key)) return {key};
  }
  return {};
}

class BackgroundProbe : public Probe {
 public:
  BackgroundProbe(Accelerator accelerator, WorkloadSettings workloads)
      : accelerator_(std::move(accelerator)),
        workloads_(std::move(workloads)),
        smc_(*accelerator_.system),
        temperature_keys_(temperature_keys(smc_, accelerator_.vendor)) {
    if (!temperature_keys_.empty() || accelerator_.vendor != Vendor::apple) return;
    try {
      hid_.emplace(*accelerator_.system);
    } catch (const std::runtime_error&) {
      // Then there is no temperature.
    }
  }

  void read(Depth depth, Reading& out) override {
    if (depth == Depth::full) read_temperatures(out);
    if (depth == Depth::full && accelerator_.has_the_fans) read_fans(out);
    if (workloads_.enabled && accelerator_.vendor == Vendor::apple) read_clients(out);
  }

 private:
  void read_temperatures(Reading& out) {
    auto values = hid_ ? hid_->gpu_celsius() : std::vector<double>{};
    for (const auto& key : temperature_keys_) values.push_back(smc_.read(key).value_or(0));
    // Placeholders are up to about 6 from a GPU that is powered down, and about 128 on Intel Macs.
    const double highest = accelerator_.vendor == Vendor::apple ? 150 : 126;
    std::erase_if(values, [&](double celsius) { return !Range{15, highest}.holds(celsius); });
    if (values.empty()) return;
    out.gauge(
        "gpu_temperature_celsius", {"core"},
        std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size()));
    if (temperature_keys_.size() != 1)
      out.gauge("gpu_temperature_celsius", {"hotspot"},
                *std::max_element(values.begin(), values.end()));
  }

  void read_fans(Reading& out) {
    const auto fans = static_cast<int>(std::min(smc_.read("FNum").value_or(0), 10.0));
    for (int fan = 0; fan < fans; ++fan) {
      out.gauge("gpu_fan_speed_rpm", {std::to_string(fan + 1)},
                smc_.read("F" + std::to_string(fan) + "Ac"));
    }
  }

  void read_clients(Reading& out) {
    out.clients.emplace();
    for (const Entry& child : accelerator_.find().children()) {
      const auto creator = child.property("IOUserClientCreator").text();  // "pid 408, WindowServer"
      const auto comma = creator.find(", ");
      if (!creator.starts_with("pid ") || comma == std::string::npos) continue;
      const Owned queues = child.property("AppUsage");
      std::uint64_t sum = 0;
      for (const Value queue : queues.items()) {
        sum += static_cast<std::uint64_t>(
            std::max<std::int64_t>(queue["accumulatedGPUTime"].integer().value_or(0), 0));
      }
      if (sum == 0) continue;  // most programs connect and never submit anything
      const auto pid = parse_integer<std::uint32_t>(creator.substr(4, comma - 4));
      out.clients->push_back(
          {.id = std::to_string(child.id()),
           .group = Group({.process = creator.substr(comma + 2),
                           .pid = workloads_.pid_label ? creator.substr(4, comma - 4) : ""}),
           .pid = pid ? std::optional(Pid{*pid}) : std::nullopt,
           .predates_exporter = !has_read_clients_,
           .counters_cover_all_work = false,
           // The sum falls when one of its queues closes.
           .counters = {
               {.engine = std::string(engine::render), .raw = sum, .fall = Fall::shrink}}});
    }
    has_read_clients_ = true;
  }

  Accelerator accelerator_;
  WorkloadSettings workloads_;
  Smc smc_;
  std::vector<std::string> temperature_keys_;
  std::optional<HidSensors> hid_;
  bool has_read_clients_ = false;
};

}  // namespace

std::unique_ptr<Probe> make_background_probe(const Accelerator& accelerator,
                                             const WorkloadSettings& workloads) {
  return std::make_unique<BackgroundProbe>(accelerator, workloads);
}

}  // namespace gputally::ioreport
