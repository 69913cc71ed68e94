// Wraps each frame of one GL context in queries. Only for the thread whose context is current.
#pragma once

#include <atomic>
#include <list>

#include "collectors/intel_gl/preload/publisher.h"
#include "collectors/intel_gl/query_ring.h"

namespace gputally::intel_gl {

class Frames {
 public:
  explicit Frames(const Lookup& lookup);

  void before_swap();
  void after_swap();

  // The program's own error, if one had to be read to get at ours.
  unsigned take_held_error();
  // In all contexts. While there are none, glGetError need not look for its context.
  static inline std::atomic<int> held_errors = 0;

 private:
  struct Measured {
    QueryRing ring;
    PublishedQuery& published;
  };

  // Returns whether `calls` raised an error. The program sees its own errors, and none of ours.
  bool guarded(const std::function<void()>& calls);
  void on_each_ring(void (*step)(Measured&));

  Gl gl_;
  std::list<Measured> queries_;
  unsigned held_error_ = 0;
};

}  // namespace gputally::intel_gl
