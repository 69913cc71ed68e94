#include "api/sampling.h"

namespace gputally {

class Session::State {
 public:
  struct Totals {
    std::optional<double> busy;  // seconds
    std::optional<double> idle;
  };

  State(std::shared_ptr<Sampling> sampling, std::string gpu)
      : sampling_(std::move(sampling)), gpu_(std::move(gpu)) {}

  std::optional<double> value(Metric metric, std::string_view which = {});
  Totals totals();
  std::optional<double> utilization();
  void close();
  bool is_closed();

 private:
  // The engine forgets a GPU that is away for long, and then starts its totals again.
  struct RisingTotal {
    std::optional<double> advance(std::optional<double> from_engine);
    double last = 0;
    double carried = 0;
  };

  DeviceView read() const;
  Totals totals_of(const DeviceView& gpu);

  std::mutex mutex_;
  std::shared_ptr<Sampling> sampling_;  // null when closed
  std::string gpu_;
  RisingTotal busy_;
  RisingTotal idle_;
  Totals baseline_;
  std::optional<double> utilization_;
};

std::optional<double> Session::State::RisingTotal::advance(std::optional<double> from_engine) {
  if (!from_engine) return std::nullopt;
  if (*from_engine < last) carried += last;
  last = *from_engine;
  return carried + last;
}

DeviceView Session::State::read() const {
  if (!sampling_) throw SessionClosed();
  View view = sampling_->view(gpu_);
  return view.gpus.empty() ? DeviceView{} : std::move(view.gpus.front());
}

Session::State::Totals Session::State::totals_of(const DeviceView& gpu) {
  return {busy_.advance(gpu.value("gpu_busy_seconds_total")),
          idle_.advance(gpu.value("gpu_idle_seconds_total"))};
}

std::optional<double> Session::State::value(Metric metric, std::string_view which) {
  const std::lock_guard lock(mutex_);
  return read().value(metric, which);
}

Session::State::Totals Session::State::totals() {
  const std::lock_guard lock(mutex_);
  return totals_of(read());
}

std::optional<double> Session::State::utilization() {
  const std::lock_guard lock(mutex_);
  const DeviceView gpu = read();
  const Totals now = gpu.status == GpuStatus::down ? Totals{} : totals_of(gpu);
  const Totals before = std::exchange(baseline_, now);
  if (!now.busy || !now.idle || !before.busy || !before.idle) return utilization_ = std::nullopt;
  const double busy = *now.busy - *before.busy;
  const double span = busy + (*now.idle - *before.idle);
  if (span > 0) utilization_ = busy / span;  // else both calls shared one reading
  return utilization_;
}

void Session::State::close() {
  const std::lock_guard lock(mutex_);
  sampling_.reset();
}

bool Session::State::is_closed() {
  const std::lock_guard lock(mutex_);
  return !sampling_;
}

namespace {

std::optional<Session::Ticks> as_ticks(std::optional<double> seconds) {
  if (!seconds) return std::nullopt;
  return std::chrono::round<Session::Ticks>(Seconds(*seconds));
}

std::optional<std::uint64_t> as_bytes(std::optional<double> value) {
  if (!value) return std::nullopt;
  return static_cast<std::uint64_t>(*value);
}

}  // namespace

Session Monitor::open(const std::string& id) const {
  if (id.empty() || sampling_->view(id).gpus.empty())
    throw std::out_of_range("there is no GPU '" + id + "'");
  return Session(new Session::State(sampling_, id));
}

void Session::Closer::operator()(State* state) const { delete state; }

Session::State& Session::state() const {
  if (!state_) throw SessionClosed();
  return *state_;
}

std::optional<Session::Ticks> Session::active_ticks() { return as_ticks(state().totals().busy); }
std::optional<Session::Ticks> Session::idle_ticks() { return as_ticks(state().totals().idle); }
std::optional<double> Session::utilization_ratio() { return state().utilization(); }

std::optional<std::uint64_t> Session::vram_used_bytes() {
  return as_bytes(state().value("gpu_memory_used_bytes", "vram"));
}

std::optional<std::uint64_t> Session::shared_memory_used_bytes() {
  return as_bytes(state().value("gpu_memory_used_bytes", "system"));
}

std::optional<double> Session::temperature_celsius() {
  return state().value("gpu_temperature_celsius", "core");
}

std::optional<double> Session::power_watts() { return state().value("gpu_power_watts"); }
std::optional<double> Session::core_clock_hertz() {
  return state().value("gpu_clock_hertz", "core");
}

std::optional<double> Session::memory_clock_hertz() {
  return state().value("gpu_clock_hertz", "memory");
}

std::optional<double> Session::fan_speed_ratio() { return state().value("gpu_fan_speed_ratio"); }
std::optional<double> Session::fan_speed_rpm() { return state().value("gpu_fan_speed_rpm"); }

void Session::close() {
  if (state_) state_->close();
}

bool Session::is_closed() const { return !state_ || state_->is_closed(); }

}  // namespace gputally
