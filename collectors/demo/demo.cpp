#include "collectors/demo/demo.h"

#include <fmt/format.h>

#include "collectors/demo/applications.h"
#include "collectors/demo/clients.h"
#include "collectors/demo/nvidia.h"
#include "collectors/demo/profiles.h"
#include "model/vocabulary.h"

namespace gputally::demo {
namespace {

constexpr CounterRule millionths{.per_unit = 1e6};

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(value); }

class DemoProbe : public Probe {
 public:
  DemoProbe(const Model& model, WorkloadSettings settings)
      : model_(model), settings_(std::move(settings)) {}

  void read(Depth /*depth*/, Reading& out) override {
    seconds_ = Seconds(Clock::now() - start_).count();
    load_ = model_.load.at(seconds_);
    busy_ = model_.load.busy_seconds(seconds_);
    read_activity(out);
    read_power(out);
    out.gauge("gpu_idle_power_watts", {}, model_.idle_watts);  // it is never idle, to learn it
    read_heat(out);
    if (model_.kind != Kind::integrated) read_pcie(out);
    if (model_.kind == Kind::server) read_health(out);
    if (model_.vendor == "apple") {
      out.level("gpu_performance_residency_seconds_total", {"P1"}, load_);
      out.gauge("gpu_performance_state_hertz", {"P1"}, 338e6);
      out.count("gpu_resets_total", {}, 0);
    }
    if (model_.vendor == "nvidia") {
      read_nvidia(load_, busy_, started_, out);
      if (!std::exchange(has_read_log_, true)) out.logged = simulate_log(out.time);
    }
    if (model_.vendor == "amd") out.count("gpu_hangs_total", {}, 0);
    if (model_.vendor == "intel")
      out.missing({Quantity::fans, "the second fan", Cause::failed, "a simulated fault"});
    if (&model_ == &machine.front()) out.holdings = simulate_holdings();
    out.clients = simulate_clients(model_, settings_, load_, busy_);
  }

 private:
  void read_activity(Reading& out) const {
    out.gauge("gpu_utilization_ratio", {}, std::round(load_ * 100) / 100);
    out.counter("gpu_busy_seconds_total", {}, whole(busy_ * 1e6), millionths);
    const auto main_engine = model_.kind == Kind::server ? engine::compute : engine::render;
    for (const auto& [name, share] : {std::pair{main_engine, 1.0}, {engine::copy, 0.2}}) {
      out.level("gpu_engine_busy_seconds_total", {name}, load_ * share);
      out.gauge("gpu_engine_capacity", {name}, 1);
    }
    out.level("gpu_memory_busy_seconds_total", {}, load_ * 0.6);
    if (model_.vendor == "intel") {
      out.level("gpu_sleep_residency_seconds_total", {"rc6", "0"}, (1 - load_) * 0.8);
    }
    const std::string_view pool = model_.kind == Kind::integrated ? "system" : "vram";
    if (model_.kind == Kind::integrated) out.gauge("gpu_memory_unified_info", {}, 1);
    out.gauge("gpu_memory_size_bytes", {pool}, model_.memory_gib * gib);
    out.gauge("gpu_memory_used_bytes", {pool},
              std::round(model_.memory_gib * (0.1 + 0.75 * load_) * 64) * gib / 64);
  }

  void read_power(Reading& out) const {
    const double span = model_.max_watts - model_.idle_watts;
    const double watts = model_.idle_watts + span * load_;
    const double joules = model_.idle_watts * seconds_ + span * busy_;
    out.gauge("gpu_power_watts", {}, std::round(watts * 10) / 10);
    out.gauge("gpu_power_limit_watts", {}, model_.max_watts);
    out.counter("gpu_energy_joules_total", {}, whole(joules * 1e6), millionths);
    out.level("gpu_throttled_seconds_total", {throttle::power}, load_ > 0.92);
    out.level("gpu_throttled_seconds_total", {throttle::thermal}, load_ > 0.97);
    out.gauge("gpu_clock_hertz", {"core"}, std::round(model_.core_mhz * (0.4 + 0.6 * load_)) * 1e6);
    out.gauge("gpu_clock_max_hertz", {"core"}, model_.core_mhz * 1e6);
    out.gauge("gpu_clock_hertz", {"memory"}, model_.memory_mhz * 1e6);
    out.gauge("gpu_clock_max_hertz", {"memory"}, model_.memory_mhz * 1e6);
    if (model_.kind != Kind::desktop) return;
    out.gauge("gpu_rail_power_watts", {"package"}, std::round(watts * 0.8));
    out.counter("gpu_rail_energy_joules_total", {"package"}, whole(joules * 0.8e6), millionths);
    out.gauge("gpu_voltage_volts", {"core"}, std::round(700 + 350 * load_) / 1000);
  }

  void read_heat(Reading& out) const {
    const double warmth = model_.load.at(seconds_ - 5);
    for (const auto& [sensor, extra] : {std::pair{"core", 0}, {"memory", 6}}) {
      out.gauge("gpu_temperature_celsius", {sensor}, std::round(35 + extra + 42 * warmth));
      out.gauge("gpu_temperature_limit_celsius", {sensor}, 90 + extra);
      out.gauge("gpu_temperature_shutdown_celsius", {sensor}, 100 + extra);
    }
    if (model_.kind == Kind::server) return;
    out.gauge("gpu_fan_speed_ratio", {"1"}, std::round(25 + 60 * warmth) / 100);
    out.gauge("gpu_fan_speed_rpm", {"1"}, std::round(800 + 1900 * warmth));
  }

  void read_pcie(Reading& out) const {
    const double generation = model_.kind == Kind::server ? 5 : 4;
    out.gauge("gpu_pcie_link_generation", {}, generation);
    out.gauge("gpu_pcie_link_max_generation", {}, generation);
    out.gauge("gpu_pcie_link_width", {}, 16);
    out.gauge("gpu_pcie_link_max_width", {}, 16);
    out.count("gpu_pcie_replays_total", {}, whole(busy_ / 900));
    out.count("gpu_pcie_errors_total", {severity::correctable}, whole(busy_ / 1800));
  }

  void read_health(Reading& out) const {
    out.count("gpu_memory_errors_total", {severity::correctable}, whole(2 + busy_ / 1200));
    out.count("gpu_memory_errors_total", {severity::uncorrectable}, 0);
    out.count("gpu_block_errors_total", {"gfx", severity::correctable}, 0);
    for (const std::string_view link : {"0", "1"}) {
      out.gauge("gpu_link_up", {link}, 1);
      out.count("gpu_link_errors_total", {link, "crc"}, 0);
      out.counter("gpu_link_received_bytes_total", {link}, whole(busy_ * 9e9), {});
      out.counter("gpu_link_transmitted_bytes_total", {link}, whole(busy_ * 8e9), {});
    }
  }

  const double started_ = std::round(unix_seconds());
  const Model& model_;
  const WorkloadSettings settings_;
  const Instant start_ = Clock::now();
  bool has_read_log_ = false;
  double seconds_ = 0;
  double load_ = 0;
  double busy_ = 0;
};

class DemoSource : public Source {
 public:
  explicit DemoSource(WorkloadSettings settings) : settings_(std::move(settings)) {}

  Discovery discover(Search& /*search*/) override {
    Discovery found;
    for (const Model& model : machine) {
      const auto index = std::to_string(found.devices.size());
      found.devices.push_back({.identity = {.gpu = std::string(model.gpu),
                                            .model = std::string(model.name),
                                            .vendor = std::string(model.vendor),
                                            .driver = "demo",
                                            .driver_version = "1.0",
                                            .uuid = "demo-" + index,
                                            .index = index},
                               .open = [&model, settings = settings_] {
                                 return std::make_unique<DemoProbe>(model, settings);
                               }});
    }
    found.gauges.push_back({{"gputally_kernel_log_overruns_total"}, 0});
    found.devices.push_back({.open = make_profiles_probe, .lane = Lane::background});
    found.devices.push_back({.open = make_applications_probe});
    return found;
  }

 private:
  WorkloadSettings settings_;
};

}  // namespace

std::unique_ptr<Source> make_source(const WorkloadSettings& settings) {
  return std::make_unique<DemoSource>(settings);
}

}  // namespace gputally::demo
