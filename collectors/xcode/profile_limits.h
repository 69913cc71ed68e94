// What a profile may hold. docs/limits.md states these.
#pragma once

#include <cstddef>
#include <stdexcept>

#include <fmt/format.h>

#include "model/reading.h"

namespace gputally::xcode {

inline constexpr std::size_t max_stream_data_mib = 256;
inline constexpr std::size_t max_export_mib = 16;
inline constexpr std::size_t max_export_encoders = 9000;  // so that a name and a cost always fit
inline constexpr std::size_t max_trace_mib = 1024;
inline constexpr std::size_t max_plist_objects = 2'000'000;
inline constexpr std::size_t max_plist_depth = 32;
inline constexpr std::size_t max_steps = 100'000'000;  // from one object to another
inline constexpr std::size_t max_steps_per_byte = 200;
inline constexpr std::size_t max_series_per_profile = 20'000;
inline constexpr std::size_t max_series = 100'000;
inline constexpr std::size_t max_name_bytes = 512;
inline constexpr std::size_t max_profiles = 1000;
inline constexpr std::size_t max_folder_entries = 200'000;
inline constexpr int max_folder_depth = 6;

// A profile is taken whole or not at all.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> reason, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(reason, std::forward<Arguments>(arguments)...));
}

inline void check_series(const Reading& out) {
  if (out.gauges.size() > max_series_per_profile)
    refuse("it would give over {} series", max_series_per_profile);
}

// C++ templates make kernel names of any length; the pipeline's id keeps them apart.
inline std::string_view shortened(std::string_view name) { return name.substr(0, max_name_bytes); }

}  // namespace gputally::xcode
