#include "host/runtime_power.h"

#include "host/text.h"

namespace gputally {

RuntimePower::RuntimePower(const Path& device, Seconds usual_delay)
    : status_(device / "power/runtime_status"),
      control_(device / "power/control"),
      delay_ms_(device / "power/autosuspend_delay_ms"),
      usual_delay_(usual_delay) {}

PowerState RuntimePower::read() {
  const auto contents = status_.read();
  const auto status = trim(contents.bytes);
  if (status == "error") return {.suspended = true, .has_failed = true};
  if (status == "suspended" || status == "suspending" || status == "resuming")
    return {.suspended = true};
  if (status == "unsupported" || trim(control_.read().bytes) != "auto") return {};

  const auto delay_ms = parse_integer<int>(delay_ms_.read().bytes);
  if (!delay_ms) return {.autosuspend_delay = usual_delay_};
  if (*delay_ms < 0) return {};  // the kernel's way to say "never"
  return {.autosuspend_delay = std::chrono::milliseconds(*delay_ms)};
}

}  // namespace gputally
