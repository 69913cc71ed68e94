// AMD's Display Library. Each call returns 0 for success, and any may be missing.
#pragma once

#include <array>
#include <cstddef>

#include "host/shared_library.h"
#include "model/source.h"

namespace gputally::wddm {

struct AdlAdapter {
  static constexpr int amd = 1002;  // in decimal
  int size, index;
  std::array<char, 256> udid;
  int bus, device, function, vendor;
  std::array<char, 256> name, display_name;
  int is_present;
  std::array<char, 776> rest;
};
struct PmLog {
  struct Sensor {
    int is_supported, value;
  };
  int size = sizeof(PmLog);
  std::array<Sensor, 256> sensors{};
};
struct OverdriveStatus {
  int core_10khz, memory_10khz;
  std::array<int, 4> other_clocks;
  int busy_percent;
  std::array<int, 11> rest;
};
struct Overdrive5Activity {
  int size = sizeof(Overdrive5Activity);
  int core_10khz = 0, memory_10khz = 0, millivolts = 0, busy_percent = 0;
  std::array<int, 5> rest{};
};
struct Overdrive5Temperature {
  int size = sizeof(Overdrive5Temperature);
  int millicelsius = 0;
};
struct Overdrive5Fan {
  static constexpr int percent = 1, rpm = 2;
  int size = sizeof(Overdrive5Fan);
  int unit = 0, speed = 0, flags = 0;
};
static_assert(sizeof(AdlAdapter) == 1572 && offsetof(AdlAdapter, is_present) == 792);
static_assert(sizeof(PmLog) == 2052 && sizeof(Overdrive5Activity) == 40);
static_assert(sizeof(OverdriveStatus) == 72 && offsetof(OverdriveStatus, busy_percent) == 24);

// A context of its own, for one thread at a time.
class Adl {
 public:
  // Throws std::runtime_error with the cause.
  explicit Adl(const std::string& file);
  Adl(const Adl&) = delete;
  Adl& operator=(const Adl&) = delete;
  ~Adl() { call("ADL2_Main_Control_Destroy"); }

  // The arguments after the context must have exactly the function's types.
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const {
    int (*const function)(void*, Arguments...) = library_[name];
    return function != nullptr && function(context_, arguments...) == 0;
  }

  // By PCI address; ADL lists a GPU once for each of its outputs.
  std::map<std::string, AdlAdapter> adapters() const;

 private:
  SharedLibrary library_;
  void* context_ = nullptr;
};

// False when no call answers.
bool read_adl_sensors(const Adl& adl, int adapter, Depth depth, Reading& out);

std::unique_ptr<Source> make_adl_source(const Path& library);

}  // namespace gputally::wddm
