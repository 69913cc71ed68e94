// https://docs.kernel.org/gpu/amdgpu/thermal.html. The text files come first, because the kernel
// has normalised their units. pcie_bw is never read: it sleeps for a second.

#include "collectors/drm/amd_errors.h"
#include "collectors/drm/amd_link.h"
#include "collectors/drm/amd_module.h"
#include "collectors/drm/amd_partitions.h"
#include "collectors/drm/amd_table.h"
#include "collectors/drm/dpm_table.h"
#include "collectors/drm/driver.h"
#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

struct Pool {
  std::string_view name;
  Sensor used;
  Constant size;
};

Pool find_pool(std::string_view name, const Path& device, const std::string& stem) {
  return {name,
          {device, stem + "_used", Quantity::memory},
          {{device, stem + "_total", Quantity::memory}, 1, possible::size}};
}

class Amdgpu : public Driver {
 public:
  explicit Amdgpu(const Card& card)
      : hwmon_(card.device, 255),
        pools_{find_pool("vram", card.device, "mem_info_vram"),
               find_pool("system", card.device, "mem_info_gtt")},
        table_file_(card.device, "gpu_metrics", Quantity::other),
        busy_(card.device, "gpu_busy_percent", Quantity::busy_time),
        memory_busy_(card.device, "mem_busy_percent", Quantity::other),
        video_busy_(card.device, "vcn_busy_percent", Quantity::other),
        power_(hwmon_),
        core_clock_(hwmon_.channel("freq", "sclk", 1, "_input", Quantity::clocks)),
        memory_clock_(hwmon_.channel("freq", "mclk", 2, "_input", Quantity::clocks)),
        core_levels_(card.device, "pp_dpm_sclk", Quantity::clocks),
        memory_levels_(card.device, "pp_dpm_mclk", Quantity::clocks),
        replays_(card.device, "pcie_replay_count", Quantity::other),
        link_(card),
        errors_(card.device) {
    limits_.push_back(hwmon_.file("power1_cap", Quantity::other));
    if (is_die_of_module(card)) module_.emplace(card);
    if (Partitions::suits(card)) partitions_.emplace(card);
  }

  void peek(Pass& pass) override {
    for (auto& [name, used, size] : pools_) {
      pass.out.gauge("gpu_memory_used_bytes", {name}, used.divided(pass, 1));
      pass.out.gauge("gpu_memory_size_bytes", {name}, size.value(pass));
    }
  }

  bool glance(Pass& pass) override {
    const bool needs_table = table_ && (table_->raw(Field::energy) > 0U || partitions_);
    if (needs_table || busy_.is_unsupported() || power_.is_unsupported()) return false;
    Reading aside{.time = pass.out.time};  // a whole sample says what is wrong
    Pass attempt{aside};
    const auto utilization = busy_.divided(attempt, 100);
    const auto watts = power_.watts(attempt);
    if (!utilization || !watts) return false;
    report_load(utilization, watts, pass);
    return true;
  }

  void sample(Pass& pass) override {
    Reading& out = pass.out;
    auto bytes = table_file_.bytes(pass);
    table_ = bytes ? table_file_.checked(pass, GpuMetrics::parse(std::move(*bytes))) : std::nullopt;

    report_load(or_table(busy_.divided(pass, 100), busy_, table_utilization),
                or_table(power_.watts(pass), power_, table_watts), pass);
    out.level("gpu_memory_busy_seconds_total", {},
              or_table(memory_busy_.divided(pass, 100), memory_busy_, [](const GpuMetrics& table) {
                return table.divided(Field::memory_activity, 100);
              }));
    if (const auto video = video_busy_.divided(pass, 100); video && *video <= 1) {
      out.level("gpu_engine_busy_seconds_total", {engine::video}, video);
      out.gauge("gpu_engine_capacity", {engine::video}, 1);
    }
    if (partitions_) partitions_->sample(table_, out);
    if (!table_) return;
    if (video_busy_.is_unsupported()) report_video_engines(*table_, out);
    if (const auto energy = table_->raw(Field::energy); energy > 0U && !module_) {
      out.counter("gpu_energy_joules_total", {}, energy, {.per_unit = 65536});
    }
    report_throttling(*table_, hwmon_, pass);
  }

  void inspect(Pass& pass) override {
    hwmon_.inspect(pass);
    pass.out.gauge("gpu_power_limit_watts", {}, power_limit_watts(pass, limits_));
    inspect_clocks(pass);
    inspect_errors(pass);
    link_.inspect(pass, table_);
    if (!table_) return;
    report_other_sensors(*table_, hwmon_, pass.out);
    report_xgmi(*table_, pass.out);
  }

 private:
  template <class Value, class File, class FromTable>
  std::optional<Value> or_table(std::optional<Value> value, const File& file,
                                FromTable from_table) {
    return table_ && file.is_unsupported() ? from_table(*table_) : value;
  }

  void report_load(std::optional<double> utilization, std::optional<double> watts, Pass& pass) {
    pass.out.has_brief_gauges = true;
    pass.out.spot_utilization = table_file_.is_unsupported();  // Vega 10 and older
    // An idle card can round down to 0 W, but an APU's figure includes its running CPU.
    if (watts > 0 || (table_ && table_->is_apu())) pass.out.least_watts = 0.25;
    pass.out.gauge("gpu_utilization_ratio", {}, utilization);
    pass.out.gauge("gpu_power_watts", {},
                   module_ ? module_->share_power(watts, utilization, pass) : watts);
  }

  void inspect_clocks(Pass& pass) {
    const auto core_levels = parse_clock_table(core_levels_.bytes(pass).value_or(""));
    auto core = or_table(core_clock_.divided(pass, 1), core_clock_, table_core_hertz);
    if (!core && core_clock_.is_unsupported()) core = core_levels.deep_sleep_hertz;
    pass.out.gauge("gpu_clock_hertz", {"core"}, core);
    pass.out.gauge("gpu_clock_max_hertz", {"core"}, core_levels.max_hertz);

    const auto memory_levels = parse_clock_table(memory_levels_.bytes(pass).value_or(""));
    auto memory =
        or_table(memory_clock_.divided(pass, 1), memory_clock_,
                 [](const GpuMetrics& table) { return table_hertz(table, Field::memory_clock); });
    // Memory runs only at the listed levels, so here the star is exact.
    if (!memory && memory_clock_.is_unsupported()) memory = memory_levels.starred_hertz;
    pass.out.gauge("gpu_clock_hertz", {"memory"}, memory);
    pass.out.gauge("gpu_clock_max_hertz", {"memory"}, memory_levels.max_hertz);
  }

  void inspect_errors(Pass& pass) {
    pass.out.count("gpu_pcie_replays_total", {},
                   or_table(replays_.count(pass), replays_, [](const GpuMetrics& table) {
                     return table.raw(Field::pcie_replays);
                   }));
    errors_.inspect(pass);
  }

  Hwmon hwmon_;
  std::array<Pool, 2> pools_;
  Sensor table_file_;
  std::optional<GpuMetrics> table_;  // as of the last `sample`
  Sensor busy_;
  Sensor memory_busy_;
  Sensor video_busy_;
  PowerSensor power_;
  std::optional<Module> module_;
  std::vector<Sensor> limits_;
  Sensor core_clock_;
  Sensor memory_clock_;
  Sensor core_levels_;
  Sensor memory_levels_;
  Sensor replays_;
  AmdLink link_;
  AmdErrors errors_;
  std::optional<Partitions> partitions_;
};

}  // namespace

std::unique_ptr<Driver> make_amdgpu(const Card& card) { return std::make_unique<Amdgpu>(card); }

}  // namespace gputally::drm
