// Processes choose their names, and drivers log those. So each form is matched from the start.

#include "collectors/kmsg/lines.h"

#include <algorithm>
#include <optional>

#include "host/text.h"

namespace gputally::kmsg {
namespace {

using Faults = std::vector<GpuFault>;

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<unsigned> take_number(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return parse_integer<unsigned>(digits);
}

// "0000:3b:00.0". XIDs leave out the function. Empty if there is none.
std::string take_address(std::string_view& text) {
  const auto word = text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF:."));
  auto address = to_lower(word.ends_with(':') ? word.substr(0, word.size() - 1) : word);
  const std::size_t length = address.size();
  if (!contains(address, ".")) address += ".0";
  const std::size_t size = address.size();
  if (size < 12 || size > 16 || address[size - 2] != '.' || address[size - 5] != ':' ||
      address[size - 8] != ':')
    return {};
  text.remove_prefix(length);
  return address;
}

Faults of_nvidia(std::string address, Incident incident, unsigned code = 0, bool is_fatal = false) {
  return {{.address = std::move(address),
           .incident = incident,
           .code = code,
           .is_fatal = is_fatal,
           .is_nvidias = true}};
}

bool is_effect(std::string_view text) {
  return text.substr(0, text.find_last_not_of("0123456789") + 1)
      .ends_with(" caused by previous Xid ");
}

// "PCI:0000:9b:00 GPU-I:05): 119, pid=..."
Faults parse_xid(std::string_view text) {
  skip(text, "PCI:");
  const auto address = take_address(text);
  take_piece(text, ')');
  const auto code = skip(text, ": ") ? take_number(text) : std::nullopt;
  if (address.empty() || !code || *code > 999 || is_effect(text)) return {};
  const bool is_fatal = contains(text, " Fatal ") && !contains(text, " Nonfatal ");
  auto faults = of_nvidia(address, Incident::xid, *code, is_fatal);
  const auto change = text.rfind(" to 0x");
  if (*code != 154 || change == std::string_view::npos) return faults;
  const auto action = text.substr(change + 6, 2);
  if (action == "0 ") faults.push_back(of_nvidia(address, Incident::recovered).front());
  if (action == "1 " || action == "4 ")
    faults.push_back(of_nvidia(address, Incident::needs_reset).front());
  if (action == "2 ") faults.push_back(of_nvidia(address, Incident::needs_reboot).front());
  return faults;
}

Faults parse_nvrm(std::string_view text) {
  if (skip(text, "Xid (")) return parse_xid(text);
  if (text.starts_with("loading NVIDIA UNIX ")) return of_nvidia({}, Incident::driver_loaded);
  if (!skip(text, "GPU ")) return {};
  const auto address = take_address(text);
  if (address.empty() || !text.starts_with(": GPU has fallen off the bus")) return {};
  return of_nvidia(address, Incident::xid, 79);
}

// "0: SXid (PCI:0000:00:00.0): 20034, Fatal, Link 30 ..."
Faults parse_switch(std::string_view text) {
  if (!take_number(text) || !skip(text, ": SXid (PCI:")) return {};
  const auto address = take_address(text);
  const auto code = skip(text, "): ") ? take_number(text) : std::nullopt;
  if (address.empty() || !code || *code > 99999) return {};
  return of_nvidia(address, Incident::switch_xid, *code, text.starts_with(", Fatal"));
}

std::optional<Incident> amdgpu_incident(std::string_view text) {
  if (skip(text, "ring ")) {
    take_piece(text, ' ');
    return text.starts_with("timeout, ") ? std::optional(Incident::hang) : std::nullopt;
  }
  if (text.starts_with("GPU reset begin!")) return Incident::reset;
  if (text.starts_with("GPU Recovery Failed") || text.starts_with("device lost from bus"))
    return Incident::needs_reboot;
  if (text.starts_with("device wedged, needs recovery")) return Incident::needs_reset;
  if ((text.starts_with("Saved bad pages ") && contains(text, " reaches threshold")) ||
      (text.starts_with("RAS records:") && contains(text, " exceed threshold")))
    return Incident::worn_memory;
  const bool is_reset = skip(text, "GPU reset(");
  const auto number = take_number(text);
  if (is_reset && text.starts_with(") succeeded")) return Incident::recovered;
  if (is_reset && text.starts_with(") failed")) return Incident::needs_reboot;
  if (number > 0U && text.starts_with(" new uncorrectable hardware errors detected"))
    return Incident::needs_reset;
  return std::nullopt;
}

std::optional<Incident> i915_incident(std::string_view text) {
  // The only line that begins with a process's name.
  if (text.ends_with(" context reset due to GPU hang") || text.starts_with("GPU HANG: ecode "))
    return Incident::hang;
  if (text.starts_with("Resetting chip for ")) return Incident::reset;
  if (text.starts_with("Failed to reset chip") ||
      text.starts_with("Failed to initialize GPU, declaring it wedged"))
    return Incident::needs_reboot;
  if (!skip(text, "Resetting ")) return std::nullopt;
  take_piece(text, ' ');
  return text.starts_with("for ") ? std::optional(Incident::hang) : std::nullopt;
}

std::optional<Incident> xe_incident(std::string_view text) {
  if (text.starts_with("Engine reset: ") || text.starts_with("Timedout job: "))
    return Incident::hang;
  if (text == "reset started") return Incident::reset;
  if (text.starts_with("reset failed (") || text.starts_with("CRITICAL: Xe has declared device "))
    return Incident::needs_reset;
  return std::nullopt;
}

void skip_prefixes(std::string_view& text) {
  for (const auto* prefix : {"amdgpu: ", "[drm] ", "*ERROR* "}) skip(text, prefix);
  for (const auto* part : {"Tile", "GT"}) {
    auto rest = text;
    if (skip(rest, part) && take_number(rest) && skip(rest, ": ")) text = rest;
  }
}

Faults parse_drm(std::string_view text) {
  // "[drm] Initialized xe 1.1.0 for 0000:03:00.0 on minor 0"
  if (skip(text, "[drm] Initialized ")) {
    text.remove_prefix(std::min(text.find(" for "), text.size()));
    const auto address = skip(text, " for ") ? take_address(text) : "";
    if (address.empty()) return {};
    return {{address, Incident::recovered}};
  }
  if (skip(text, "[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ")) {
    if (amdgpu_incident(text) != Incident::hang) return {};
    return {GpuFault{.incident = Incident::hang}};
  }
  const auto driver = take_piece(text, ' ');
  if (driver != "amdgpu" && driver != "i915" && driver != "xe") return {};
  const auto address = take_address(text);
  if (address.empty() || !skip(text, ": ")) return {};
  skip_prefixes(text);
  const auto incident = (driver == "amdgpu" ? amdgpu_incident
                         : driver == "xe"   ? xe_incident
                                            : i915_incident)(text);
  if (!incident) return {};
  return {{address, *incident}};
}

}  // namespace

// "priority,sequence,microseconds,flags;text". A program's record has a priority of 8 or more.
std::vector<GpuFault> parse_record(std::string_view record) {
  constexpr std::uint64_t latest_microseconds = std::uint64_t{1} << 52U;
  auto header = take_piece(record, ';');
  if (header.starts_with(' ') || parse_integer<unsigned>(take_piece(header, ',')).value_or(8) >= 8)
    return {};
  take_piece(header, ',');
  const auto microseconds = parse_integer<std::uint64_t>(take_piece(header, ','));
  if (!microseconds || *microseconds > latest_microseconds) return {};
  auto faults = skip(record, "NVRM: ")            ? parse_nvrm(record)
                : skip(record, "nvidia-nvswitch") ? parse_switch(record)
                                                  : parse_drm(record);
  for (GpuFault& fault : faults) fault.time = Instant{std::chrono::microseconds(*microseconds)};
  return faults;
}

}  // namespace gputally::kmsg
