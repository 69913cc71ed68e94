// Splits a GPU's energy among workloads. Energy and clients are read at different moments, so each
// window of clients waits until the energy of the same stretch of time is known.
#pragma once

#include <vector>

#include "engine/statement.h"

namespace gputally {

class EnergySplit {
 public:
  // Each is the rise since the previous call.
  void add_energy(Instant now, double joules) { joules_.add(now, joules); }
  void add_busy(Instant now, double seconds) { busy_.add(now, seconds); }
  void add_window(const BusyWindow& window) { windows_.push_back(window); }

  // Joules by group, and with an empty group what none accounts for. Every joule that was
  // added comes out exactly once.
  std::vector<std::pair<Group, double>> settle(Instant now);

 private:
  // Amounts spread evenly over stretches of time.
  class Timeline {
   public:
    void add(Instant now, double amount);
    double take_until(Instant end);
    bool reaches(Instant time) const { return known_until_ >= time; }

   private:
    struct Stretch {
      Instant start;
      Instant end;
      double amount;
    };
    std::vector<Stretch> stretches_;
    std::optional<Instant> known_until_;
  };

  Timeline joules_;
  Timeline busy_;
  std::vector<BusyWindow> windows_;
};

}  // namespace gputally
