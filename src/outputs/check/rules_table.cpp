#include "outputs/check/rules_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/health_rules.h"

namespace gputally {

std::string health_rules_table() {
  std::string text =
      "| Reason | Level | Action | Meaning | It clears when |\n|---|---|---|---|---|\n";
  const auto add = [&](const HealthRule& rule) {
    text += fmt::format("| `{}` | {} | `{}` | {} | {} |\n", rule.reason, level_name(rule.level),
                        action_name(rule.action), rule.meaning, rule.clears);
  };
  add(missing_gpus_rule);
  for (const HealthRule& rule : health_rules()) add(rule);
  text += "\n| Reason | XIDs |\n|---|---|\n";
  for (const auto& [name, kind] : {std::pair{"service", XidClass::service},
                                   {"reboot", XidClass::reboot},
                                   {"reset", XidClass::reset},
                                   {"suspect", XidClass::suspect},
                                   {"program", XidClass::program}})
    text += fmt::format("| `xid_{}` | {} |\n", name, fmt::join(xids_of(kind), ", "));
  return text;
}

}  // namespace gputally
