// What only perf gives for an Intel GPU: its engines' busy time, and an integrated GPU's energy.
// One thread at a time.
#pragma once

#include <vector>

#include "collectors/drm/card.h"
#include "collectors/drm/perf_event.h"

namespace gputally::drm {

bool is_integrated_intel(const Card& card);

class IntelEngines {
 public:
  IntelEngines(const Card& card, std::vector<unsigned> gts);

  // `retry` allows another attempt after opening has failed. Returns whether any event is open.
  bool open(Reading& out, bool retry);
  bool is_open() const { return is_open_; }
  // For i915. Returns whether any event is open.
  bool sample(Reading& out, bool retry);
  // For xe: the busiest engine's share of the time since the previous call.
  std::optional<double> busiest_share();
  // An open xe event keeps the GPU awake.
  void release();

 private:
  struct Engine {
    std::size_t kind;  // the driver's class number
    Descriptor busy;
    Descriptor total;                            // xe only: the ticks that passed
    std::vector<Descriptor> busy_for_functions;  // xe counts each virtual function apart
    std::uint64_t last_busy = 0;
    std::uint64_t last_total = 0;
  };

  std::error_code open_i915();
  std::error_code open_xe();
  std::error_code open_xe_engine(std::uint64_t gt, std::uint64_t kind, std::uint64_t instance);
  void report(Reading& out, std::size_t kind) const;

  bool is_xe_;
  std::optional<Pmu> pmu_;
  std::vector<unsigned> gts_;
  unsigned virtual_functions_;
  std::vector<Engine> engines_;
  bool is_open_ = false;
  std::error_code error_;
  std::uint64_t openings_ = 0;
};

// RAPL's graphics domain.
class IntegratedEnergy {
 public:
  explicit IntegratedEnergy(const Roots& roots);

  void sample(Reading& out, bool retry);

 private:
  std::optional<Pmu> pmu_;
  std::optional<std::uint64_t> config_;
  double joules_per_count_ = 0;
  Descriptor event_;
  std::error_code error_;
};

}  // namespace gputally::drm
