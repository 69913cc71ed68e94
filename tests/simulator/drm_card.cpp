#include "tests/simulator/drm_card.h"

#include <fmt/format.h>

namespace gputally::simulator {

DrmDriver::DrmDriver(Host& simulated, std::string name, Sleep sleep, double autosuspend_delay)
    : host(simulated),
      name_(std::move(name)),
      sleep_(sleep),
      autosuspend_delay_(autosuspend_delay) {}

std::string DrmDriver::address(std::size_t card) {
  return fmt::format("0000:{:02x}:00.0", 3 + card);
}

void DrmDriver::plug(std::size_t card, const std::string& id) {
  const Path node = device(card) / fmt::format("drm/card{}", card);
  host.tree.write(
      device(card),
      {{"uevent",
        fmt::format("DRIVER={}\nPCI_ID={}\nPCI_SLOT_NAME={}\n", name_, id, address(card))},
       {fmt::format("drm/renderD{}/dev", 128 + card), ""},
       {"power/control", sleep_ == Sleep::never ? "on" : "auto"},
       {"power/autosuspend_delay_ms", fmt::format("{:.0f}", 1e3 * autosuspend_delay_)}});
  host.tree.link(node / "device", device(card));
  host.tree.link("sys/class/drm" / node.filename(), node);
  host.make_live_file(device(card) / "power/runtime_status",
                      [this] { return is_suspended() ? "suspended" : "active"; });
}

void DrmDriver::make_sensor(const Path& file, std::function<double()> value) {
  host.make_live_file(file, [this, value = std::move(value)] {
    touch();
    return fmt::format("{:.0f}\n", value());
  });
}

bool DrmDriver::is_suspended() const {
  return sleep_ == Sleep::suspends && host.now - touched_at_ > autosuspend_delay_;
}

void DrmDriver::pass(Span span) {
  if (host.truth.of_card[0].share_in(span) > 1e-6 || is_held_awake()) touch();
  if (is_suspended()) suspended_seconds += span.to - span.from;
}

void DrmDriver::open(std::size_t program) {
  touch();
  const Program& one = host.truth.programs[program];
  if (one.is_hidden) return;
  host.tree.link(Host::folder_of(program) / "fd/3",
                 fmt::format("/dev/dri/renderD{}", 128 + one.card));
  host.make_live_file(Host::folder_of(program) / "fdinfo/3", [this, program, &one] {
    return fmt::format("drm-driver:\t{}\ndrm-pdev:\t{}\ndrm-client-id:\t{}\n{}", name_,
                       address(one.card), program, fdinfo(program));
  });
}

}  // namespace gputally::simulator
