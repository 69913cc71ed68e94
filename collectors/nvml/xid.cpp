#include "collectors/nvml/xid.h"

namespace gputally::nvml {

XidListener::XidListener(Calls& calls) : api_(calls.api) {
  if (api_.create_events(&events_) != Status::success) events_ = nullptr;
  is_registered_ = events_ != nullptr && api_.wait_for_event &&
                   calls.run("XID events", api_.register_events, calls.device, xid_event, events_);
  if (!is_registered_) return;
  // increase() cannot see a series' first value, so the codes that people alert on start at 0.
  calls.out.expected_xids = {13, 31, 43, 45, 48, 62, 63, 64, 74, 79, 92, 94, 95, 119, 120};
}

XidListener::~XidListener() {
  if (events_ != nullptr) api_.free_events(events_);
}

void XidListener::drain(Reading& out) const {
  if (!is_registered_) return;
  constexpr std::uint64_t unknown_code = 999;
  constexpr int most_per_reading = 1000;  // a storm must not make the read overdue
  EventData event{};
  for (int i = 0;
       i < most_per_reading && api_.wait_for_event(events_, &event, 0) == Status::success; ++i) {
    if (event.type != xid_event) continue;
    out.xids.push_back({.code = static_cast<unsigned>(std::min(event.data, unknown_code)),
                        .time = out.time,
                        .unix_time = unix_seconds()});
  }
}

}  // namespace gputally::nvml
