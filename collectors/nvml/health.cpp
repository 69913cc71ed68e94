#include "collectors/nvml/health.h"

#include "model/vocabulary.h"

namespace gputally::nvml {
namespace {

void inspect_ecc(Calls& calls, Metric metric, EccSpan span) {
  for (const auto& [kind, type] : {std::pair{severity::correctable, EccType::corrected},
                                   {severity::uncorrectable, EccType::uncorrected}}) {
    calls.out.count(metric, {kind},
                    calls.get<std::uint64_t>(subject::ecc, calls.api.ecc_errors, type, span));
  }
}

void inspect_ecc_mode(Calls& calls) {
  std::array<Calls::Field, 2> modes{{{FieldId::ecc_mode}, {FieldId::next_ecc_mode}}};
  calls.fill("ECC mode", modes);
  calls.out.gauge("gpu_memory_ecc_enabled", {"now"}, divided(modes[0].value, 1));
  calls.out.gauge("gpu_memory_ecc_enabled", {"after_reboot"}, divided(modes[1].value, 1));
}

// The call refuses under MIG, where the fields may still answer.
void inspect_remapped_rows(Calls& calls) {
  std::array<Calls::Field, 4> fields{{{FieldId::rows_remapped_correctable},
                                      {FieldId::rows_remapped_uncorrectable},
                                      {FieldId::row_remap_pending},
                                      {FieldId::row_remap_failed}}};
  std::array<unsigned, 4> values{};
  if (calls.run("remapped rows", calls.api.remapped_rows, calls.device, values.data(), &values[1],
                &values[2], &values[3])) {
    for (std::size_t i = 0; i < fields.size(); ++i)
      fields.at(i).value = calls.checked(values.at(i));
  } else if (calls.was_unsupported()) {
    calls.fill("remapped rows", fields);
  }
  const auto& [correctable, uncorrectable, pending, failed] = fields;
  calls.out.count("gpu_memory_remapped_rows_total", {severity::correctable}, correctable.value);
  calls.out.count("gpu_memory_remapped_rows_total", {severity::uncorrectable}, uncorrectable.value);
  calls.out.gauge("gpu_memory_row_remap_pending", {}, divided(pending.value, 1));
  calls.out.gauge("gpu_memory_row_remap_failed", {}, divided(failed.value, 1));

  SpareRows banks{};
  if (!calls.run("remapped rows", calls.api.spare_rows, calls.device, &banks)) return;
  for (const auto& [spare, count] : {std::pair{"all", banks.max},
                                     {"most", banks.high},
                                     {"some", banks.partial},
                                     {"few", banks.low},
                                     {"none", banks.none}}) {
    calls.out.gauge("gpu_memory_banks", {spare}, divided(calls.checked(count), 1));
  }
}

void inspect_repairs(Calls& calls) {
  Reading& out = calls.out;
  SramErrors sram{.version = versioned<SramErrors>(1)};
  if (calls.run(subject::sram, calls.api.sram_errors, calls.device, &sram))
    out.gauge("gpu_memory_sram_threshold_exceeded", {}, sram.threshold_exceeded);
  Repairs repairs{.version = versioned<Repairs>(1)};
  if (calls.run("repairs", calls.api.repairs, calls.device, &repairs)) {
    out.gauge("gpu_repair_pending", {"memory_channel"}, repairs.channel);
    out.gauge("gpu_repair_pending", {"tpc"}, repairs.tpc);
  }
  out.gauge("gpu_memory_unrepairable", {},
            divided(calls.get("repairs", calls.api.unrepairable), 1));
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

void inspect_wear(Calls& calls) {
  inspect_ecc(calls, "gpu_memory_lifetime_errors_total", EccSpan::lifetime);
  inspect_ecc_mode(calls);
  inspect_remapped_rows(calls);
  inspect_retired_pages(calls);
  inspect_repairs(calls);
}

void inspect_health(Calls& calls) {
  inspect_ecc(calls, "gpu_memory_errors_total", EccSpan::since_load);
  constexpr std::array<std::string_view, 6> actions{"none",      "reset",           "reboot",
                                                    "drain_p2p", "drain_and_reset", "recover_imex"};
  if (const auto action = calls.field("recovery action", FieldId::recovery_action)) {
    calls.out.gauge("gpu_recovery_action_info",
                    {*action < actions.size() ? actions[*action] : "other"}, 1);
  }
}

}  // namespace gputally::nvml
