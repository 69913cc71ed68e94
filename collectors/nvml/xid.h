// XID events: the driver's reports of faults. It keeps no history, so only those that happen while
// we listen are counted. One thread at a time.
#pragma once

#include "collectors/nvml/calls.h"

namespace gputally::nvml {

class XidListener {
 public:
  // The Api must outlive this object.
  explicit XidListener(Calls& calls);
  XidListener(const XidListener&) = delete;
  XidListener& operator=(const XidListener&) = delete;
  ~XidListener();

  // Never waits. It also works on a lost GPU, whose last event says why.
  void drain(Reading& out) const;

 private:
  const Api& api_;
  EventSet events_ = nullptr;
  bool is_registered_ = false;
};

}  // namespace gputally::nvml
