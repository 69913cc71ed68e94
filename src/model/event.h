// What passes between the engine and the runtime: jobs go out, and events come in.
#pragma once

#include <compare>
#include <set>
#include <variant>

#include "model/source.h"

namespace gputally {

// A source's place in the list of sources.
using SourceId = std::size_t;

// Which probe. Of those that see one GPU, the lowest leads.
struct ProbeId {
  SourceId source = 0;
  Lane lane = Lane::main;
  std::string gpu;  // empty for the host

  auto operator<=>(const ProbeId&) const = default;
};

// A reader is one running copy of a source, in this process or in a helper. Each that a source
// starts has a new number, so that late events from an ended one can be told apart.
using ReaderId = std::uint64_t;

// The name by which a device is set aside.
inline const std::string& suspect_name(const Device& device) {
  return device.step.empty() ? device.identity.gpu : device.step;
}

enum class State {
  awake,
  resting,  // awake, but left alone so that it can fall asleep; the last gauges stand
  suspended,
  lost,
};

struct DiscoverCall {
  std::set<std::string> skipped_steps;
};

struct ReadCall {
  ProbeId probe;
  Depth depth = Depth::full;
  bool may_rest = false;    // read only passively, if the GPU can suspend
  bool is_release = false;  // read nothing, and call Probe::release
  // The previous reading's time, and how long after it this one is still no gap.
  std::optional<Instant> previous;
  Seconds longest_step{};
  Attention attention = Attention::working;
};

// Empty for a first reading, and after a failure or a gap.
inline std::optional<Seconds> unbroken_time(std::optional<Instant> previous, Seconds longest_step,
                                            Instant now) {
  if (!previous || now - *previous > longest_step) return std::nullopt;
  return now - *previous;
}

// Finds and reads one device that was set aside, in a helper of its own.
struct TrialCall {
  std::string name;
  Lane lane = Lane::main;
  Seconds deadline{};  // of a read
};

using Call = std::variant<DiscoverCall, ReadCall, TrialCall>;

// Calls to make one after another. A reader that is not known yet is to be started for them.
struct Job {
  SourceId source = 0;
  ReaderId reader = 0;
  Lane lane = Lane::main;  // a helper works on one job of each at a time
  std::vector<Call> calls;
};

struct StepBegun {
  std::string name;
};

struct DevicesExpected {
  std::vector<Device> devices;
};

struct Discovered {
  Discovery discovery;
  bool has_failed = false;  // so its list of devices says nothing
};

struct ProbeRead {
  ProbeId probe;
  std::uint64_t instance = 0;  // a hash of the device's
  Instant finished;
  State state = State::lost;
  Depth depth = Depth::full;
  std::optional<Seconds> autosuspend_delay;
  Reading reading;
};

struct TrialEnded {
  bool passed = false;
};

// The reader's process has ended, or could not start.
struct HelperDied {
  std::string how;
  bool was_idle = false;  // it never got the job
};

struct Event {
  std::variant<StepBegun, DevicesExpected, Discovered, ProbeRead, TrialEnded, HelperDied> what;
  std::optional<double> helper_bytes;  // its resident memory
  SourceId source = 0;
  ReaderId reader = 0;
};

}  // namespace gputally
