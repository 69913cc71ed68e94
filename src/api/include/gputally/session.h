// Reads GPUs from inside a program, with the exporter's collectors and no HTTP.
// Every method may be called from any thread.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#if __has_include(<prometheus/collectable.h>)
#include <prometheus/collectable.h>
#include <prometheus/metric_family.h>
#endif

#pragma GCC visibility push(default)
namespace gputally {

struct GpuInfo {
  std::string id;  // the PCI address, else a platform name
  std::string model;
  std::string vendor;
  std::string driver;
  std::string driver_version;
  std::string uuid;
};

class SessionClosed : public std::logic_error {
 public:
  SessionClosed() : logic_error("the GPU session is closed") {}
};

// One GPU. A value is empty when it cannot be read. A read waits for the GPU for 2 s at most, and
// shares a reading that is under 250 ms old. Reading a closed session throws SessionClosed.
class Session {
 public:
  using Ticks = std::chrono::nanoseconds;

  Session(Session&&) noexcept = default;  // leaves the other one closed
  Session& operator=(Session&&) noexcept = default;
  ~Session() = default;  // closes

  // Busy and idle time since the monitor began. Neither ever falls.
  std::optional<Ticks> active_ticks();
  std::optional<Ticks> idle_ticks();
  // From 0 to 1, since this session's previous call. The first call only sets the baseline.
  std::optional<double> utilization_ratio();
  std::optional<std::uint64_t> vram_used_bytes();
  std::optional<std::uint64_t> shared_memory_used_bytes();
  std::optional<double> temperature_celsius();
  std::optional<double> power_watts();
  std::optional<double> core_clock_hertz();
  std::optional<double> memory_clock_hertz();
  std::optional<double> fan_speed_ratio();
  std::optional<double> fan_speed_rpm();

  // May be repeated.
  void close();
  bool is_closed() const;

 private:
  friend class Monitor;
  class State;
  struct Closer {
    void operator()(State* state) const;
  };

  explicit Session(State* state) : state_(state) {}
  State& state() const;

  std::unique_ptr<State, Closer> state_;
};

// These mean what the exporter's flags mean.
struct MonitorOptions {
  std::chrono::milliseconds sample_interval{1000};  // from 10 ms to a minute
  std::map<std::string, bool> collectors;           // by name; perfdata is off unless listed
  bool workloads = true;
  bool demo = false;
  std::filesystem::path sysfs = "/sys";
  std::filesystem::path procfs = "/proc";
  std::string nvml_library = "libnvidia-ml.so.1";
};

// One of the exporter's metrics, with all its series.
struct MetricFamily {
  enum class Type { gauge, counter, summary };
  struct Series {
    std::vector<std::pair<std::string, std::string>> labels;
    double value = 0;  // of a summary, its count
    double sum = 0;    // of a summary
  };

  std::string name;
  std::string help;
  Type type = Type::gauge;
  std::vector<Series> series;
};

class Sampling;

// Samples every GPU in the background, until it and all its sessions and collectables are gone.
class Monitor {
 public:
  // Waits for the first search for GPUs, for 10 s at most. Throws std::invalid_argument for a bad
  // option.
  explicit Monitor(const MonitorOptions& options = {});

  std::vector<GpuInfo> gpus() const;
  // Throws std::out_of_range for an id that gpus() does not list.
  Session open(const std::string& id) const;
  // Every family of the exporter but process_*.
  std::vector<MetricFamily> families() const;
#if __has_include(<prometheus/collectable.h>)
  // The same for prometheus-cpp. Exposer holds it weakly, so keep the pointer or the monitor.
  std::shared_ptr<prometheus::Collectable> collectable() const;
#endif

 private:
  class Collectable;

  static std::vector<MetricFamily> families_of(const Sampling& sampling);
  // What `make` gave at the first call. It lives as long as the sampling, and keeps that alive.
  std::shared_ptr<void> keep(std::shared_ptr<void> (*make)(const Monitor&)) const;

  std::shared_ptr<Sampling> sampling_;
};

// This is compiled into the program, because prometheus-cpp's structs differ between its versions.
#if __has_include(<prometheus/collectable.h>)
class Monitor::Collectable : public prometheus::Collectable {
 public:
  explicit Collectable(const Monitor& monitor) : sampling_(monitor.sampling_.get()) {}

  std::vector<prometheus::MetricFamily> Collect() const override {
    std::vector<prometheus::MetricFamily> all;
    for (MetricFamily& family : families_of(*sampling_)) {
      prometheus::MetricFamily& out = all.emplace_back();
      out.name = std::move(family.name);
      out.help = std::move(family.help);
      out.type = prometheus::MetricType::Gauge;
      if (family.type == MetricFamily::Type::counter) out.type = prometheus::MetricType::Counter;
      if (family.type == MetricFamily::Type::summary) out.type = prometheus::MetricType::Summary;
      for (MetricFamily::Series& series : family.series) {
        prometheus::ClientMetric& sample = out.metric.emplace_back();
        for (auto& label : series.labels)
          sample.label.push_back({std::move(label.first), std::move(label.second)});
        (family.type == MetricFamily::Type::counter ? sample.counter.value : sample.gauge.value) =
            series.value;
        if (family.type != MetricFamily::Type::summary) continue;
        sample.summary.sample_count = static_cast<std::uint64_t>(series.value);
        sample.summary.sample_sum = series.sum;
      }
    }
    return all;
  }

 private:
  const Sampling* sampling_;  // which owns this
};

inline std::shared_ptr<prometheus::Collectable> Monitor::collectable() const {
  return std::static_pointer_cast<Collectable>(keep([](const Monitor& monitor) {
    return std::shared_ptr<void>(std::make_shared<Collectable>(monitor));
  }));
}
#endif

}  // namespace gputally
#pragma GCC visibility pop
