// The one table of what makes a GPU unwell.
#pragma once

#include <span>

#include "engine/chart.h"

namespace gputally {

// Empty if all is well; else a detail, which may be "".
using Finding = std::optional<std::string>;

struct TestedRule : HealthRule {
  Finding (*test)(const Patient&) = nullptr;
};

std::span<const TestedRule> health_rules();

// The one rule that is about the host.
inline constexpr HealthRule missing_gpus_rule{
    "missing", Level::failed, Action::service,
    "The machine has fewer GPUs than --health.expected-gpus.", "They are found."};

}  // namespace gputally
