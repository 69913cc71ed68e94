#include "collectors/nvml/health.h"

#include "model/vocabulary.h"

namespace gputally::nvml {
namespace {

void inspect_ecc(Calls& calls) {
  for (const auto& [kind, type] : {std::pair{severity::correctable, EccType::corrected},
                                   {severity::uncorrectable, EccType::uncorrected}}) {
    calls.out.count(
        "gpu_memory_errors_total", {kind},
        calls.get<std::uint64_t>(subject::ecc, calls.api.ecc_errors, type, EccSpan::since_load));
    calls.out.count(
        "gpu_memory_lifetime_errors_total", {kind},
        calls.get<std::uint64_t>(subject::ecc, calls.api.ecc_errors, type, EccSpan::lifetime));
  }
}

void inspect_remapped_rows(Calls& calls) {
  unsigned correctable = 0;
  unsigned uncorrectable = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  if (!calls.run("remapped rows", calls.api.remapped_rows, calls.device, &correctable,
                 &uncorrectable, &pending, &failed))
    return;
  calls.out.count("gpu_memory_remapped_rows_total", {severity::correctable},
                  calls.checked(correctable));
  calls.out.count("gpu_memory_remapped_rows_total", {severity::uncorrectable},
                  calls.checked(uncorrectable));
  calls.out.gauge("gpu_memory_row_remap_pending", {}, pending);
  calls.out.gauge("gpu_memory_row_remap_failed", {}, failed);
}

void inspect_retired_pages(Calls& calls) {
  for (const auto& [kind, cause] : {std::pair{severity::correctable, RetirementCause::single_bit},
                                    {severity::uncorrectable, RetirementCause::double_bit}}) {
    unsigned pages = 0;  // with no room for addresses, the driver gives only their number
    const bool answered =
        calls.run("retired pages", calls.api.retired_pages, calls.device, cause, &pages, nullptr);
    if (answered || calls.status() == Status::insufficient_size) {
      calls.out.count("gpu_memory_retired_pages_total", {kind}, calls.checked(pages));
    }
  }
  calls.out.gauge("gpu_memory_page_retirement_pending", {},
                  divided(calls.get("retired pages", calls.api.retirement_pending), 1));
}

}  // namespace

void inspect_health(Calls& calls) {
  inspect_ecc(calls);
  inspect_remapped_rows(calls);
  inspect_retired_pages(calls);
  constexpr std::array<std::string_view, 5> actions{"none", "reset", "reboot", "drain_p2p",
                                                    "drain_and_reset"};
  if (const auto action = calls.field("recovery action", FieldId::recovery_action)) {
    calls.out.gauge("gpu_recovery_action_info",
                    {*action < actions.size() ? actions[*action] : "other"}, 1);
  }
}

}  // namespace gputally::nvml
