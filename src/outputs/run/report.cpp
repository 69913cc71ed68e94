#include "outputs/run/report.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "host/text.h"
#include "outputs/summary/figures.h"

namespace gputally {
namespace {

using Figure = std::optional<double> GpuUse::*;

// Unknown if any part is.
std::optional<double> total(const std::vector<GpuUse>& gpus, Figure figure) {
  double sum = 0;
  for (const GpuUse& gpu : gpus) {
    if (!(gpu.*figure)) return std::nullopt;
    sum += *(gpu.*figure);
  }
  return gpus.empty() ? std::nullopt : std::optional(sum);
}

bool was_seen(const RunReport& report) {
  return std::any_of(report.gpus.begin(), report.gpus.end(),
                     [](const GpuUse& gpu) { return gpu.was_opened; });
}

std::vector<std::string> notes_on(const RunReport& report) {
  std::vector<std::string> notes;
  double outside = 0;
  for (const GpuUse& gpu : report.gpus) outside += gpu.outside_seconds();
  const auto busy = total(report.gpus, &GpuUse::busy_seconds);
  if (report.gpus.empty()) {
    notes.emplace_back("No GPU was found; \"gputally doctor\" says why.");
  } else if (outside > 0 && (busy == 0.0 || !was_seen(report))) {
    notes.push_back(fmt::format(
        "No work was seen in the command's own processes, but {:.2f} s was done outside them. "
        "Work that a command hands to a daemon, as \"docker run\" and \"ollama run\" do, is not "
        "counted.",
        outside));
  } else if (busy && !was_seen(report)) {
    notes.emplace_back("The command used no GPU.");
  }
  if (report.ending.has_left_processes)
    notes.emplace_back("Some of its processes are still running; their later work is not counted.");
  return notes;
}

std::string energy_text(std::optional<double> joules) {
  if (!joules) return "unknown";
  return *joules < 36'000 ? fmt::format("{:.0f} J", *joules)
                          : fmt::format("{:.0f} J ({:.1f} Wh)", *joules, *joules / 3600);
}

std::string throttling_text(const GpuUse& gpu) {
  if (!gpu.throttled_seconds) return "unknown";
  std::vector<std::string> reasons;
  for (const auto& [reason, seconds] : *gpu.throttled_seconds)
    reasons.push_back(fmt::format("{:.2f} s ({})", seconds, reason));
  return reasons.empty() ? "no" : fmt::to_string(fmt::join(reasons, ", "));
}

std::string others_text(const GpuUse& gpu) {
  constexpr std::size_t most_named = 5;
  std::vector<std::pair<std::string, double>> others(gpu.others.begin(), gpu.others.end());
  std::stable_sort(others.begin(), others.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> parts;
  for (const auto& [name, seconds] : std::span(others).first(std::min(others.size(), most_named)))
    parts.push_back(seconds > 0 ? fmt::format("{} for {:.2f} s", name, seconds)
                                : name + " (memory)");
  if (others.size() > most_named)
    parts.push_back(fmt::format("{} more", others.size() - most_named));
  if (gpu.untraced_seconds > 0)
    parts.push_back(fmt::format("{:.2f} s of untraced work", gpu.untraced_seconds));
  if (parts.empty()) return gpu.was_shared ? "none" : "unknown";
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string gpu_text(const GpuUse& gpu, Seconds wall) {
  std::string text =
      printable(fmt::format("GPU {}, {}", gpu.identity.gpu, gpu.identity.model)) + "\n";
  const auto line = [&](std::string_view title, const std::string& value) {
    text += fmt::format("  {:<13}{}\n", title, printable(value));
  };
  line("busy", gpu.busy_seconds ? fmt::format("{:.2f} s, {} of the run", *gpu.busy_seconds,
                                              figure::percent(*gpu.busy_seconds / wall.count()))
                                : "unknown");
  const auto size = gpu.size_bytes ? " of " + figure::bytes(gpu.size_bytes) : "";
  line("peak memory",
       gpu.peak_bytes ? figure::bytes(gpu.peak_bytes) + size + " (sampled)" : "unknown");
  line("energy",
       fmt::format("{}{}; the whole GPU {}", energy_text(gpu.joules),
                   gpu.joules ? " (estimated)" : "",
                   gpu.gpu_joules ? "measured " + energy_text(gpu.gpu_joules) : "unknown"));
  line("throttled", throttling_text(gpu));
  line("others", others_text(gpu));
  if (gpu.busy_seconds) return text;
  for (const std::string& doubt : gpu.doubts) line("why unknown", doubt);
  return text;
}

std::string json_number(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "null";
}

std::string json_seconds(const std::map<std::string, double>& by_name) {
  std::vector<std::string> members;
  members.reserve(by_name.size());
  for (const auto& [name, seconds] : by_name)
    members.push_back(quote(name) + ": " + json_number(seconds, 3));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

std::string json_use(std::optional<double> seconds, std::optional<double> joules,
                     std::optional<double> bytes) {
  return fmt::format(R"("busy_seconds": {}, "energy_joules": {}, "peak_memory_bytes": {})",
                     json_number(seconds, 3), json_number(joules, 1), json_number(bytes, 0));
}

std::string gpu_json(const GpuUse& gpu) {
  return fmt::format(
      R"(
  {{"gpu": {}, "model": {},
   {},
   "gpu_busy_seconds": {}, "gpu_energy_joules": {}, "throttled_seconds": {},
   "shared": {}, "others_busy_seconds": {}, "untraced_busy_seconds": {}}})",
      quote(gpu.identity.gpu), quote(gpu.identity.model),
      json_use(gpu.busy_seconds, gpu.joules, gpu.peak_bytes), json_number(gpu.gpu_busy_seconds, 3),
      json_number(gpu.gpu_joules, 1),
      gpu.throttled_seconds ? json_seconds(*gpu.throttled_seconds) : "null",
      gpu.was_shared ? fmt::to_string(*gpu.was_shared) : "null", json_seconds(gpu.others),
      json_number(gpu.untraced_seconds, 3));
}

}  // namespace

// GPUs that the command left alone are left out, unless its work may have gone to one of them.
std::string report_text(const RunReport& report) {
  const CommandEnding& ending = report.ending;
  std::string text =
      fmt::format("gputally: the command {} after {:.2f} s\n",
                  ending.signal == 0 ? fmt::format("exited with {}", ending.status)
                                     : fmt::format("died of signal {}", ending.signal),
                  ending.lasted.count());
  int shown = 0;
  for (const GpuUse& gpu : report.gpus) {
    if (!gpu.was_opened && gpu.busy_seconds && (was_seen(report) || gpu.outside_seconds() <= 0))
      continue;
    text += gpu_text(gpu, ending.lasted);
    shown += gpu.was_opened ? 1 : 0;
  }
  const auto busy = total(report.gpus, &GpuUse::busy_seconds);
  if (shown > 1 && busy)
    text += fmt::format("In all: {:.2f} s, {}\n", *busy,
                        energy_text(total(report.gpus, &GpuUse::joules)));
  for (const std::string& note : notes_on(report)) text += note + "\n";
  return text;
}

std::string report_json(const RunReport& report) {
  std::vector<std::string> gpus;
  std::transform(report.gpus.begin(), report.gpus.end(), std::back_inserter(gpus), gpu_json);
  std::vector<std::string> notes = notes_on(report);
  for (const GpuUse& gpu : report.gpus) {
    for (const std::string& doubt : gpu.doubts) notes.push_back(gpu.identity.gpu + ": " + doubt);
  }
  std::transform(notes.begin(), notes.end(), notes.begin(), quote);
  return fmt::format(
      "{{\"exit_status\": {}, \"wall_seconds\": {:.3f},\n {},\n \"gpus\": [{}],\n \"notes\": "
      "[{}]}}\n",
      report.ending.status, report.ending.lasted.count(),
      json_use(total(report.gpus, &GpuUse::busy_seconds), total(report.gpus, &GpuUse::joules),
               total(report.gpus, &GpuUse::peak_bytes)),
      fmt::join(gpus, ","), fmt::join(notes, ", "));
}

}  // namespace gputally
