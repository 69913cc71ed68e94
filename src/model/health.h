// The faults that a driver reports, and the verdict on a GPU's health.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "host/time.h"

namespace gputally {

// The first four are counted, and the rest are changes of state.
enum class Incident {
  xid,
  switch_xid,   // of an NVSwitch
  hang,         // a job ran past the driver's timeout
  reset,        // the driver began to reset the GPU
  needs_reset,  // it has given the GPU up, until it is reset or bound again
  needs_reboot,
  worn_memory,
  recovered,      // a reset has worked, or the driver has taken the GPU anew
  driver_loaded,  // NVIDIA's, for all of its GPUs and switches
};

struct GpuFault {
  std::string address;
  Incident incident = Incident::xid;
  unsigned code = 0;
  bool is_fatal = false;  // where the line says
  bool is_nvidias = false;
  Instant time;
  double unix_time = 0;
  bool is_old = false;  // from before gputally started
};

enum class Level { ok, degraded, failed };
enum class Action { none, restart_job, reset, reboot, service };

constexpr std::string_view level_name(Level level) {
  return std::array{"ok", "degraded", "failed"}.at(static_cast<std::size_t>(level));
}

constexpr std::string_view action_name(Action action) {
  return std::array{"none", "restart_job", "reset", "reboot", "service"}.at(
      static_cast<std::size_t>(action));
}

// One row of the table of rules.
struct HealthRule {
  std::string_view reason;
  Level level = Level::ok;
  Action action = Action::none;
  std::string_view meaning;
  std::string_view clears;
};

struct Problem {
  const HealthRule* rule = nullptr;
  std::string detail;  // such as "XID 79"; never text from outside

  // "fatal_xid (XID 79)"
  std::string title() const {
    return std::string(rule->reason) + (detail.empty() ? "" : " (" + detail + ")");
  }
  std::string brief() const {
    return title() + ", action " + std::string(action_name(rule->action));
  }
  // "lost: The GPU does not answer. Action: reboot."
  std::string sentence() const {
    return title() + ": " + std::string(rule->meaning) +
           " Action: " + std::string(action_name(rule->action)) + ".";
  }
};

}  // namespace gputally
