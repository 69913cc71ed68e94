// NVIDIA's driver keeps a ring of 72 samples, five a second. Each names one process.

#include <cmath>
#include <optional>

#include "host/shared_library.h"
#include "tests/simulator/drivers.h"
#include "tests/simulator/nvidia_state.h"

namespace gputally::simulator {
namespace {

class NvidiaDriver : public Driver, NvidiaState {
 public:
  NvidiaDriver(const Nvidia& model, const Host& host) : model_(model), host_(host) {
    *static_cast<const NvidiaState**>(library_.find("simulated_state")) = this;
  }

  void open(std::size_t program) override {
    lately_open_.insert(program);
    std::size_t slot = 0;
    while (owner_of(slot)) ++slot;
    slots_[program] = slot;
  }

  // The process that a sample names is the one that ran at some moment of it.
  void pass(Span span) override {
    if (span.to < next_sample_at_) return;
    const Span period{next_sample_at_ - sample_period, next_sample_at_};
    const double share = host_.truth.of_card[0].share_in(period);
    Entry entry{static_cast<std::uint64_t>((1.7e9 + period.to) * 1e6),
                static_cast<unsigned>(std::lround(100 * share))};
    double lot = share * std::uniform_real_distribution(0.0, 1.0)(random_);
    for (const std::size_t program : lately_open_) {
      lot -= host_.truth.of_program[program].share_in(period);
      if (lot < 0 && !entry.program) entry.program = program;
    }
    if (entry.program) last_to_work_ = entry.program;
    // An idle GPU still names the last that worked, for as long as that has it open.
    if (model_.mean == ProcessMean::of_slots && last_to_work_ &&
        host_.holding.contains(*last_to_work_))
      entry.program = last_to_work_;
    lately_open_ = host_.holding;
    ring_.push_back(entry);
    if (ring_.size() > 72) ring_.pop_front();
    next_sample_at_ += sample_period;
  }

 private:
  static constexpr double sample_period = 0.2;
  static constexpr std::uint64_t program_bytes = 1ULL << 29U;

  struct Entry {
    std::uint64_t microseconds = 0;
    unsigned percent = 0;
    std::optional<std::size_t> program;
  };

  std::optional<std::size_t> owner_of(std::size_t slot) const {
    for (const std::size_t program : host_.holding) {
      if (slots_.contains(program) && slots_.at(program) == slot) return program;
    }
    return std::nullopt;
  }

  const char* driver_version() const override {
    return model_.has_host_pids ? "550.54.15" : "590.48.01";
  }

  std::vector<nvml::Sample> samples(std::uint64_t cursor) const override {
    std::vector<nvml::Sample> since;
    for (const Entry& entry : ring_) {
      if (entry.microseconds > cursor) since.push_back({entry.microseconds, entry.percent});
    }
    return since;
  }

  std::vector<nvml::ProcessSample> process_samples(std::uint64_t cursor) const override {
    std::map<std::size_t, std::vector<Entry>> named;
    std::size_t all = 0;
    for (const Entry& entry : ring_) {
      if (entry.microseconds <= cursor) continue;
      const bool has_slots = model_.mean == ProcessMean::of_slots;
      const auto program =
          has_slots && entry.program ? owner_of(slots_.at(*entry.program)) : entry.program;
      if (program || !has_slots) ++all;
      if (program) named[*program].push_back(entry);
    }
    std::vector<nvml::ProcessSample> means;
    for (const auto& [program, entries] : named) {
      double sum = 0;
      for (const Entry& entry : entries) sum += entry.percent;
      means.push_back({Host::pid_of(program) + (model_.has_host_pids ? 700'000 : 0),
                       entries.back().microseconds,
                       static_cast<unsigned>(std::lround(sum / static_cast<double>(all)))});
    }
    return means;
  }

  std::vector<nvml::ProcessInfo> processes() const override {
    std::vector<nvml::ProcessInfo> listed;
    for (const std::size_t program : host_.holding) {
      if (!host_.truth.programs[program].is_hidden)
        listed.push_back({Host::pid_of(program), program_bytes, nvml::no_slice});
    }
    return listed;
  }

  std::uint64_t used_bytes() const override { return host_.holding.size() * program_bytes; }

  // It is published ten times a second.
  std::uint64_t millijoules() const override {
    const double time = std::floor(host_.now * 10) / 10;
    return static_cast<std::uint64_t>(
        1e3 *
        (1 + idle_watts * time + (busy_watts - idle_watts) * host_.truth.of_card[0].at(time)));
  }

  // A mean over the last second.
  unsigned milliwatts() const override {
    const double share = host_.truth.of_card[0].share_in({host_.now - 1, host_.now});
    return static_cast<unsigned>(1e3 * (idle_watts + (busy_watts - idle_watts) * share));
  }

  Nvidia model_;
  const Host& host_;
  SharedLibrary library_{SIMULATED_NVML};
  std::deque<Entry> ring_;
  std::set<std::size_t> lately_open_;
  std::map<std::size_t, std::size_t> slots_;  // by program
  std::optional<std::size_t> last_to_work_;
  double next_sample_at_ = sample_period;
  std::mt19937 random_;  // NOLINT(cert-msc32-c, cert-msc51-cpp): runs must repeat
};

}  // namespace

std::unique_ptr<Driver> make_driver(const Nvidia& model, Host& host) {
  return std::make_unique<NvidiaDriver>(model, host);
}

}  // namespace gputally::simulator
