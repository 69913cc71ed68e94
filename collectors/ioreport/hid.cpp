#include "collectors/ioreport/hid.h"

#include <array>

namespace gputally::ioreport {

HidSensors::HidSensors(const System& system)
    : cf_(system.cf), hid_(system.iokit), client_(cf_, hid_.make_client(nullptr)) {
  if (!client_) throw std::runtime_error("the HID event system refused a client");
  const std::array keys{make_string(cf_, "PrimaryUsagePage"), make_string(cf_, "PrimaryUsage")};
  const std::array temperature_sensors{make_number(cf_, 0xff00), make_number(cf_, 5)};
  std::array key_refs{keys[0].ref(), keys[1].ref()};
  std::array value_refs{temperature_sensors[0].ref(), temperature_sensors[1].ref()};
  const Owned filter(cf_, cf_.make_dictionary(nullptr, key_refs.data(), value_refs.data(), 2,
                                              cf_.key_callbacks, cf_.value_callbacks));
  hid_.set_matching(client_.ref(), filter.ref());
}

std::vector<double> HidSensors::gpu_celsius() const {
  constexpr int temperature_event = 15;
  std::vector<double> values;
  const Owned services(cf_, hid_.services(client_.ref()));
  for (const Value service : services.items()) {
    const auto name =
        Owned(cf_, hid_.property(service.ref(), make_string(cf_, "Product").ref())).text();
    if (!name.starts_with("GPU MTR Temp Sensor") &&
        !(name.starts_with("PMU TP") && name.ends_with('g')))
      continue;
    const Owned event(cf_, hid_.event(service.ref(), temperature_event, 0, 0));
    if (event) values.push_back(hid_.float_value(event.ref(), temperature_event << 16U));
  }
  return values;
}

}  // namespace gputally::ioreport
