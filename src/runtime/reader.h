// One running copy of a source, which carries out the engine's jobs. Any thread.
#pragma once

#include <functional>

#include "model/event.h"

namespace gputally {

class Reader {
 public:
  using Report = std::function<void(Event)>;

  virtual ~Reader() = default;

  // Reports each event as it happens. It never throws, and may never return.
  virtual void run(const Job& job, const Report& report) = 0;
  // Never blocks. Destroying a reader may.
  virtual void end() {}
};

}  // namespace gputally
