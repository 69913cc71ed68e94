#include "collectors/nvml/xid.h"

namespace gputally::nvml {

// increase() cannot see a series' first value, so the codes that people alert on start at 0.
void XidTally::start_counting() {
  if (!codes_.empty()) return;
  for (const unsigned code :
       {13U, 31U, 43U, 45U, 48U, 62U, 63U, 64U, 74U, 79U, 92U, 94U, 95U, 119U, 120U})
    codes_[code];
}

void XidTally::add(std::uint64_t code) {
  constexpr std::uint64_t unknown_code = 999;
  Seen& seen = codes_[std::min(code, unknown_code)];
  ++seen.times;
  seen.last_unix_seconds = unix_seconds();
}

void XidTally::report(Reading& out) const {
  for (const auto& [code, seen] : codes_) {
    const auto label = std::to_string(code);
    out.count("gpu_xid_errors_total", {label}, seen.times);
    out.gauge("gpu_xid_last_timestamp_seconds", {label}, seen.last_unix_seconds);
  }
}

XidListener::XidListener(Calls& calls) : api_(calls.api) {
  if (api_.create_events(&events_) != Status::success) events_ = nullptr;
  is_registered_ = events_ != nullptr && api_.wait_for_event &&
                   calls.run("XID events", api_.register_events, calls.device, xid_event, events_);
}

XidListener::~XidListener() {
  if (events_ != nullptr) api_.free_events(events_);
}

void XidListener::drain(XidTally& tally) const {
  if (!is_registered_) return;
  tally.start_counting();
  constexpr int most_per_reading = 1000;  // a storm must not make the read overdue
  EventData event{};
  for (int i = 0;
       i < most_per_reading && api_.wait_for_event(events_, &event, 0) == Status::success; ++i) {
    if (event.type == xid_event) tally.add(event.data);
  }
}

}  // namespace gputally::nvml
