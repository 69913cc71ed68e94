// The fake driver's script: the file $FAKE_NVML, read again when it is replaced. Each line is a key
// and its answer, such as "0.ClockInfo.2 2619". A key is the device ("0", "0/2" for a MIG slot, "*"
// for any GPU, "system"), the function and its arguments. "0.*" overrides every function of GPU 0.
// An answer is numbers, text, or one of "error CODE", "slow SECONDS ANSWER", "rate PER_SECOND",
// "leak BYTES ANSWER", "hang" (until the script changes), "stick" (for good), "segfault" and
// "abort". What has no key is not supported. With "system.Trace", each call is recorded.
#pragma once

#include <string>
#include <vector>

#include "collectors/nvml/abi.h"

namespace fake {

using gputally::nvml::Status;

struct Answer {
  Status status = Status::not_supported;
  std::string text;
  std::vector<std::uint64_t> numbers;
};

Answer ask(const std::string& device, const std::string& function);

// Appends a line to $FAKE_NVML.log.
void record(const std::string& line);

// How many lines of it are this one. It outlasts the process, as the kernel's state does.
std::size_t times_recorded(const std::string& line);

double seconds_now();

}  // namespace fake
