#include "collectors/ioreport/accelerator.h"

#include "host/pci_names.h"
#include "host/text.h"

namespace gputally::ioreport {
namespace {

constexpr const char* accelerator_class = "IOAccelerator";

std::pair<Vendor, const char*> vendor_of(std::string_view driver) {
  if (contains(driver, "AGX")) return {Vendor::apple, "apple"};
  if (contains(driver, "AMD")) return {Vendor::amd, "amd"};
  if (contains(driver, "Intel")) return {Vendor::intel, "intel"};
  if (contains(driver, "Paravirt")) return {Vendor::other, "apple"};
  return {Vendor::other, driver.starts_with("nv") ? "nvidia" : "unknown"};
}

// "3:0:0" is bus, device and function, in decimal.
std::string pci_address(const Entry& device) {
  const auto text = device.property("pcidebug").text();
  const auto parts = split(text, ":(");
  const auto part = [&](std::size_t i) {
    return i < parts.size() ? parse_integer<unsigned>(parts[i]) : std::nullopt;
  };
  return part(0) && part(1) && part(2) ? format_pci_address(0, *part(0), *part(1), *part(2)) : "";
}

class Statistics {
 public:
  explicit Statistics(const Entry& entry) : table_(entry.property("PerformanceStatistics")) {}

  std::optional<double> get(const char* key, double unit = 1, double per_unit = 1) const {
    const auto number = table_[key].integer();
    return number ? std::optional(static_cast<double>(*number) * unit / per_unit) : std::nullopt;
  }
  // A driver without sensor support gives 0 for them all.
  std::optional<double> sensor(const char* key, double unit = 1) const {
    return get(key) == 0 ? std::nullopt : get(key, unit);
  }

 private:
  Owned table_;
};

void report_amd_sensors(const Statistics& statistics, const Entry& entry, Reading& out) {
  out.gauge("gpu_memory_used_bytes", {"vram"}, statistics.get("inUseVidMemoryBytes"));
  if (const auto mib = entry.parent().property("VRAM,totalMB").integer()) {
    out.gauge("gpu_memory_size_bytes", {"vram"}, static_cast<double>(*mib) * (1U << 20U));
  }
  out.gauge("gpu_temperature_celsius", {"core"}, statistics.sensor("Temperature(C)"));
  out.gauge("gpu_power_watts", {}, statistics.sensor("Total Power(W)"));
  out.gauge("gpu_clock_hertz", {"core"}, statistics.sensor("Core Clock(MHz)", 1e6));
  out.gauge("gpu_clock_hertz", {"memory"}, statistics.sensor("Memory Clock(MHz)", 1e6));
  if (!statistics.sensor("Memory Clock(MHz)")) return;  // then a fan at 0 is no reading either
  out.gauge("gpu_fan_speed_ratio", {"1"}, statistics.get("Fan Speed(%)", 1, 100));
  out.gauge("gpu_fan_speed_rpm", {"1"}, statistics.get("Fan Speed(RPM)"));
}

}  // namespace

Entry Accelerator::find() const {
  for (Entry& entry : find_services(*system, accelerator_class)) {
    if (entry.id() == id) return std::move(entry);
  }
  throw std::runtime_error("it has left the I/O Registry");
}

std::vector<Listed> list_accelerators(const std::shared_ptr<const System>& system) {
  std::vector<Listed> list;
  for (const Entry& entry : find_services(*system, accelerator_class)) {
    const Entry device = entry.parent();
    Identity identity{.gpu = pci_address(device),
                      .model = entry.property("model").text(),
                      .driver = entry.property("IOClass").text()};
    const auto [vendor, vendor_name] = vendor_of(identity.driver);
    identity.vendor = vendor_name;
    identity.index = std::to_string(list.size());
    if (identity.model.empty()) identity.model = device.property("model").text();
    if (identity.gpu.empty())
      identity.gpu = identity.vendor + "-gpu" +
                     (list.empty() || vendor == Vendor::apple ? "" : identity.index);
    list.push_back({{system, entry.id(), vendor, list.empty()}, std::move(identity)});
  }
  return list;
}

void report_statistics(const Accelerator& accelerator, Reading& out) {
  const Entry entry = accelerator.find();
  const Statistics statistics(entry);
  if (const auto resets = statistics.get("recoveryCount"); resets >= 0) {
    out.count("gpu_resets_total", {}, static_cast<std::uint64_t>(*resets));
  }
  // Apple's own "Device Utilization %" stays at 0 under compute work.
  if (accelerator.vendor == Vendor::apple) {
    out.gauge("gpu_memory_used_bytes", {"system"}, statistics.get("In use system memory"));
    out.gauge("gpu_memory_unified_info", {}, 1);
    return;
  }
  const auto utilization = statistics.get("Device Utilization %", 1, 100);
  out.gauge("gpu_utilization_ratio", {},
            utilization ? utilization : statistics.get("GPU Activity(%)", 1, 100));
  out.gauge("gpu_memory_used_bytes", {"system"}, statistics.get("inUseSysMemoryBytes"));
  if (accelerator.vendor == Vendor::amd) report_amd_sensors(statistics, entry, out);
}

}  // namespace gputally::ioreport
