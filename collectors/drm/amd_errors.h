// An AMD GPU's error counts and bad memory pages, from its ras folder. One thread at a time.
#pragma once

#include <vector>

#include "collectors/drm/sensor.h"
#include "model/slow_facts.h"

namespace gputally::drm {

class AmdErrors {
 public:
  explicit AmdErrors(const Path& device);

  void inspect(Pass& pass);

 private:
  struct Block {
    std::string name;
    Sensor counts;
  };

  void read_bad_pages(Reading& out) const;

  std::vector<Block> blocks_;
  Path bad_pages_file_;  // empty where the card has none
  SlowFacts bad_pages_{Seconds{10}};
};

}  // namespace gputally::drm
