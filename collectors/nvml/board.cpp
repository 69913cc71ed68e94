#include "collectors/nvml/board.h"

#include <algorithm>
#include <cstring>

namespace gputally::nvml {
namespace {

template <std::size_t Size>
std::string text_of(const std::array<char, Size>& bytes) {
  return {bytes.data(), ::strnlen(bytes.data(), Size)};
}

void read_board(Calls& calls) {
  const Api& api = calls.api;
  const auto text = [&](const Get<char*, unsigned>& function) {
    return calls.text(subject::board, function, calls.device);
  };
  const auto number = [&](const Get<unsigned*>& function) {
    const auto value = calls.get(subject::board, function);
    return value ? std::to_string(*value) : "";
  };
  std::array<char, 128> gsp{};
  calls.run(subject::board, api.gsp_version, calls.device, gsp.data());
  const std::array<std::string, 8> values{
      text(api.serial), text(api.part_number), text(api.vbios_version),  text(api.inforom_version),
      text_of(gsp),     number(api.module_id), number(api.minor_number), number(api.numa_node)};
  const auto& [serial, part, vbios, inforom, firmware, module, minor, numa_node] = values;
  if (std::any_of(values.begin(), values.end(), [](const auto& value) { return !value.empty(); }))
    calls.out.gauge("gpu_board_info",
                    {serial, part, vbios, inforom, firmware, module, minor, numa_node}, 1);

  Platform place{.version = versioned<Platform>(2)};
  if (!calls.run(subject::board, api.platform, calls.device, &place) || place.chassis[0] == '\0')
    return;
  calls.out.gauge("gpu_rack_info",
                  {text_of(place.chassis), std::to_string(place.slot), std::to_string(place.tray),
                   std::to_string(place.host)},
                  1);
}

std::optional<double> unix_seconds_of(const LicenseExpiry& expiry) {
  using namespace std::chrono;
  constexpr unsigned dated = 2;
  const year_month_day date{year(static_cast<int>(expiry.year)), month(expiry.month),
                            day(expiry.day)};
  if (expiry.status != dated || !date.ok()) return std::nullopt;
  const auto time =
      sys_days(date) + hours(expiry.hour) + minutes(expiry.minute) + seconds(expiry.second);
  return Seconds(time.time_since_epoch()).count();
}

void read_licenses(Calls& calls) {
  Licenses all{};
  if (!calls.run("vGPU licences", calls.api.licenses, calls.device, &all) || all.is_supported == 0)
    return;
  for (const License& license :
       std::span(all.features).first(std::min<std::size_t>(all.count, all.features.size()))) {
    if (license.is_enabled == 0) continue;
    const auto product = text_of(license.product);
    calls.out.gauge("gpu_license_held", {product}, license.is_held != 0);
    calls.out.gauge("gpu_license_expiry_timestamp_seconds", {product},
                    unix_seconds_of(license.expiry));
  }
}

}  // namespace

void Board::inspect(Calls& calls) {
  identity_.give(calls.out, [&] { read_board(calls); });
  licenses_.give(calls.out, [&] { read_licenses(calls); });
  if (calls.out.time >= next_inforom_check_) check_inforom(calls);
  calls.out.gauge("gpu_inforom_corrupt", {}, is_inforom_corrupt_);
}

// It reads the flash, which is slow under load and holds the driver's lock, so it waits for a lull.
void Board::check_inforom(Calls& calls) {
  next_inforom_check_ = after(calls.out.time, Seconds{60});
  Utilization percent{};
  if (calls.api.utilization(calls.device, &percent) != Status::success || percent.gpu > 0) return;
  next_inforom_check_ = after(calls.out.time, std::chrono::hours(24));
  const bool is_sound = calls.run(subject::board, calls.api.validate_inforom, calls.device);
  is_inforom_corrupt_.reset();
  if (is_sound || calls.status() == Status::corrupted_inforom) is_inforom_corrupt_ = !is_sound;
}

}  // namespace gputally::nvml
