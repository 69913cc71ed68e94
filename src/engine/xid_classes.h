// What each of NVIDIA's XIDs asks for, after NVIDIA's catalogue of October 2025.
#pragma once

#include <vector>

namespace gputally {

enum class XidClass { notice, program, suspect, reset, reboot, service };

// `is_fatal` is what the log's line says, which decides for NVLink 5's codes.
XidClass class_of_xid(unsigned code, bool is_fatal);

// Those that are always of this class; none for a notice, which is every other code.
const std::vector<unsigned>& xids_of(XidClass kind);

// Whether an NVSwitch's code takes down all that is behind the switch.
bool stops_switch(unsigned code);

}  // namespace gputally
