// What gpu_info says about a GPU. An empty field is unknown.
#pragma once

#include <string>
#include <vector>

namespace gputally {

enum class Kind { gpu, npu };

struct Identity {
  std::string gpu;  // the lower-case PCI address, else a stable platform name
  std::string model;
  std::string vendor;
  std::string driver;
  std::string driver_version;
  std::string uuid;
  std::string index;
  Kind kind = Kind::gpu;
  std::vector<std::string> nodes;  // its files in /dev, such as "nvidia0" or "renderD128"

  void fill_gaps_from(const Identity& other) {
    for (const auto field : {&Identity::model, &Identity::vendor, &Identity::driver,
                             &Identity::driver_version, &Identity::uuid, &Identity::index}) {
      if ((this->*field).empty()) this->*field = other.*field;
    }
    if (nodes.empty()) nodes = other.nodes;
    if (other.kind != Kind::gpu) kind = other.kind;
  }
};

}  // namespace gputally
