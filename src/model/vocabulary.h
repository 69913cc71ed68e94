// Label values that mean the same for every vendor.
#pragma once

#include <string_view>

namespace gputally {

namespace engine {
inline constexpr std::string_view render = "render";
inline constexpr std::string_view compute = "compute";
inline constexpr std::string_view copy = "copy";
inline constexpr std::string_view video = "video";  // decodes and encodes
inline constexpr std::string_view decode = "decode";
inline constexpr std::string_view encode = "encode";
inline constexpr std::string_view enhance = "enhance";
inline constexpr std::string_view jpeg = "jpeg";
inline constexpr std::string_view optical_flow = "optical_flow";
inline constexpr std::string_view tiler = "tiler";
}  // namespace engine

namespace throttle {
inline constexpr std::string_view power = "power";
inline constexpr std::string_view current = "current";
inline constexpr std::string_view thermal = "thermal";
inline constexpr std::string_view brake = "brake";      // a signal from the power supply
inline constexpr std::string_view sync = "sync";        // to keep pace with other GPUs
inline constexpr std::string_view setting = "setting";  // clocks that someone has set
inline constexpr std::string_view other = "other";
}  // namespace throttle

namespace severity {
inline constexpr std::string_view correctable = "correctable";
inline constexpr std::string_view uncorrectable = "uncorrectable";
inline constexpr std::string_view deferred = "deferred";
}  // namespace severity

}  // namespace gputally
