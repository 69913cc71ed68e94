// What a GPU's sampled totals have missed, as its clients' counters prove.
#pragma once

namespace gputally {

class Shortfall {
 public:
  // One window of clients, as the samples and the counters saw it.
  struct Window {
    double span = 0;
    double sampled_busy = 0;
    double proven_busy = 0;
    double joules_above_idle = 0;
    double unsampled_seconds = 0;  // in which the GPU was left alone, and taken to be idle
  };
  struct Missed {
    double seconds = 0;
    double joules = 0;
  };

  Missed advance(const Window& window);
  // For sampled time that a group was given without a counter's proof.
  void spend(double seconds);

 private:
  // Sampled time beyond what was proven. Only the recent part offsets a later lack, so that
  // sampling noise cancels and a miss still shows.
  double recent_surplus_ = 0;
  double old_surplus_ = 0;
  // Fading sums, whose ratio is what a busy second costs above idle.
  double priced_joules_ = 0;
  double priced_seconds_ = 0;
  double unpriced_seconds_ = 0;
};

}  // namespace gputally
