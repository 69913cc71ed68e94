// An Intel GPU's memory regions, from the query ioctl of i915 or xe. One thread at a time.
#pragma once

#include "collectors/drm/card.h"
#include "model/reading.h"

namespace gputally::drm {

class IntelMemory {
 public:
  explicit IntelMemory(const Card& card);

  void sample(Reading& out);
  void release() { node_ = {}; }

 private:
  bool is_xe_;
  Path node_path_;
  Descriptor node_;
};

}  // namespace gputally::drm
