// Busy time, P-states, the clock and caps, from the group "GPU Stats". One thread at a time.
#pragma once

#include <map>

#include "collectors/ioreport/channels.h"

namespace gputally::ioreport {

// Hertz by state name. Empty in a virtual machine.
std::map<std::string, double> read_clock_table(const System& system);

class GpuStates {
 public:
  explicit GpuStates(std::map<std::string, double> clocks) : clocks_(std::move(clocks)) {}

  static bool wants(std::string_view channel);
  void report(const std::vector<Channel>& channels, Reading& out);

 private:
  void report_performance(const Channel& channel, Reading& out);
  void update_clock(const Channel& channel, std::uint64_t all_ticks);

  std::map<std::string, double> clocks_;
  // By state, when the clock was last worked out.
  std::map<std::string, std::uint64_t> ticks_at_clock_;
  std::uint64_t all_ticks_at_clock_ = 0;
  std::optional<double> hertz_;
};

}  // namespace gputally::ioreport
