#include "outputs/status/status_page.h"

#include <fmt/format.h>

#include "outputs/status/gpu_card.h"
#include "outputs/status/html.h"

namespace gputally {
namespace {

std::string problems(const std::vector<Missing>& list) {
  std::string text;
  for (const Missing& missing : list) {
    text += fmt::format(R"(<p class="{}">{}</p>)",
                        missing.cause == Cause::unsupported ? "quiet" : "problem",
                        html::escape(missing.sentence()));
  }
  return text;
}

std::string source_row(const SourceView& source) {
  const auto gpus = source.gpus == 0
                        ? ""
                        : fmt::format("<p>{} GPU{}</p>", source.gpus, source.gpus == 1 ? "" : "s");
  return fmt::format(
      R"(<tr><th>{0}</th><td><span class="state {1}">{1}</span></td><td>{2}{3}</td></tr>)",
      source.name, status_name(source.status), gpus, problems(source.missing));
}

}  // namespace

std::string status_page(const View& view, std::string_view metrics_path) {
  std::string cards;
  for (const DeviceView& gpu : view.gpus) cards += gpu_card(gpu, problems(gpu.missing), view.time);
  if (cards.empty()) {
    cards =
        "<p>No GPU found. <code>gputally doctor</code> says why, and <code>--demo</code> "
        "shows a simulated machine.</p>";
  }
  std::string rows;
  for (const auto& source : view.sources) rows += source_row(source);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>gputally</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="-/status.css">
<script src="-/status.js" defer></script>
<header><h1>gputally</h1><span class="quiet">last five minutes</span><a href=".{}">Metrics</a></header>
<p id="stale" class="problem" role="alert" hidden>gputally does not answer. These values are old.</p>
<main>{}<section class="gpus">{}</section>
<section class="sources"><h2>Sources</h2><table>{}</table></section></main></html>
)",
                     metrics_path, health_problems(view.host), cards, rows);
}

}  // namespace gputally
