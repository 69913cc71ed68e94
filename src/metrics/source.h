// What a collector implements. A source and each of its probes get a thread of their own and one
// call at a time, so they need no locks, and may block without harm to the others.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/runtime_power.h"
#include "metrics/reading.h"

namespace gputally {

enum class Depth {
  passive,  // only what can neither wake the GPU nor keep it awake
  tick,     // also busy, power, memory, throttle flags and counters that wrap
  full,     // everything
};

class Probe {
 public:
  virtual ~Probe() = default;

  // Asked before each read. It must not wake the GPU.
  virtual PowerState power_state() { return {}; }
  virtual void read(Depth depth, Reading& out) = 0;
  // Lets go of whatever keeps the GPU awake, until the next read that is not passive.
  virtual void release() {}
};

enum class Lane {
  main,        // read on every tick, and for scrapes
  background,  // for slow calls: read in full on every other tick, and no scrape waits for it
};

// With no `identity.gpu` it stands for the host: its series have no gpu label, and no gpu_up.
struct Device {
  Identity identity;
  // When it changes, as after the driver is bound again, the probe is opened anew.
  std::string instance;
  // Runs on the probe's thread, possibly after the source is gone.
  std::function<std::unique_ptr<Probe>()> open;
  Lane lane = Lane::main;  // a GPU may be listed once in each
};

struct Discovery {
  std::vector<Device> devices;
  std::optional<Note> fault;  // why the source cannot work; "unsupported" if it has no need to
};

class Source {
 public:
  virtual ~Source() = default;

  // Lists the devices present, without touching their sensors. Repeated every 10 s.
  // An exception means "cannot tell", and leaves the known devices as they are.
  virtual Discovery discover() = 0;
};

// For a source that has nothing to discover.
class FixedSource : public Source {
 public:
  explicit FixedSource(std::vector<Device> devices) : devices_(std::move(devices)) {}

  Discovery discover() override { return {devices_}; }

 private:
  std::vector<Device> devices_;
};

struct NamedSource {
  std::string name;
  std::unique_ptr<Source> source;
};

}  // namespace gputally
