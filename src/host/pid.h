// A process's number.
#pragma once

#include <cstdint>
#include <string>

namespace gputally {

enum class Pid : std::uint32_t {};

inline std::string to_string(Pid pid) { return std::to_string(static_cast<std::uint32_t>(pid)); }

}  // namespace gputally
