// Why a value is missing. The log, doctor, the status page and gputally_missing_info all use this.
#pragma once

#include <string>
#include <string_view>
#include <system_error>

namespace gputally {

// What kind of value it is.
enum class Quantity {
  all,  // of a probe or of a source
  busy_time,
  memory,
  temperature,
  power,
  clocks,
  fans,
  throttling,
  memory_errors,
  pcie_link,
  workloads,
  other,
};

enum class Cause {
  unsupported,
  denied,
  failed,
  garbled,
  overdue,  // the call has not returned in time
  crashed,  // the call ended its helper
  asleep,
  ambiguous,  // several could own it, with no evidence to tell
  no_library,
  no_driver,
  version_mismatch,
  no_host_pid_namespace,
};

std::string_view cause_name(Cause cause);
Cause cause_of(std::error_code error);

struct Missing {
  Quantity quantity = Quantity::other;
  std::string what;  // a file or a call, in a few words
  Cause cause = Cause::failed;
  std::string detail;   // the system's words
  std::string cure;     // where the cause alone does not tell it
  std::string example;  // it may name a pod or a job, so a report for others leaves it out

  // Whether a call did not come back, as against one that answered with an error.
  bool is_unanswered() const { return cause == Cause::overdue || cause == Cause::crashed; }
  std::string detail_with_example() const {
    return example.empty() ? detail : detail + " (" + example + ")";
  }
  std::string sentence() const;
  bool operator==(const Missing&) const = default;
};

}  // namespace gputally
