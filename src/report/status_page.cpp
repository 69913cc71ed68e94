#include "report/status_page.h"

#include <fmt/format.h>

#include "report/gpu_card.h"
#include "report/html.h"

namespace gputally {
namespace {

std::string problem(const Note& note) {
  return fmt::format(R"(<p class="{}">{}</p>)",
                     note.cause == Cause::unsupported ? "quiet" : "problem",
                     html::escape(note.sentence()));
}

// With no `gpu`, those of the host.
std::string problems_of(const SourceHealth& source, const std::string& gpu) {
  std::string text;
  for (const auto& device : source.devices) {
    if (device.gpu != gpu) continue;
    if (device.lost) text += problem({"it through " + source.name, Cause::failed, *device.lost});
    for (const auto& note : device.notes) text += problem(note);
  }
  return text;
}

std::string source_row(const SourceHealth& source) {
  auto text = source.gpus == 0
                  ? ""
                  : fmt::format("<p>{} GPU{}</p>", source.gpus, source.gpus == 1 ? "" : "s");
  for (const auto& fault : source.faults) text += problem(fault);

  return fmt::format(
      R"(<tr><th>{0}</th><td><span class="state {1}">{1}</span></td><td>{2}{3}</td></tr>)",
      source.name, source.state(), text, problems_of(source, ""));
}

}  // namespace

std::string status_page(Sampler& sampler, std::string_view metrics_path) {
  const Snapshot snapshot = take_snapshot(sampler);
  const auto sources = sampler.health();
  std::string cards;
  for (const auto& [name, gpu] : snapshot) {
    std::string problems;
    for (const auto& source : sources) problems += problems_of(source, name);
    cards += gpu_card(name, gpu, sampler.trend(name), problems, Clock::now());
  }
  if (cards.empty()) {
    cards =
        "<p>No GPU found. <code>gputally doctor</code> says why, and <code>--demo</code> "
        "shows a simulated machine.</p>";
  }
  std::string rows;
  for (const auto& source : sources) rows += source_row(source);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>gputally</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><link rel="stylesheet" href="-/status.css">
<script src="-/status.js" defer></script>
<header><h1>gputally</h1><span class="quiet">last five minutes</span><a href=".{}">Metrics</a></header>
<p id="stale" class="problem" role="alert" hidden>gputally does not answer. These values are old.</p>
<main><section class="gpus">{}</section>
<section class="sources"><h2>Sources</h2><table>{}</table></section></main></html>
)",
                     metrics_path, cards, rows);
}

}  // namespace gputally
