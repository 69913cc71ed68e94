// GPUs and NPUs on a system-on-chip: the clock from devfreq, the temperature from a thermal zone,
// and load only where the driver measures it. The clock's share of its maximum is not load.

#include <algorithm>

#include <fmt/format.h>

#include "collectors/drm/driver.h"
#include "collectors/drm/fdinfo.h"
#include "collectors/drm/jetson_rails.h"
#include "collectors/drm/npu.h"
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

std::vector<Zone> find_zones(const Card& card) {
  const Path thermal = card.roots.sysfs / "class/thermal";
  std::vector<Zone> zones;
  for (const auto number : list_numbered(thermal, "thermal_zone")) {
    const Path zone = thermal / fmt::format("thermal_zone{}", number);
    const auto type = to_lower(read_text(zone / "type"));
    if (!contains(type, card.kind == Kind::npu ? "npu" : "gpu")) continue;
    zones.push_back({zones.empty() ? "core" : type,
                     {zone, "temp", Quantity::temperature},
                     critical_trip_point(zone)});
  }
  return zones;
}

// nvgpu's; early Jetson kernels keep it under an alias.
Path jetson_folder(const Card& card) {
  if (card.pci) return {};  // NVML has Thor's load
  return card.number || is_present(card.device / "load") ? card.device
                                                         : card.roots.sysfs / "devices/gpu.0";
}

class Devfreq : public Driver {
 public:
  explicit Devfreq(const Card& card)
      : zones_(find_zones(card)),
        clock_(card.devfreq, "cur_freq", Quantity::clocks),
        clock_steps_(card.devfreq, "available_frequencies", Quantity::clocks),
        max_clock_(card.devfreq, "max_freq", Quantity::clocks),
        rockchip_load_(card.devfreq, "load", Quantity::busy_time),
        jetson_load_(jetson_folder(card), "load", Quantity::busy_time),
        v3d_stats_(card.device, "gpu_stats", Quantity::busy_time),
        video_clock_(card.pci ? card.device / "gpu-nvd-0/devfreq/gpu-nvd-0" : Path{}, "cur_freq",
                     Quantity::clocks) {
    if (card.kind == Kind::npu) rknpu_load_.emplace(card.roots);
    if (card.pci || card.compatible.starts_with("nvidia,")) rails_.emplace(card.roots);
  }

  bool keeps_awake() const override { return false; }

  // These GPUs suspend between frames, and neither zones nor rails are theirs to wake.
  void peek(Pass& pass) override {
    for (auto& zone : zones_) {
      pass.out.gauge("gpu_temperature_celsius", {zone.sensor}, zone.temperature.divided(pass, 1e3));
    }
    if (rails_) rails_->read(pass);
  }

  void sample(Pass& pass) override {
    if (rknpu_load_) return rknpu_load_->sample(pass);  // devfreq's own load always says 100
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
    pass.out.gauge("gpu_clock_hertz", {"video"}, video_clock_.divided(pass, 1));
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
  Sensor video_clock_;
  std::optional<RknpuLoad> rknpu_load_;
  std::optional<JetsonRails> rails_;
};

}  // namespace

std::unique_ptr<Driver> make_devfreq(const Card& card) { return std::make_unique<Devfreq>(card); }

}  // namespace gputally::drm
