#include "outputs/status/status_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "outputs/doctor/diagnosis.h"
#include "outputs/status/gpu_card.h"
#include "outputs/status/html.h"
#include "outputs/summary/figures.h"

namespace gputally {
namespace {

std::string overview_row(const GpuSummary& gpu) {
  const DeviceView& view = *gpu.view;
  const auto reason = view.health > Level::ok ? html::escape(view.problems.front().brief()) : "";
  return fmt::format(
      R"(<tr id="row-{0}"><th><a href="#gpu-{0}">{1}</a> <bdi>{2}</bdi></th>)"
      R"(<td>{3} <small>{4}</small></td><td>{5}</td><td>{6}</td><td>{7}</td><td>{8}</td>)"
      "<td>{9}</td></tr>",
      html::escape(view.identity.gpu), html::escape(gpu.name), html::escape(view.identity.model),
      html::state(gpu.verdict), reason, figure::percent(gpu.load),
      figure::bytes_of(gpu.used_bytes, gpu.size_bytes), figure::whole(gpu.celsius, "°C"),
      figure::watts_of(gpu.watts, gpu.limit_watts),
      html::escape(fmt::to_string(fmt::join(gpu.holders, ", "))));
}

std::string overview(const std::vector<GpuSummary>& gpus) {
  if (gpus.empty()) return "<p>" + html::escape(no_gpu_advice) + "</p>";
  std::string rows;
  for (const GpuSummary& gpu : gpus) rows += overview_row(gpu);
  return fmt::format(
      "<table><thead><tr><th>GPU</th><th>Health</th><th>Busy</th><th>Memory</th><th>Heat</th>"
      "<th>Power</th><th>Held by</th></tr></thead><tbody>{}</tbody></table>",
      rows);
}

std::string source_row(const SourceView& source) {
  const auto gpus =
      source.gpus == 0 ? "" : fmt::format("{} GPU{}", source.gpus, source.gpus == 1 ? "" : "s");
  return fmt::format("<tr><th>{}</th><td>{}</td><td><p>{}</p>{}</td></tr>", source.name,
                     html::state(status_name(source.status)), gpus, html::missing(source.missing));
}

}  // namespace

std::string status_page(const View& view, std::string_view host_name,
                        std::string_view metrics_path) {
  auto gpus = summarize(view);
  const std::string table = overview(gpus);
  // The cards keep their places, so that a new problem moves nothing that is being read.
  std::sort(gpus.begin(), gpus.end(), [](const auto& a, const auto& b) { return a.view < b.view; });
  std::string cards;
  for (const GpuSummary& gpu : gpus) cards += gpu_card(gpu, view.time);
  std::string rows;
  for (const auto& source : view.sources) rows += source_row(source);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{0} · gputally</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="-/status.css">
<script src="-/status.js" defer></script>
<header><h1>{0}</h1><span class="quiet">gputally</span><a href=".{1}">Metrics</a></header>
<p id="stale" role="alert" hidden></p><p id="tip" hidden></p>
<main><section class="overview">{2}{3}{4}</section><section class="gpus">{5}</section>
<section class="sources"><h2>Sources</h2><table>{6}</table></section></main></html>
)",
                     html::escape(host_name), metrics_path, html::problems(view.host), table,
                     html::missing(what_the_host_lacks(view)), cards, rows);
}

}  // namespace gputally
