// Reads GPUs from inside a program, with the exporter's collectors and no HTTP.
// Every method may be called from any thread.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <prometheus/collectable.h>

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
  // Every family of the exporter but process_*. Exposer holds it weakly, so keep the pointer.
  std::shared_ptr<prometheus::Collectable> collectable() const;

 private:
  std::shared_ptr<Sampling> sampling_;
};

}  // namespace gputally
#pragma GCC visibility pop
