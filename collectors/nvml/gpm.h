// GPU performance monitoring (Hopper and later), for a whole GPU or one slice. Two samples give
// the exact mean between them, which is added up as seconds. One thread at a time.
#pragma once

#include <map>

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

bool has_gpm(Calls& calls);

class Gpm {
 public:
  // `slice` is a GPU instance's id. The Api must outlive this object.
  Gpm(const Api& api, std::optional<unsigned> slice, Instant now, bool has_c2c = false);
  Gpm(const Gpm&) = delete;
  Gpm& operator=(const Gpm&) = delete;
  ~Gpm();

  void sample(Calls& calls);
  // Two samples may be far apart, so ticks seldom need one.
  bool is_due(Instant now) const { return !older_time_ || now - *older_time_ > Seconds{30}; }

 private:
  void advance(Calls& calls);
  void add_interval(Calls& calls, Seconds span);

  const Api& api_;
  std::optional<unsigned> slice_;
  std::uint64_t epoch_;
  bool has_c2c_;
  GpmSample older_ = nullptr;
  GpmSample newer_ = nullptr;
  std::optional<Instant> older_time_;
  struct Total {
    double amount = 0;  // seconds or bytes
    bool is_current = false;
  };
  std::map<GpmId, Total> totals_;
};

}  // namespace gputally::nvml
