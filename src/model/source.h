// What a collector implements. A source and each of its probes get one call at a time, so they need
// no locks of their own, and may block without harm to other sources. Calls may come on any thread.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/runtime_power.h"
#include "model/reading.h"

namespace gputally {

enum class Depth {
  passive,  // only what can neither wake the GPU nor keep it awake
  glance,   // between ticks: busy and power, or in the background the clients; more does no harm
  tick,     // also memory, throttle flags and counters that wrap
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

constexpr std::size_t index_of(Lane lane) { return static_cast<std::size_t>(lane); }

// With no `identity.gpu` it stands for the host: its series have no gpu label, and no gpu_up.
struct Device {
  Identity identity;
  // When it changes, as after the driver is bound again, the probe is opened anew.
  std::string instance;
  // May run after the source is gone.
  std::function<std::unique_ptr<Probe>()> open;
  Lane lane = Lane::main;  // a GPU may be listed once in each
  // What the probe reads, for when it cannot. Empty for the GPU itself.
  std::string subject;
  // The step of the search that found it, if the source has steps.
  std::string step;
};

struct Discovery {
  std::vector<Device> devices;
  std::optional<Missing> fault;      // why the source cannot work; "unsupported" if it need not
  std::vector<Fact<double>> gauges;  // of the host, until the next discovery
  // Nothing can be read until the source starts afresh, which ends its helper.
  bool is_spent = false;
};

// How a source says where its search is, so that a device that hangs or crashes it can be named.
class Search {
 public:
  virtual ~Search() = default;

  // Call it before asking a library about one device. False means that the device is set aside.
  virtual bool begin_step(const std::string& /*name*/) { return true; }
  // Devices that are known without the library. They show as down if the search does not return.
  virtual void expect(const std::vector<Device>& /*devices*/) {}
};

class Source {
 public:
  virtual ~Source() = default;

  // Lists the devices present, without touching their sensors. Repeated every 10 s.
  // An exception means "cannot tell", and leaves the known devices as they are.
  virtual Discovery discover(Search& search) = 0;
};

// For a source that has nothing to discover.
class FixedSource : public Source {
 public:
  explicit FixedSource(std::vector<Device> devices) : devices_(std::move(devices)) {}

  Discovery discover(Search& /*search*/) override { return {devices_}; }

 private:
  std::vector<Device> devices_;
};

struct SourceRecipe {
  std::string name;
  // Must be quick: loading and probing belong in Source::discover.
  std::function<std::unique_ptr<Source>()> make;
  bool needs_helper = false;  // it calls a vendor's library
  // Cheap signs of the library and its hardware. While they stay the same, a helper that found
  // neither is seldom started again.
  std::function<std::string()> signs = [] { return std::string(); };
};

}  // namespace gputally
