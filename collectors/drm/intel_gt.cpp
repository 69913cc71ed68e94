#include "collectors/drm/intel_gt.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "host/text.h"
#include "model/vocabulary.h"

namespace gputally::drm {
namespace {

std::string_view common_reason(std::string_view name) {
  if (name.starts_with("pl") || name.starts_with("psys")) return throttle::power;
  if (contains(name, "therm") || name == "prochot" || name == "ratl") return throttle::thermal;
  if (name == "vr_tdc" || name == "iccmax") return throttle::current;
  return throttle::other;
}

std::vector<Gt::ThrottleFlag> find_flags(const Path& folder, std::string_view prefix) {
  std::vector<Gt::ThrottleFlag> flags;
  for (const auto& name : list_names(folder)) {
    if (!name.starts_with(prefix) || name.ends_with("_status")) continue;
    flags.push_back(
        {common_reason(name.substr(prefix.size())), {folder, name, Quantity::throttling}});
  }
  return flags;
}

// Kernels before 5.19 have one GT, whose files are in the card's folder.
Gt describe_i915(unsigned number, const Path& folder, const std::string& clock_prefix,
                 const Path& sleep_folder) {
  const bool can_sleep = read_text(sleep_folder / "rc6_enable") != "0";
  return {
      .number = number,
      .is_media = number > 0,
      .actual_mhz = {folder, clock_prefix + "act_freq_mhz", Quantity::clocks},
      .max_mhz = {folder, clock_prefix + "RP0_freq_mhz", Quantity::clocks},
      .sleep_ms = can_sleep ? Sensor(sleep_folder, "rc6_residency_ms", Quantity::other) : Sensor(),
      .sleep_rule = {.per_unit = 1e3, .drop = Drop::wrap, .bits = 32},
      .throttle_flags = find_flags(folder, "throttle_reason_")};
}

Gt describe_xe(unsigned number, const Path& folder) {
  const auto name = read_text(folder / "gtidle/name");  // "gt0-rc" or "gt1-mc"
  return {.number = number,
          .is_media = name.ends_with("-mc") || (!name.ends_with("-rc") && number > 0),
          .actual_mhz = {folder, "freq0/act_freq", Quantity::clocks},
          .max_mhz = {folder, "freq0/rp0_freq", Quantity::clocks},
          .sleep_ms = {folder, "gtidle/idle_residency_ms", Quantity::other},
          .sleep_rule = {.per_unit = 1e3},
          .throttle_flags = find_flags(folder / "freq0/throttle", "reason_")};
}

}  // namespace

std::vector<Gt> find_gts(const Card& card) {
  std::vector<Gt> gts;
  if (card.driver == "xe") {
    for (const auto tile : list_numbered(card.device, "tile")) {
      const Path folder = card.device / fmt::format("tile{}", tile);
      for (const auto number : list_numbered(folder, "gt")) {
        gts.push_back(describe_xe(number, folder / fmt::format("gt{}", number)));
      }
    }
    return gts;
  }
  for (const auto number : list_numbered(card.node / "gt", "gt")) {
    const Path folder = card.node / fmt::format("gt/gt{}", number);
    gts.push_back(describe_i915(number, folder, "rps_", folder));
  }
  if (gts.empty()) gts.push_back(describe_i915(0, card.node, "gt_", card.node / "power"));
  return gts;
}

std::optional<double> sample_gts(std::vector<Gt>& gts, Pass& pass) {
  std::optional<double> awake_seconds;
  for (auto& gt : gts) {
    const auto sleep_ms = gt.sleep_ms.count(pass);
    const auto before = std::exchange(gt.last_sleep_ms, std::nullopt);
    if (sleep_ms) gt.last_sleep_ms = {pass.out.time, *sleep_ms};
    if (before && sleep_ms >= before->second && pass.out.elapsed) {
      const double slept = static_cast<double>(*sleep_ms - before->second) / 1e3;
      awake_seconds = std::max(awake_seconds.value_or(0),
                               Seconds(pass.out.time - before->first).count() - slept);
    }
    pass.out.counter("gpu_sleep_residency_seconds_total",
                     {gt.is_media ? "mc6" : "rc6", std::to_string(gt.number)}, sleep_ms,
                     gt.sleep_rule);
    for (auto& [reason, file] : gt.throttle_flags) {
      pass.out.level("gpu_throttled_seconds_total", {reason}, file.divided(pass, 1));
    }
  }
  return awake_seconds;
}

// Where several tiles have a GT of one kind, the fastest stands for them.
void inspect_gts(std::vector<Gt>& gts, Pass& pass) {
  for (const bool media : {false, true}) {
    std::optional<double> actual;
    std::optional<double> max;
    for (auto& gt : gts) {
      if (gt.is_media != media) continue;
      actual = std::max(actual, gt.actual_mhz.multiplied(pass, 1e6));
      max = std::max(max, gt.max_mhz.multiplied(pass, 1e6));
    }
    pass.out.gauge("gpu_clock_hertz", {media ? "video" : "core"}, actual);
    pass.out.gauge("gpu_clock_max_hertz", {media ? "video" : "core"}, max);
  }
}

}  // namespace gputally::drm
