#include "outputs/status/gpu_card.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "outputs/status/html.h"

namespace gputally {
namespace {

struct Plot {
  std::string_view title;
  std::optional<float> Trend::Point::*quantity;
  std::string now_text;
  std::optional<double> top;  // of the axis; a higher value raises it
};

// The line breaks where there was no value. One unit of x is a second.
std::string figure(const Plot& plot, const Trend& trend, Instant now) {
  double top = plot.top.value_or(0);
  for (const auto& point : trend.points)
    top = std::max<double>(top, (point.*plot.quantity).value_or(0));
  std::string line;
  bool is_drawing = false;
  for (const auto& point : trend.points) {
    const auto value = point.*plot.quantity;
    if (value) {
      const double x = (Trend::length - Seconds(now - point.time)).count();
      const double y = top > 0 ? 100 - 100 * *value / top : 100;
      line +=
          fmt::format("{}{:.0f} {:.0f}{}", is_drawing ? 'L' : 'M', x, y, is_drawing ? "" : "h0");
    }
    is_drawing = value.has_value();
  }
  return fmt::format(R"(<figure><figcaption>{0}<b>{1}</b></figcaption><svg viewBox="0 -4 300 108" )"
                     R"(preserveAspectRatio="none" role="img" aria-label="{0}, last five minutes">)"
                     R"(<path d="{2}"/></svg></figure>)",
                     plot.title, plot.now_text, line);
}

std::string plots(const DeviceView& gpu, const Trend& trend, Instant now) {
  const bool has_vram = gpu.find("gpu_memory_used_bytes", "vram") != nullptr;
  const std::string_view pool = has_vram ? "vram" : "system";
  const auto size = gpu.value("gpu_memory_size_bytes", pool);
  auto memory = html::bytes(gpu.value("gpu_memory_used_bytes", pool));
  if (size) memory += " of " + html::bytes(size);
  return figure({"Busy", &Trend::Point::utilization,
                 html::percent(gpu.value("gpu_utilization_ratio")), 1},
                trend, now) +
         figure({"Power", &Trend::Point::watts, html::whole(gpu.value("gpu_power_watts"), "W"),
                 gpu.value("gpu_power_limit_watts")},
                trend, now) +
         figure({"Memory", &Trend::Point::memory_bytes, memory, size}, trend, now);
}

std::string sensors(const DeviceView& gpu) {
  std::string list;
  const auto add = [&](std::string_view name, std::optional<double> value, double per_unit,
                       std::string_view unit) {
    if (value)
      list += fmt::format("<li>{} <b>{}</b></li>", name, html::whole(*value / per_unit, unit));
  };
  add("Core", gpu.value("gpu_temperature_celsius", "core"), 1, "°C");
  add("Clock", gpu.value("gpu_clock_hertz", "core"), 1e6, "MHz");
  add("Fan", gpu.value("gpu_fan_speed_rpm"), 1, "rpm");
  return fmt::format(R"(<ul class="sensors">{}</ul>)", list);
}

struct Use {
  std::optional<double> busy;
  std::optional<double> bytes;
  std::string name;
  std::string place;
};

std::string place_of(const Workload& workload) {
  if (!workload.pod.empty()) return workload.pod_namespace + "/" + workload.pod;
  if (!workload.slurm_job.empty()) return "job " + workload.slurm_job;
  if (!workload.batch_job.empty()) return "job " + workload.batch_job;
  if (!workload.container.empty()) return workload.container;
  return workload.container_id.empty() ? workload.systemd_unit
                                       : workload.container_id.substr(0, 12);
}

std::vector<Use> uses_of(const DeviceView& gpu, Instant now) {
  std::map<Group, Use> by_group;
  for (const Sample& sample : gpu.samples) {
    const bool is_memory = sample.key.metric == Metric("gpu_process_memory_used_bytes");
    if (!is_memory && sample.key.metric != Metric("gpu_process_busy_seconds_total")) continue;
    const Group& group = sample.key.labels.group;
    Use& use = by_group[group];
    use.name = group->process;
    use.place = place_of(*group);
    if (is_memory) {
      use.bytes = use.bytes.value_or(0) + sample.value;
    } else {
      use.busy = gpu.trend.busy_share(group, now);
    }
  }
  std::vector<Use> uses;
  for (auto& [group, use] : by_group) {
    if (use.busy > 0 || use.bytes > 0) uses.push_back(std::move(use));
  }
  return uses;
}

std::string workloads(std::vector<Use> uses) {
  constexpr std::size_t most = 5;
  if (uses.empty()) return {};
  std::stable_sort(uses.begin(), uses.end(), [](const Use& a, const Use& b) {
    return std::pair(a.busy.value_or(0), a.bytes) > std::pair(b.busy.value_or(0), b.bytes);
  });
  uses.resize(std::min(uses.size(), most));
  std::string rows;
  for (const Use& use : uses) {
    rows += fmt::format("<tr><td><bdi>{}</bdi> <small>{}</small></td><td>{}</td><td>{}</td></tr>",
                        html::escape(use.name), html::escape(use.place), html::percent(use.busy),
                        html::bytes(use.bytes));
  }
  return fmt::format("<table><tr><th>Workload</th><th>Busy</th><th>Memory</th></tr>{}</table>",
                     rows);
}

}  // namespace

std::string health_problems(const DeviceView& device) {
  std::string text;
  for (const Problem& problem : device.problems)
    text += fmt::format(R"(<p class="health {}">{}</p>)", level_name(problem.rule->level),
                        html::escape(problem.sentence()));
  return text;
}

std::string gpu_card(const DeviceView& gpu, std::string_view problems, Instant now) {
  const Identity& is = gpu.identity;
  const bool is_unwell = gpu.status != GpuStatus::down && gpu.health > Level::ok;
  return fmt::format(R"(<article><h2><bdi>{0}</bdi><span class="state {1}">{1}</span></h2>)"
                     R"(<p class="quiet">{2} · {3} {4}</p>{5}{6}{7}{8}</article>)",
                     html::escape(is.model.empty() ? is.gpu : is.model),
                     is_unwell ? gpu.health_name() : status_name(gpu.status), html::escape(is.gpu),
                     html::escape(is.driver), html::escape(is.driver_version),
                     health_problems(gpu) + plots(gpu, gpu.trend, now), sensors(gpu),
                     workloads(uses_of(gpu, now)), problems);
}

}  // namespace gputally
