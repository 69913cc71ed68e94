// How closely one GPU's clients need watching. Effort is spent only where there is work.
#pragma once

#include "engine/statement.h"

namespace gputally {

class Vigil {
 public:
  // `has_busy_figure` is whether the GPU itself says how busy it is.
  void observe(const Statement& statement, bool has_busy_figure, bool has_unexplained_work);

  Attention attention(Instant now) const;
  // Set while clients should be read between the usual ticks.
  std::optional<Seconds> client_interval(Instant now) const;
  bool is_dear() const { return is_dear_; }
  // Its rare ticks would not notice a short process, so the clients' probe must.
  bool needs_watch() const { return is_dear_ && !is_device_busy_; }
  // Of how many ticks the GPU's own figures need one.
  unsigned tick_stride(Instant now) const;
  // A time at or after which some probe saw the GPU work.
  Instant worked_since() const { return worked_since_; }

 private:
  void observe_clients(const ClientWindow& window);
  void observe_memory(const Statement& statement);

  bool has_busy_figure_ = false;
  bool can_tell_ = false;  // the GPU gives some sign of load
  Instant worked_since_;
  Instant busy_since_;
  Instant stirred_at_;  // by work, or by a change in memory
  Instant churned_at_;
  Instant churning_until_;
  bool is_dear_ = false;
  std::optional<double> memory_bytes_;
  bool were_clients_idle_ = false;
  bool would_lose_time_ = false;  // if a client ended, since only its counters tell of its work
  bool is_device_busy_ = false;
  bool is_unexplained_ = false;
  std::optional<Instant> unexplained_at_;
};

}  // namespace gputally
