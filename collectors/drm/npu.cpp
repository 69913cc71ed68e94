#include "collectors/drm/npu.h"

#include <algorithm>

#include "collectors/drm/amd_table.h"
#include "host/runtime_power.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

// The device is as busy as its busiest core.
void report_cores(const std::vector<std::uint64_t>& percentages, Reading& out) {
  if (percentages.empty()) return;
  const auto busiest = *std::max_element(percentages.begin(), percentages.end());
  out.gauge("gpu_utilization_ratio", {}, static_cast<double>(busiest) / 100);
}

class IntelNpu : public Driver {
 public:
  explicit IntelNpu(const Card& card)
      : busy_(card.device, "npu_busy_time_us", Quantity::busy_time),
        memory_(card.device, "npu_memory_utilization", Quantity::memory),
        clock_(either(card, "freq/current_freq", "npu_current_frequency_mhz")),
        max_clock_(either(card, "freq/hw_max_freq", "npu_max_frequency_mhz")) {}

  bool keeps_awake() const override { return false; }

  // It suspends within 100 ms of its last job, so most of its work is found while it sleeps.
  void peek(Pass& pass) override {
    Reading& out = pass.out;
    // The read takes the lock that jobs need, so the driver asks for at most one a second.
    if (!microseconds_ || out.time - read_at_ >= Seconds{1}) {
      microseconds_ = busy_.count(pass);
      read_at_ = out.time;
    }
    const auto stamp = std::chrono::nanoseconds(read_at_.time_since_epoch()).count();
    out.counter("gpu_busy_seconds_total", {}, microseconds_,
                {.per_unit = 1e6,
                 .reference = static_cast<std::uint64_t>(stamp),
                 .reference_per_second = 1e9});
    out.gauge("gpu_memory_used_bytes", {"system"}, memory_.divided(pass, 1));
    out.gauge("gpu_clock_hertz", {"core"}, clock_.multiplied(pass, 1e6));
    out.gauge("gpu_clock_max_hertz", {"core"}, max_clock_.multiplied(pass, 1e6));
  }

  void sample(Pass& /*pass*/) override {}
  void inspect(Pass& /*pass*/) override {}

 private:
  static Sensor either(const Card& card, const char* newer, const char* older) {
    return {card.device, is_present(card.device / newer) ? newer : older, Quantity::clocks};
  }

  Sensor busy_;
  Sensor memory_;
  Sensor clock_;
  Sensor max_clock_;
  std::optional<std::uint64_t> microseconds_;
  Instant read_at_;
};

// Its power is a part of the APU's, which the GPU reports, so it is only a rail here.
class Xdna : public Driver {
 public:
  explicit Xdna(const Card& card)
      : hwmon_(card.device, std::nullopt),
        power_(hwmon_),
        table_file_(card.neighbour, "gpu_metrics", Quantity::busy_time),
        gpu_power_(card.neighbour, {}) {}

  bool keeps_awake() const override { return hwmon_.exists(); }

  void sample(Pass& pass) override {
    Reading& out = pass.out;
    auto bytes = gpu_power_.read().suspended ? std::nullopt : table_file_.bytes(pass);
    const auto table = bytes ? GpuMetrics::parse(std::move(*bytes)) : std::nullopt;
    auto watts = table ? table->divided(Field::npu_power, 1e3) : std::nullopt;
    if (!watts) watts = power_.watts(pass);
    report_rail(out, "npu", watts);
    if (!table) return;
    report_cores(table->values(Field::npu_activity), out);
    out.gauge("gpu_clock_hertz", {"core"}, table_hertz(*table, Field::npu_clock));
  }

  void inspect(Pass& pass) override { hwmon_.inspect(pass); }

 private:
  Hwmon hwmon_;
  PowerSensor power_;
  Sensor table_file_;
  RuntimePower gpu_power_;
};

// "0000:c5:00.0" is beside "0000:c6:00.1": both hang on bridges of device 8, inside the processor.
std::string bridge_slot(const Card& card) {
  const std::string bridge = card.device.parent_path().filename();
  return bridge.substr(0, bridge.rfind('.'));
}

}  // namespace

std::unique_ptr<Driver> make_intel_npu(const Card& card) {
  return std::make_unique<IntelNpu>(card);
}

void pair_xdna_with_gpu(std::vector<Card>& cards) {
  for (Card& npu : cards) {
    if (npu.driver != "amdxdna") continue;
    for (const Card& gpu : cards) {
      if (gpu.driver == "amdgpu" && bridge_slot(gpu) == bridge_slot(npu))
        npu.neighbour = gpu.device;
    }
  }
}

std::unique_ptr<Driver> make_xdna(const Card& card) { return std::make_unique<Xdna>(card); }

// Its neighbour "freq" wakes the NPU, so the clock comes from devfreq.
RknpuLoad::RknpuLoad(const Roots& roots)
    : file_(roots.sysfs / "kernel/debug", "rknpu/load", Quantity::busy_time) {}

// "NPU load:  Core0: 86%, Core1: 84%," or, with one core, "NPU load:  86%".
void RknpuLoad::sample(Pass& pass) {
  const std::size_t reasons = pass.out.absences.size();
  const auto text = file_.bytes(pass);
  if (!text) {
    if (pass.out.absences.size() == reasons)
      pass.out.missing({Quantity::busy_time, "rknpu/load", Cause::failed, "it is not in debugfs"});
    pass.out.absences.back().cure =
        "mount debugfs on /sys/kernel/debug, and grant CAP_DAC_READ_SEARCH";
    return;
  }
  std::vector<std::uint64_t> percentages;
  for (const auto word : split(*text, " ,:\n")) {
    if (const auto percent = number_between(word, "", "%")) percentages.push_back(*percent);
  }
  if (percentages.empty()) file_.checked(pass, std::optional<int>{});
  report_cores(percentages, pass.out);
}

}  // namespace gputally::drm
