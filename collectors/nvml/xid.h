// XID events: the driver's reports of faults. It keeps no history, so only those that happen while
// we listen are counted. The probe's thread only.
#pragma once

#include <map>

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

// Outlasts each connection to the driver.
class XidTally {
 public:
  void start_counting();
  void add(std::uint64_t code);
  void report(Reading& out) const;

 private:
  struct Seen {
    std::uint64_t times = 0;
    std::optional<double> last_unix_seconds;
  };
  std::map<std::uint64_t, Seen> codes_;
};

class XidListener {
 public:
  // The Api must outlive this object.
  explicit XidListener(Calls& calls);
  XidListener(const XidListener&) = delete;
  XidListener& operator=(const XidListener&) = delete;
  ~XidListener();

  // Never waits. It also works on a lost GPU, whose last event says why.
  void drain(XidTally& tally) const;

 private:
  const Api& api_;
  EventSet events_ = nullptr;
  bool is_registered_ = false;
};

}  // namespace gputally::nvml
