#include "outputs/prometheus/reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"
#include "model/catalogue.h"

namespace gputally {
namespace {

std::string further_labels(const Family& family) {
  if (family.origin == Origin::none) return {};
  if (family.origin == Origin::holder) return ", [holder labels](allocations.md#labels)";
  return fmt::format("{}{}[workload labels](workloads.md#labels)",
                     family.labels.empty() ? "" : ", ",
                     family.origin == Origin::process ? "pid, main, " : "");
}

std::string describe(const Family& family) {
  if (family.range.max == possible::any.max) return {};
  if (family.type() == Type::counter) return fmt::format("up to {:g} a second", family.range.max);
  return fmt::format("{:g} to {:g}", family.range.min, family.range.max);
}

}  // namespace

std::string metrics_reference() {
  std::string text =
      "# Metrics\n\n"
      "This page is the output of `gputally metrics`. [values.md](values.md) explains the labels\n"
      "and how the values are obtained. A value outside the possible range is dropped and "
      "counted.\n\n"
      "| Name | Type | Labels | Meaning | Possible |\n"
      "|---|---|---|---|---|\n";
  for (const Family& family : catalogue) {
    text += fmt::format("| `{}` | {} | {}{} | {} | {} |\n", family.name, type_name(family.type()),
                        fmt::join(split(family.labels, ","), ", "), further_labels(family),
                        family.help, describe(family));
  }
  return text;
}

}  // namespace gputally
