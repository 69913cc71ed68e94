#include "collectors/drm/amd_link.h"

#include "collectors/drm/dpm_table.h"

namespace gputally::drm {

AmdLink::AmdLink(const Card& card)
    : function_(card.device), levels_(card.device, "pp_dpm_pcie", Quantity::pcie_link) {
  if (const auto port = find_upstream_port(card); !port.empty()) upstream_port_.emplace(port);
}

void AmdLink::inspect(Pass& pass, const std::optional<GpuMetrics>& table) {
  if (upstream_port_) return upstream_port_->inspect(pass);
  if (table && table->is_apu()) return;  // its link is inside the chip

  Link slot;
  if (table)
    slot = make_link(table->divided(Field::link_speed, 10), table->divided(Field::link_width, 1));
  if (!slot.generation) {
    const auto levels = levels_.bytes(pass);
    if (levels) {
      slot = parse_link_table(*levels);  // an APU's table is empty
    } else if (levels_.is_unsupported() && !table) {
      return function_.inspect(pass);
    }
  }
  // The function may be behind a hidden switch. Its maximum counts only if it sees the same link.
  if (!function_sees_slot_)
    function_sees_slot_ = slot.generation && function_.current(pass) == slot;
  report_link(pass.out, slot, function_sees_slot_ ? function_.best(pass) : Link{});
}

}  // namespace gputally::drm
