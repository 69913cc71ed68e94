// The energy of the GPU and its neighbours, from the group "Energy Model". One thread at a time.
#pragma once

#include <map>

#include "collectors/ioreport/channels.h"

namespace gputally::ioreport {

// The rail that a channel is a die's whole share of; empty for parts and other blocks.
std::string_view rail_of(std::string_view channel);

class EnergyModel {
 public:
  void report(const std::vector<Channel>& channels, Reading& out);

 private:
  struct Rail {
    std::uint64_t nanojoules = 0;
    std::uint64_t stamp = 0;
    Instant published_at;
    bool stamps_work = true;
  };

  std::map<std::string_view, Rail> rails_;
};

}  // namespace gputally::ioreport
