// GPUs on a system-on-chip: the clock from devfreq, the temperature from a thermal zone, and load
// only where the driver measures it. The clock's share of its maximum is not load.

#include <algorithm>

#include <fmt/format.h>

#include "collectors/drm/driver.h"
#include "collectors/drm/fdinfo.h"
#include "host/text.h"

namespace gputally::drm {
namespace {

struct Zone {
  std::string sensor;
  Sensor temperature;
  Sensor shutdown;
};

Sensor critical_trip_point(const Path& zone) {
  for (const auto trip : list_numbered(zone, "trip_point_", "_type")) {
    if (read_text(zone / fmt::format("trip_point_{}_type", trip)) == "critical") {
      return {zone, fmt::format("trip_point_{}_temp", trip), Quantity::other};
    }
  }
  return {};
}

std::vector<Zone> find_zones(const Roots& roots) {
  const Path thermal = roots.sysfs / "class/thermal";
  std::vector<Zone> zones;
  for (const auto number : list_numbered(thermal, "thermal_zone")) {
    const Path zone = thermal / fmt::format("thermal_zone{}", number);
    const auto type = to_lower(read_text(zone / "type"));
    if (!contains(type, "gpu")) continue;
    zones.push_back({zones.empty() ? "core" : type,
                     {zone, "temp", Quantity::temperature},
                     critical_trip_point(zone)});
  }
  return zones;
}

Path devfreq_folder(const Card& card) {
  return card.number ? first_folder(card.device, "devfreq") : card.node;
}

// nvgpu's; early Jetson kernels keep it under an alias.
Path jetson_folder(const Card& card) {
  return card.number || is_present(card.device / "load") ? card.device
                                                         : card.roots.sysfs / "devices/gpu.0";
}

class Devfreq : public Driver {
 public:
  explicit Devfreq(const Card& card)
      : zones_(find_zones(card.roots)),
        clock_(devfreq_folder(card), "cur_freq", Quantity::clocks),
        clock_steps_(devfreq_folder(card), "available_frequencies", Quantity::clocks),
        max_clock_(devfreq_folder(card), "max_freq", Quantity::clocks),
        rockchip_load_(devfreq_folder(card), "load", Quantity::busy_time),
        jetson_load_(jetson_folder(card), "load", Quantity::busy_time),
        v3d_stats_(card.device, "gpu_stats", Quantity::busy_time) {}

  // These GPUs suspend between frames, and the thermal zones are not theirs to wake.
  void peek(Pass& pass) override {
    for (auto& zone : zones_) {
      pass.out.gauge("gpu_temperature_celsius", {zone.sensor}, zone.temperature.divided(pass, 1e3));
    }
  }

  void sample(Pass& pass) override {
    pass.out.has_brief_gauges = true;

    pass.out.gauge("gpu_utilization_ratio", {}, utilization(pass));
    if (const auto table = v3d_stats_.bytes(pass)) report_queues(*table, pass.out);
  }

  void inspect(Pass& pass) override {
    for (auto& zone : zones_) {
      pass.out.gauge("gpu_temperature_shutdown_celsius", {zone.sensor},
                     zone.shutdown.divided(pass, 1e3));
    }
    pass.out.gauge("gpu_clock_hertz", {"core"}, clock_.divided(pass, 1));
    pass.out.gauge("gpu_clock_max_hertz", {"core"}, max_hertz(pass));
  }

 private:
  std::optional<double> utilization(Pass& pass) {
    const auto per_mille = jetson_load_.divided(pass, 1e3);
    if (!jetson_load_.is_unsupported()) return per_mille;
    const auto text = rockchip_load_.bytes(pass);  // "12@300000000Hz"
    if (!text) return std::nullopt;
    const auto percent =
        rockchip_load_.checked(pass, parse_integer<int>(text->substr(0, text->find('@'))));
    if (!percent) return std::nullopt;
    return *percent / 100.0;
  }

  // max_freq falls when the chip is hot, so the list of steps comes first.
  std::optional<double> max_hertz(Pass& pass) {
    const auto steps = clock_steps_.bytes(pass).value_or("");
    std::optional<double> highest;
    for (const auto step : split(steps, " ")) highest = std::max(highest, parse_decimal(step));
    return highest ? highest : max_clock_.divided(pass, 1);
  }

  // Rows are "queue timestamp jobs runtime", with times in nanoseconds.
  static void report_queues(std::string_view table, Reading& out) {
    unsigned part = 0;
    for (const auto row : split(table, "\n")) {
      const auto fields = split(row, "\t ");
      ++part;
      const auto engine = fields.size() == 4 ? common_engine(fields[0]) : "";
      if (engine.empty()) continue;
      const CounterRule rule{
          .drop = Drop::dip, .reference = parse_integer<std::uint64_t>(fields[1]), .part = part};
      const auto runtime = parse_integer<std::uint64_t>(fields[3]);
      if (!rule.reference || !runtime) continue;
      out.counter("gpu_engine_busy_seconds_total", {engine}, runtime, rule);
      out.gauge("gpu_engine_capacity", {engine}, 1);
      out.counter("gpu_busy_seconds_total", {}, runtime, rule);
    }
  }

  std::vector<Zone> zones_;
  Sensor clock_;
  Sensor clock_steps_;
  Sensor max_clock_;
  Sensor rockchip_load_;
  Sensor jetson_load_;
  Sensor v3d_stats_;
};

}  // namespace

std::unique_ptr<Driver> make_devfreq(const Card& card) { return std::make_unique<Devfreq>(card); }

}  // namespace gputally::drm
