#include "outputs/status/plots.h"

#include <utility>

#include <fmt/format.h>

#include "outputs/summary/figures.h"

namespace gputally {
namespace {

struct Plot {
  std::string_view title;
  std::optional<float> Trend::Point::*quantity;
  std::string now_text;
  std::optional<double> top;  // of the axis; a higher value raises it
  std::string_view unit;
  double per_unit = 1;
  int decimals = 0;
};

// The line is drawn in seconds from now and in the plot's unit, so the script reads values from it.
std::string draw(const Plot& plot, const Trend& trend, Instant now) {
  std::string line;
  std::optional<double> peak;
  bool is_drawing = false;
  for (const Trend::Point& point : trend.points) {
    const auto value = now - point.time <= Trend::length ? point.*plot.quantity : std::nullopt;
    const bool goes_on = std::exchange(is_drawing, value.has_value()) && !point.follows_gap;
    if (!value) continue;
    peak = std::max<double>(peak.value_or(0), *value);
    line +=
        fmt::format("{}{:.1f} {:.{}f}{}", goes_on ? 'L' : 'M', Seconds(point.time - now).count(),
                    *value / plot.per_unit, plot.decimals, goes_on ? "" : "h0");
  }
  const auto text = [&](double value) {
    return fmt::format("{:.{}f} {}", value / plot.per_unit, plot.decimals, plot.unit);
  };
  const double top = std::max(plot.top.value_or(0), peak.value_or(0));
  const double height = top > 0 ? top / plot.per_unit : 1;
  return fmt::format(
      R"(<figure data-unit="{2}"><figcaption>{0} <small>{3}</small><b>{1}</b></figcaption>)"
      R"(<small class="top">{4}</small><svg viewBox="-300 {5:.5g} 300 {6:.5g}" )"
      R"(preserveAspectRatio="none" role="img" aria-label="{0}, last five minutes">)"
      R"(<path d="{7}"/></svg></figure>)",
      plot.title, plot.now_text, plot.unit, peak ? "peak " + text(*peak) : "",
      top > 0 ? text(top) : "", -1.04 * height, 1.08 * height, line);
}

}  // namespace

std::string plots(const GpuSummary& gpu, Instant now) {
  using Point = Trend::Point;
  const Trend& trend = gpu.view->trend;
  std::string text;
  for (const Plot& plot :
       {Plot{"Busy", &Point::utilization, figure::percent(gpu.load), 1, "%", 0.01},
        Plot{"Power", &Point::watts, figure::whole(gpu.watts, "W"), trend.limit_watts, "W"},
        Plot{"Memory", &Point::memory_bytes, figure::bytes(gpu.used_bytes), trend.size_bytes, "GiB",
             0x1p30, 1}})
    text += draw(plot, trend, now);
  return text + R"(<p class="axis"><small>5 min ago</small><small>now</small></p>)";
}

}  // namespace gputally
