#include "outputs/status/gpu_card.h"

#include <fmt/format.h>

#include "outputs/doctor/diagnosis.h"
#include "outputs/status/html.h"
#include "outputs/status/plots.h"
#include "outputs/summary/figures.h"

namespace gputally {
namespace {

std::string sensors(const DeviceView& gpu) {
  std::string list;
  const auto add = [&](std::string_view name, const std::string& value) {
    list += fmt::format("<li>{} <b>{}</b></li>", html::escape(name), value);
  };
  for (const Sample& sample : gpu.all("gpu_temperature_celsius"))
    add(sample.key.labels[0], figure::whole(sample.value, "°C"));
  if (const auto hertz = gpu.value("gpu_clock_hertz", "core"))
    add("clock", figure::whole(*hertz / 1e6, "MHz"));
  if (const auto ratio = gpu.value("gpu_fan_speed_ratio")) add("fan", figure::percent(ratio));
  if (const auto rpm = gpu.value("gpu_fan_speed_rpm")) add("fan", figure::whole(rpm, "rpm"));
  return fmt::format(R"(<ul class="sensors">{}</ul>)", list);
}

// Its id lets the script keep the row, and a selection in it, when the order changes.
std::string workload_row(const WorkloadSummary& workload, const std::string& gpu) {
  const Workload& is = *workload.group;
  std::string labels = gpu;
  for (const auto& [name, field] : workload_labels) labels += '\0' + is.*field;
  std::string details = place_of(is);
  if (!is.user.empty()) details += " " + is.user;
  if (!is.pid.empty()) details += " pid " + is.pid;
  return fmt::format(
      R"(<tr id="w{:x}"><td><bdi>{}</bdi> <small>{}</small></td><td>{}</td><td>{}</td><td>{}</td></tr>)",
      std::hash<std::string>{}(labels), html::escape(is.process), html::escape(details),
      figure::percent(workload.load), figure::bytes(workload.bytes),
      figure::whole(workload.watts, "W"));
}

std::string workloads(const GpuSummary& gpu) {
  if (gpu.workloads.empty()) return {};
  std::string rows;
  for (const WorkloadSummary& workload : gpu.workloads)
    rows += workload_row(workload, gpu.view->identity.gpu);
  return fmt::format(
      "<table><thead><tr><th>Workloads: {}</th><th>Busy</th><th>Memory</th><th>Power</th></tr>"
      "</thead><tbody>{}</tbody></table>",
      gpu.workloads.size(), rows);
}

}  // namespace

std::string gpu_card(const GpuSummary& gpu, Instant now) {
  const DeviceView& view = *gpu.view;
  const Identity& is = view.identity;
  return fmt::format(
      R"(<article id="gpu-{2}"><h2><bdi>{0}</bdi>{1}</h2><p class="quiet">{2}{3} · {4} {5}</p>)"
      R"({6}{7}{8}<div class="workloads">{9}</div>{10}</article>)",
      html::escape(is.model.empty() ? is.gpu : is.model), html::state(gpu.verdict),
      html::escape(is.gpu), is.index.empty() ? "" : " · index " + html::escape(is.index),
      html::escape(is.driver), html::escape(is.driver_version), html::problems(view),
      plots(gpu, now), sensors(view), workloads(gpu), html::missing(what_is_missing(view)));
}

}  // namespace gputally
