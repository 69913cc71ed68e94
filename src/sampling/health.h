// Why sources and devices give what they give, in words, for the doctor and the status page.
#pragma once

#include <string>
#include <vector>

#include "metrics/reading.h"

namespace gputally {

struct DeviceHealth {
  std::string gpu;  // empty for the host
  std::optional<std::string> lost;
  std::vector<Note> notes;  // of the last full reading
  bool sees_clients = false;
};

struct SourceHealth {
  std::string name;
  bool works = false;
  std::size_t gpus = 0;
  std::vector<Note> faults;
  std::vector<DeviceHealth> devices;

  std::string_view state() const {
    if (!works) return "down";
    return faults.empty() ? "up" : "unused";
  }
};

}  // namespace gputally
